#include "solver/core/host_algebra.hpp"
#include "solver/transform/chordal/decomposition.hpp"
#include "solver/transform/chordal/factors.hpp"
#include "tests/semidefinite/models.hpp"

namespace halcone::test {
namespace {

TEST_CASE("cliques give the whole matrix's optimum, with either method and in any units") {
  const bool on_variables = GENERATE(false, true);
  const Problem problem = grid_cut(7, on_variables);
  const double optimum = reference_optimum(problem);
  CAPTURE(on_variables);
  REQUIRE(chordal::Decomposition(problem, 1).problem().constraints.nonzeros() >
          problem.constraints.nonzeros());
  require_optimum(problem, {.device = Device::cpu, .method = Method::pdhg}, optimum);
  for (const bool presolve : {true, false})
    require_optimum(problem, {.tolerance = 1e-7, .presolve = presolve, .method = Method::interior_point},
                    optimum);
  require_optimum(in_mixed_units(problem), {.tolerance = 1e-5}, optimum);
}

TEST_CASE("a whole matrix with sparse data is split, and gets its whole answer back") {
  const Problem sparse = grid_cut(11, GENERATE(false, true));
  Problem whole = with_whole_matrices(sparse);
  // Rounding noise does not count as data.
  for (double& value : whole.rows.cones.empty() ? whole.objective : whole.rows.lower) value += 1e-18;
  std::string notes;
  const Options options{.device = Device::cpu,
                        .on_message = [&](Severity, std::string_view message) { notes += message; },
                        .method = Method::pdhg};
  const Solution solution =
      require_optimum(whole, options, Solver(sparse, {.tolerance = 1e-6}).solve().primal_objective);
  CHECK_THAT(notes, ContainsSubstring("chordal decomposition"));
  CHECK(solution.factors.empty());
}

TEST_CASE("power flow in megawatts and euros, with a penalty for shedding, has its whole matrix's optimum") {
  const Problem problem = instances::generate("power_flow", 4).problem;
  require_optimum(problem, {.tolerance = 1e-6}, reference_optimum(problem));
}

TEST_CASE("an optimum stays one when it is split into cliques") {
  const Problem problem = grid_cut(8, GENERATE(false, true));
  const Solution solution = Solver(problem, {.tolerance = 1e-8, .method = Method::interior_point}).solve();
  const chordal::Decomposition split(problem, 1);
  const Point point = split.apply({solution.primal, solution.dual, solution.factors});
  CHECK(
      verify(split.problem(), {{}, Status::optimal, point.primal, point.dual}, {.tolerance = 1e-6}).accepted);
}

TEST_CASE("a factor of a whole matrix has its rank and its entries") {
  const MatrixFactor given{4, 2, {1, 0, 2e3, 1e3, 0, 0, -1e-3, 3e-3}};
  std::vector<double> packed(10), again(10);
  chordal::write_product(given, 1, packed.data(), 1);
  const MatrixFactor found = chordal::factor_of_triangle(packed);
  CHECK(found.rank == 2);
  chordal::write_product(found, 1, again.data(), 1);
  for (int k = 0; k < 10; ++k) CHECK(again[k] == Approx(packed[k]));
}

TEST_CASE("a sparse problem with no solution has a certificate with a factor") {
  // No semidefinite matrix has a negative diagonal entry. On rows, the same cost makes the problem unbounded.
  const bool on_variables = GENERATE(false, true);
  Problem problem = grid_cut(6, on_variables);
  if (on_variables) {
    problem.rows.lower[3] = problem.rows.upper[3] = -1;
  } else {
    problem.objective[3] = -1;
  }
  Solution solution = Solver(problem).solve();
  CHECK(solution.status == (on_variables ? Status::primal_infeasible : Status::dual_infeasible));
  CHECK(verify(problem, solution).accepted);

  // With the diagonal held at 0, the matrix on rows cannot be semidefinite, and its ray needs a factor.
  problem = grid_cut(6);
  problem.variables.upper.assign(36, 0);
  solution = Solver(problem).solve();
  CHECK(solution.status == Status::primal_infeasible);
  CHECK(verify(problem, solution).accepted);
  solution.factors.clear();
  CHECK(!verify(problem, solution).accepted);
}

TEST_CASE("a sparse problem is solved again after its costs change") {
  Problem problem = grid_cut(6);
  Solver solver(problem, {.tolerance = 1e-6, .method = GENERATE(Method::automatic, Method::low_rank)});
  solver.solve();
  problem.objective[0] = 3;
  solver.update_objective(problem.objective);
  const Solution solution = solver.solve();
  CHECK(solution.status == Status::optimal);
  CHECK(solution.primal_objective == Approx(reference_optimum(problem)).epsilon(2e-6));
  CHECK_THROWS_WITH(solver.remove_columns(std::vector{0}), ContainsSubstring("sparse semidefinite"));
}

}  // namespace
}  // namespace halcone::test
