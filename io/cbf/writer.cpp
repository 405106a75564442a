#include <algorithm>
#include <cmath>
#include <map>

#include "io/cbf/cones.hpp"
#include "io/cbf/placement.hpp"
#include "io/formats.hpp"
#include "io/model/cones.hpp"
#include "io/model/coordinates.hpp"
#include "io/model/restate.hpp"
#include "io/text/fields.hpp"

namespace halcone::io {
namespace cbf {
namespace {

bool is_ranged(double lower, double upper) {
  return std::isfinite(lower) && std::isfinite(upper) && lower != upper;
}
bool is_sign_bound(double bound) { return bound == 0 || std::isinf(bound); }

/// Marks the variables' cones that CBF cannot express: shifted ones, and matrices that hold an integer or
/// appear in a matrix constraint.
std::vector<bool> cones_to_move(const Problem& problem) {
  const Placement rows(problem.rows);
  const SparseMatrix& matrix = problem.constraints;
  std::vector<bool> moves;
  for (const Cone& cone : problem.variables.cones) {
    const auto is_entangled = [&] {
      const auto integer = std::ranges::lower_bound(problem.integers, cone.start);
      return (integer != problem.integers.end() && *integer < cone.start + cone.size) ||
             !std::all_of(matrix.row_indices.begin() + matrix.column_starts[cone.start],
                          matrix.row_indices.begin() + matrix.column_starts[cone.start + cone.size],
                          [&](std::int32_t i) { return rows.is_scalar(i); });
    };
    moves.push_back(!is_centred(problem.variables, cone) ||
                    (matrix_order(problem.variables, cone) > 0 && is_entangled()));
    if (moves.back() && is_sparse_matrix(cone))
      fail(
          "CBF cannot hold a sparse matrix variable that has an apex or an integer, or is in a matrix "
          "constraint");
  }
  return moves;
}

bool has_bounds_to_move(const Problem& problem) {
  return !std::ranges::all_of(problem.variables.lower, is_sign_bound) ||
         !std::ranges::all_of(problem.variables.upper, is_sign_bound) ||
         !std::ranges::equal(problem.rows.lower, problem.rows.upper, std::not_fn(is_ranged));
}

/// Gives a row of its own to each ranged row's upper side, and to each variable's bound other than 0.
void move_bounds_to_rows(Problem& problem) {
  Domain& rows = problem.rows;
  std::vector<std::int32_t> copies(rows.size(), -1);
  for (std::size_t i = 0; i < copies.size(); ++i) {
    if (!is_ranged(rows.lower[i], rows.upper[i])) continue;
    copies[i] = rows.add_bounded(-infinity, std::exchange(rows.upper[i], infinity));
  }
  const SparseMatrix& matrix = problem.constraints;
  std::vector<Triplet> entries;
  for (std::int32_t j = 0; j < matrix.columns; ++j) {
    for (std::int64_t k = matrix.column_starts[j]; k < matrix.column_starts[j + 1]; ++k) {
      if (const std::int32_t copy = copies[matrix.row_indices[k]]; copy >= 0)
        entries.push_back({copy, j, matrix.values[k]});
    }
    double& lower = problem.variables.lower[j];
    double& upper = problem.variables.upper[j];
    if (!is_sign_bound(lower)) {
      const double row_upper = lower == upper ? std::exchange(upper, infinity) : infinity;
      entries.push_back({rows.add_bounded(std::exchange(lower, -infinity), row_upper), j, 1});
    }
    if (!is_sign_bound(upper))
      entries.push_back({rows.add_bounded(-infinity, std::exchange(upper, infinity)), j, 1});
  }
  extend(problem.constraints, rows.size(), matrix.columns, entries);
}

Sign sign_of(double lower, double upper) {
  if (std::isinf(lower)) return std::isinf(upper) ? Sign::free : Sign::nonpositive;
  return std::isinf(upper) ? Sign::nonnegative : Sign::zero;
}

/// The lines of VAR or CON. The weights that they use are added to `tables`.
std::vector<ConeLine> cone_lines(const Domain& domain, PowerTables& tables) {
  std::vector<ConeLine> lines;
  std::map<std::pair<ConeKind, std::int32_t>, std::int32_t> listed;
  const auto add_bounded = [&](std::int32_t i) {
    const Sign sign = sign_of(domain.lower[i], domain.upper[i]);
    if (lines.empty() || lines.back().kind || lines.back().sign != sign)
      lines.push_back({std::nullopt, sign});
    ++lines.back().size;
  };
  for_each_part(domain, add_bounded, [&](const Cone& cone) {
    if (matrix_order(domain, cone) > 0) return;
    lines.push_back({.kind = cone.kind, .size = cone.size});
    if (!is_power(cone.kind)) return;
    PowerWeights& table = tables.of(cone.kind);
    const auto [place, is_new] = listed.try_emplace({cone.kind, cone.weights}, table.size());
    if (is_new) table.push_back(domain.power_weights[cone.weights]);
    lines.back().weights = place->second;
  });
  return lines;
}

class Writer {
 public:
  Writer(const Problem& problem, TextWriter& out)
      : problem_(problem), out_(out), variables_(problem.variables), rows_(problem.rows) {}

