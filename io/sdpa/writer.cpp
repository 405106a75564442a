#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "io/cbf/placement.hpp"
#include "io/formats.hpp"

namespace halcone::io {
namespace {

void require_sdpa_form(const Problem& problem) {
  const auto require = [](bool holds, std::string_view what) {
    if (!holds) fail("SDPA cannot hold {}; write CBF or MPS instead", what);
  };
  const auto all_infinite = [](const std::vector<double>& bounds) {
    return std::ranges::all_of(bounds, [](double bound) { return std::isinf(bound); });
  };
  const auto is_matrix = [&](const Cone& cone) { return matrix_order(problem.rows, cone) > 0; };
  require(problem.sense == Sense::minimize, "a maximisation");
  require(problem.quadratic.nonzeros() == 0 && problem.objective_constant == 0,
          "a quadratic or constant term");
  require(problem.integers.empty(), "integer variables");
  require(all_infinite(problem.variables.lower) && all_infinite(problem.variables.upper),
          "variables that are not free");
  require(std::ranges::all_of(problem.rows.cones, is_matrix), "cones other than semidefinite ones");
  require(all_infinite(problem.rows.upper) && std::ranges::count(problem.rows.lower, -infinity) == 0,
          "linear rows other than lower bounds");
}

}  // namespace

void write_sdpa(const Problem& problem, TextWriter& out) {
  require_sdpa_form(problem);
  const cbf::Placement rows(problem.rows);
  const int linear_blocks = rows.scalars() > 0;
  out.line(problem.variables.size());
  out.line(linear_blocks + rows.matrices().size());
  std::vector<std::int32_t> sizes(linear_blocks, -rows.scalars());
  for (const Cone& cone : rows.matrices()) sizes.push_back(rows.order(cone));
  out.line(fmt::format("{}", fmt::join(sizes, " ")));
  out.line(fmt::format("{}", fmt::join(problem.objective, " ")));

  const auto print = [&](Text& text, std::int32_t i, std::int32_t column, double value) {
    if (rows.is_scalar(i)) return text.line(column + 1, 1, rows.scalar(i) + 1, rows.scalar(i) + 1, value);
    const MatrixEntry entry = rows.entry(i, value);
    text.line(column + 1, linear_blocks + rows.matrix(i) + 1, entry.column + 1, entry.row + 1, entry.value);
  };
  out.each(problem.rows.size(), [&](Text& text, std::int32_t i) {
    if (problem.rows.lower[i] != 0 || rows.is_on_pattern(i)) print(text, i, -1, problem.rows.lower[i]);
  });
  out.each_entry(problem.constraints, print);
}

}  // namespace halcone::io
