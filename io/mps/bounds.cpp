#include "io/mps/model.hpp"

namespace halcone::io::mps {
namespace {

enum Stated : std::uint8_t { lower_stated = 1, upper_stated = 2, integer_stated = 4 };

struct BoundType {
  std::uint8_t states;
  bool takes_value;
  double lower = -infinity;  ///< These two apply where there is no value.
  double upper = infinity;
};

constexpr std::pair<std::string_view, BoundType> bound_types[] = {
    {"UP", {upper_stated, true}},
    {"LO", {lower_stated, true}},
    {"FX", {lower_stated | upper_stated, true}},
    {"FR", {lower_stated | upper_stated, false}},
    {"MI", {lower_stated, false}},
    {"PL", {upper_stated, false}},
    {"BV", {lower_stated | upper_stated | integer_stated, false, 0, 1}},
    {"LI", {lower_stated | integer_stated, true}},
    {"UI", {upper_stated | integer_stated, true}}};

struct BoundRecord {
  std::string_view set;
  std::int32_t column;
  std::uint8_t states;
  double lower, upper;
};

BoundType parse_bound_type(std::string_view word) {
  if (const auto type = look_up(word, bound_types)) return *type;
  if (is_keyword(word, "SC") || is_keyword(word, "SI")) {
    fail("{} bounds are not supported: a semi-continuous variable is not convex", quote(word));
  }
  fail_expected("a bound type (UP, LO, FX, FR, MI, PL, BV, LI or UI)", word);
}

BoundRecord parse_bound(const Model& model, const Fields& fields, std::string_view text) {
  const BoundType type = parse_bound_type(fields[0]);
  bool has_set = fields.size() == 4 || model.layout == Layout::fixed;
  if (fields.size() == 3 && !has_set) {
    has_set =
        !try_number(fields[2]) || (!type.takes_value && model.columns.find(fields[2]) != NameIndex::absent);
  }
  const int place = has_set ? 2 : 1;
  if (fields.size() <= place + type.takes_value || fields.size() > 4) {
    fail_expected(
        type.takes_value ? "a bound's type, set, column and value" : "a bound's type, set and column", text);
  }
  BoundRecord bound{has_set ? fields[1] : "", find_column(model.columns, fields[place]), type.states,
                    type.lower, type.upper};
  if (!type.takes_value) {
    if (fields.size() == 4) parse_limit(fields[3]);  // It is ignored, but a word there would be a mistake.
    return bound;
  }

  bound.lower = bound.upper = parse_limit(fields.back());
  if ((type.states & lower_stated) && bound.lower == infinity)
    fail_expected("a lower bound below +infinity", text);
  if ((type.states & upper_stated) && bound.upper == -infinity)
    fail_expected("an upper bound above -infinity", text);
  return bound;
}

}  // namespace

void Bounds::read() {
  Domain& variables = model_.problem.variables;
  stated_.resize(variables.size());
  const auto parse = [&](const Fields& fields, std::string_view text, const auto& add) {
    add(parse_bound(model_, fields, text));
  };
  model_.read_records<BoundRecord>(
      Typed::yes, model_.columns, parse, [&](const BoundRecord& bound, auto line) {
        if (!set_.includes(bound.set, line, model_.warnings)) return;
        const std::int32_t j = bound.column;
        if (stated_[j] & bound.states & ~integer_stated) {
          model_.warnings.add(line, "a bound is set twice, and the later one counts",
                              [&] { return ": column " + model_.quoted_column(j); });
        }
        stated_[j] |= bound.states;
        if (bound.states & lower_stated) variables.lower[j] = bound.lower;
        if (bound.states & upper_stated) variables.upper[j] = bound.upper;
        if (variables.upper[j] < 0 && !(stated_[j] & lower_stated)) negative_uppers_.emplace_back(j, line);
      });
}

void Bounds::finish() {
  Problem& problem = model_.problem;
  for (const auto& [column, line] : negative_uppers_) {
    if ((stated_[column] & lower_stated) || problem.variables.upper[column] >= 0) continue;
    problem.variables.lower[column] = -infinity;
    model_.warnings.add(
        line,
        "a negative upper bound with no lower bound makes the lower one -infinity, as in CPLEX "
        "and CLP; HiGHS and GLPK would keep 0",
        [&, j = column] { return ": column " + model_.quoted_column(j); });
  }

  for (const std::int32_t j : problem.integers) {
    if (stated_.empty() || stated_[j] == 0) {
      problem.variables.upper[j] = 1;
      model_.warnings.add(model_.first_marker_line,
                          "a marked integer with no bounds lies in [0, 1]; lp_solve would leave it unbounded",
                          [&] { return ": column " + model_.quoted_column(j); });
    }
    if (!stated_.empty()) stated_[j] |= integer_stated;
  }
  if (stated_.empty()) return;
  problem.integers.clear();
  for (std::int32_t j = 0; j < problem.variables.size(); ++j) {
    if (stated_[j] & integer_stated) problem.integers.push_back(j);
  }
}

}  // namespace halcone::io::mps