  void write() {
    PowerTables tables;
    const std::vector<ConeLine> variable_lines = cone_lines(problem_.variables, tables);
    const std::vector<ConeLine> row_lines = cone_lines(problem_.rows, tables);
    out_.line("VER\n3");
    write_power_table("POWCONES", tables.primal);
    write_power_table("POW*CONES", tables.dual);
    open("OBJSENSE", problem_.sense == Sense::maximize ? "MAX" : "MIN");
    write_orders("PSDVAR", variables_);
    write_cones("VAR", variables_, variable_lines);
    if (!problem_.integers.empty()) open("INT", problem_.integers.size());
    out_.each(problem_.integers.size(),
              [&](Text& text, std::size_t k) { text.line(variables_.scalar(problem_.integers[k])); });
    write_orders("PSDCON", rows_);
    write_cones("CON", rows_, row_lines);

    write_vector("OBJFCOORD", "OBJACOORD", variables_, problem_.variables.size(),
                 [&](std::int32_t j) { return problem_.objective[j]; });
    if (problem_.objective_constant != 0) open("OBJBCOORD", problem_.objective_constant);
    write_matrix();
    write_vector("DCOORD", "BCOORD", rows_, problem_.rows.size(), [&](std::int32_t i) {
      const double bound =
          std::isinf(problem_.rows.lower[i]) ? problem_.rows.upper[i] : problem_.rows.lower[i];
      return std::isinf(bound) ? 0 : -bound;
    });
  }

 private:
  template <class... Header>
  void open(std::string_view keyword, const Header&... header) {
    out_.put('\n');
    out_.line(keyword);
    out_.line(header...);
  }

  void write_power_table(std::string_view keyword, const PowerWeights& table) {
    std::size_t total = 0;
    for (const std::vector<double>& weights : table) total += weights.size();
    if (total > 0) open(keyword, table.size(), total);
    out_.each(table.size(), [&](Text& text, std::size_t k) {
      text.line(table[k].size());
      for (const double weight : table[k]) text.line(weight);
    });
  }

  void write_orders(std::string_view keyword, const Placement& placement) {
    if (!placement.matrices().empty()) open(keyword, placement.matrices().size());
    for (const Cone& cone : placement.matrices()) out_.line(placement.order(cone));
  }

  void write_cones(std::string_view keyword, const Placement& placement, const std::vector<ConeLine>& lines) {
    if (!lines.empty()) open(keyword, placement.scalars(), lines.size());
    out_.each(lines.size(), [&](Text& text, std::size_t k) {
      const ConeLine& line = lines[k];
      if (line.weights >= 0) text.put(fmt::format("@{}:", line.weights));
      text.line(line.kind ? keyword_for(*line.kind, cone_names) : keyword_for(line.sign, signs), line.size);
    });
  }

  template <class Value>
  void write_vector(std::string_view matrix_keyword, std::string_view scalar_keyword,
                    const Placement& placement, std::int32_t size, const Value& value_at) {
    for (const bool scalar : {true, false}) {
      const auto is_listed = [&](std::int32_t i) {
        return placement.is_scalar(i) == scalar && (value_at(i) != 0 || placement.is_on_pattern(i));
      };
      std::int64_t count = 0;
      for (std::int32_t i = 0; i < size; ++i) count += is_listed(i);
      if (count == 0) continue;
      open(scalar ? scalar_keyword : matrix_keyword, count);
      out_.each(size, [&](Text& text, std::int32_t i) {
        if (!is_listed(i)) return;
        if (scalar) return text.line(placement.scalar(i), value_at(i));
        const MatrixEntry entry = placement.entry(i, value_at(i));
        text.line(placement.matrix(i), entry.row, entry.column, entry.value);
      });
    }
  }

  void write_matrix() {
    const SparseMatrix& matrix = problem_.constraints;
    std::int64_t on_matrix_variables = 0;
    for (const Cone& cone : variables_.matrices()) {
      on_matrix_variables += matrix.column_starts[cone.start + cone.size] - matrix.column_starts[cone.start];
    }
    const std::int64_t in_matrix_rows =
        std::ranges::count_if(matrix.row_indices, [&](std::int32_t i) { return !rows_.is_scalar(i); });

    const auto write_item = [&](std::string_view keyword, std::int64_t count, const auto& print) {
      if (count == 0) return;
      open(keyword, count);
      out_.each_entry(matrix, print);
    };
    write_item("FCOORD", on_matrix_variables, [&](Text& text, std::int32_t i, std::int32_t j, double value) {
      if (variables_.is_scalar(j)) return;
      const MatrixEntry entry = variables_.entry(j, value);
      text.line(rows_.scalar(i), variables_.matrix(j), entry.row, entry.column, entry.value);
    });
    write_item("ACOORD", matrix.nonzeros() - on_matrix_variables - in_matrix_rows,
               [&](Text& text, std::int32_t i, std::int32_t j, double value) {
                 if (rows_.is_scalar(i) && variables_.is_scalar(j))
                   text.line(rows_.scalar(i), variables_.scalar(j), value);
               });
    write_item("HCOORD", in_matrix_rows, [&](Text& text, std::int32_t i, std::int32_t j, double value) {
      if (rows_.is_scalar(i)) return;
      const MatrixEntry entry = rows_.entry(i, value);
      text.line(rows_.matrix(i), variables_.scalar(j), entry.row, entry.column, entry.value);
    });
  }

  const Problem& problem_;
  TextWriter& out_;
  Placement variables_, rows_;
};

}  // namespace
}  // namespace cbf

void write_cbf(const Problem& problem, TextWriter& out) {
  if (problem.quadratic.nonzeros() > 0) fail("CBF cannot hold a quadratic objective; write MPS instead");
  const std::vector<bool> moves = cbf::cones_to_move(problem);
  const bool moves_cones = std::ranges::count(moves, true) > 0;
  if (!moves_cones && !cbf::has_bounds_to_move(problem)) return cbf::Writer(problem, out).write();
  Problem restated = problem;
  if (moves_cones) move_cones_to_rows(restated, moves);
  cbf::move_bounds_to_rows(restated);
  cbf::Writer(restated, out).write();
}

}  // namespace halcone::io
