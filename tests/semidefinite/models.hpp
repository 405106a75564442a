// Sparse semidefinite programs, and other statements of them.
#pragma once

#include <cmath>
#include <vector>

#include <halcone/solver.hpp>
#include <halcone/verify.hpp>

#include "instances/generate.hpp"
#include "instances/random.hpp"
#include "solver/core/sparse_matrices.hpp"
#include "solver/transform/chordal/renumbering.hpp"
#include "tests/support/test.hpp"

namespace halcone::test {

/// The same problem with whole matrices.
inline Problem with_whole_matrices(const Problem& sparse) {
  Problem whole;
  const auto expand = [](const Domain& from, Domain& to) {
    return chordal::Renumbering(
        from, to, [&](const Cone& cone, Domain& domain, std::span<std::int32_t> places) {
          if (!is_sparse_matrix(cone)) return false;
          const MatrixPattern& pattern = from.patterns[cone.weights];
          const std::int32_t start =
              domain.add_cone(ConeKind::semidefinite, pattern.order * (pattern.order + 1) / 2);
          for (std::int32_t e = 0; e < pattern.size(); ++e)
            places[e] = start + static_cast<std::int32_t>(kernels::SemidefiniteCone::position(
                                    pattern.order, pattern.rows[e], pattern.columns[e]));
          return true;
        });
  };
  const chordal::Renumbering variables = expand(sparse.variables, whole.variables);
  chordal::copy_data(sparse, variables, expand(sparse.rows, whole.rows), {}, whole);
  return whole;
}

/// The max-cut relaxation on a grid. With its matrix on variables it is the dual, a maximisation with the
/// same optimum.
inline Problem grid_cut(int side, bool on_variables = false) {
  Problem rows = instances::generate("grid_maxcut", side).problem;
  if (!on_variables) return rows;
  const SparseMatrix& matrix = rows.constraints;
  Problem dual{
      .sense = Sense::maximize,
      .objective = rows.rows.lower,
      .constraints = SparseMatrix::from_csr(matrix.columns, matrix.rows, std::span(matrix.column_starts),
                                            std::span(matrix.row_indices), matrix.values)};
  dual.rows.add_bounded(1, 1, side * side);
  dual.variables.add_sparse_matrix(rows.rows.patterns[0]);
  return dual;
}

/// The same optimum, with each row and column of the matrix, and each entry of the other side, in its own
/// unit.
inline Problem in_mixed_units(Problem problem) {
  instances::Random random(5);
  const auto draw = [&](std::size_t count) {
    std::vector<double> units(count);
    for (double& unit : units) unit = std::pow(10, random.uniform(-2, 2));
    return units;
  };
  const auto units_of = [&](const Domain& domain) {
    std::vector<double> units = draw(domain.size());
    for (const Cone& cone : domain.cones) {
      const MatrixPattern& pattern = domain.patterns[cone.weights];
      const std::vector<double> nodes = draw(pattern.order);
      for (std::int32_t e = 0; e < cone.size; ++e)
        units[cone.start + e] = nodes[pattern.rows[e]] * nodes[pattern.columns[e]];
    }
    return units;
  };
  const auto multiply_bounds = [](Domain& domain, const std::vector<double>& units) {
    for (std::int32_t i = 0; i < domain.size(); ++i) {
      domain.lower[i] *= units[i];
      domain.upper[i] *= units[i];
    }
  };
  const std::vector<double> rows = units_of(problem.rows), variables = units_of(problem.variables);
  multiply_bounds(problem.rows, rows);
  multiply_bounds(problem.variables, variables);
  SparseMatrix& matrix = problem.constraints;
  for (std::int32_t j = 0; j < matrix.columns; ++j) {
    problem.objective[j] /= variables[j];
    for (auto k = matrix.column_starts[j]; k < matrix.column_starts[j + 1]; ++k)
      matrix.values[k] *= rows[matrix.row_indices[k]] / variables[j];
  }
  return problem;
}

/// The optimum by the interior-point method on whole matrices, which shares no code with what is tested.
inline double reference_optimum(const Problem& sparse) {
  const Solution solution =
      Solver(with_whole_matrices(sparse),
             {.tolerance = 1e-7, .device = Device::cpu, .presolve = false, .method = Method::interior_point})
          .solve();
  REQUIRE(solution.status == Status::optimal);
  return solution.primal_objective;
}

inline Solution require_optimum(const Problem& problem, const Options& options, double optimum) {
  Solution solution = Solver(problem, options).solve();
  REQUIRE(solution.status == Status::optimal);
  CHECK(solution.primal_objective == Approx(optimum).epsilon(2 * options.tolerance));
  CHECK(verify(problem, solution, options).accepted);
  return solution;
}

}  // namespace halcone::test
