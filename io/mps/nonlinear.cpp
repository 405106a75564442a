// The quadratic and cone sections.
#include <algorithm>
#include <cmath>
#include <tuple>

#include "io/model/cones.hpp"
#include "io/mps/model.hpp"

namespace halcone::io::mps {
namespace {

struct QuadraticEntry {
  Triplet lower;  ///< moved into the lower triangle
  std::int64_t line = 0;
  bool mirrored = false;

  auto position() const { return std::pair(lower.column, lower.row); }
};

/// Checks the records for one position of the triangle, which are in the file's order.
void check_mirror(Model& model, std::span<const QuadraticEntry> same, bool both_triangles) {
  const Triplet& entry = same[0].lower;
  const auto columns = [&] {
    return fmt::format("columns {} and {}", model.quoted_column(entry.column),
                       model.quoted_column(entry.row));
  };
  const bool is_pair = same.size() >= 2 && same[0].mirrored != same[1].mirrored;
  if (const std::size_t surplus = is_pair ? 2 : 1; same.size() > surplus) {
    fail_at(same[surplus].line, "the quadratic entry of {} is given twice", columns());
  }
  const double mirror = is_pair ? same[1].lower.value : 0;
  if ((is_pair || (both_triangles && entry.row != entry.column)) && mirror != entry.value) {
    fail_at(same.back().line, "the matrix is not symmetric: {} have {} one way round and {} the other",
            columns(), entry.value, is_pair ? fmt::format("{}", mirror) : "nothing");
  }
  if (is_pair && !both_triangles) {
    model.warnings.add(
        same[1].line,
        "a pair that is listed both ways round, in a section for one triangle, counts once; HiGHS "
        "and CLP would count it twice",
        [&] { return ": " + columns(); });
  }
}

}  // namespace

std::vector<Triplet> read_quadratic(Model& model, QuadraticStyle style) {
  const auto parse = [&](const Fields& fields, std::string_view text, const auto& add) {
    if (fields.size() != 3 && fields.size() != 5) fail_expected("two columns and a value", text);
    const std::int32_t first = fields[0].empty() ? NameIndex::absent : find_column(model.columns, fields[0]);
    for (int i = 1; i < fields.size(); i += 2) {
      const double value = parse_finite(fields[i + 1]);
      if (std::isinf(style.factor * value))
        fail_expected("a number that stays finite when doubled", fields[i + 1]);
      add({first, find_column(model.columns, fields[i]), value});
    }
  };
  std::vector<QuadraticEntry> entries;
  std::int32_t first = NameIndex::absent;  // A blank name in the fixed layout repeats the one before.
  model.read_records<Triplet>(Typed::no, model.columns, parse, [&](const Triplet& entry, std::int64_t line) {
    if (entry.row != NameIndex::absent) first = entry.row;
    if (first == NameIndex::absent) fail_expected("a column's name", "");
    const auto [column, row] = std::minmax(first, entry.column);
    entries.push_back({{row, column, entry.value}, line, first < entry.column});
  });

  const auto order = [](const QuadraticEntry& entry) { return std::pair(entry.position(), entry.line); };
  if (!std::ranges::is_sorted(entries, {}, order)) std::ranges::sort(entries, {}, order);
  std::vector<Triplet> triangle;
  for (auto begin = entries.begin(), end = begin; begin != entries.end(); begin = end) {
    while (end != entries.end() && end->position() == begin->position()) ++end;
    check_mirror(model, {begin, end}, style.both_triangles);
    const Triplet& entry = begin->lower;
    if (entry.value != 0) triangle.push_back({entry.row, entry.column, style.factor * entry.value});
  }
  return triangle;
}

ConeSection read_cone(Model& model, std::string_view header, std::vector<bool>& in_cone) {
  const std::int64_t header_line = model.text.line();
  const Fields words(header);
  if (words.size() < 2) fail_expected("a cone's name, parameter and type after CSECTION", header);
  const std::string type(words.back());
  ConeSection cone{look_up(type, cone_types)};
  if (!cone.kind && !is_keyword(type, "ZERO")) {
    fail_expected("a cone type (ZERO, QUAD, RQUAD, PEXP, DEXP, PPOW or DPOW)", type);
  }
  if (cone.kind && is_power(*cone.kind)) {
    cone.exponent = words.size() > 2 ? parse_finite(words[words.size() - 2]) : 0;
    if (cone.exponent <= 0 || cone.exponent >= 1)
      fail_expected("a power cone's parameter, between 0 and 1", header);
  }

  in_cone.resize(model.problem.variables.size());
  const auto parse = [&](const Fields& fields, std::string_view text, const auto& add) {
    if (fields.size() != 1) fail_expected("one column on each line of a cone", text);
    add(find_column(model.columns, fields[0]));
  };
  model.read_records<std::int32_t>(Typed::no, model.columns, parse, [&](std::int32_t column, std::int64_t) {
    if (in_cone[column]) fail("column {} is already a member of a cone", model.quoted_column(column));
    in_cone[column] = true;
    cone.members.push_back(column);
  });
  if (cone.kind) require_cone_size(header_line, type, *cone.kind, cone.members.size(), 2);
  return cone;
}

}  // namespace halcone::io::mps
