#include "tests/semidefinite/models.hpp"

namespace halcone::test {
namespace {

Options low_rank_on(Device device, double tolerance = 1e-6) {
  return {.tolerance = tolerance, .device = device, .method = Method::low_rank};
}

/// Bounds of every kind, on rows and on scalars beside the matrix.
Problem cut_with_inequalities() {
  Problem problem = grid_cut(5, true);
  problem.rows.lower[0] = -infinity;
  problem.rows.lower[1] = 0.5;
  problem.rows.upper[2] = 2;
  SparseMatrix& matrix = problem.constraints;
  const auto add_scalar = [&](std::int32_t row, double lower, double upper, double cost) {
    problem.variables.add_bounded(lower, upper);
    problem.objective.push_back(cost);
    matrix.row_indices.push_back(row);
    matrix.values.push_back(1);
    matrix.column_starts.push_back(matrix.nonzeros());
    ++matrix.columns;
  };
  add_scalar(5, -0.5, 0.5, 0.01);
  add_scalar(6, 0.25, infinity, 0.1);
  add_scalar(7, -infinity, 0.5, 9);
  add_scalar(8, 0.3, 0.3, 1);
  return problem;
}

void check_low_rank_answers(Device device) {
  Problem signed_cut = grid_cut(5);
  signed_cut.variables.lower[0] = 2;
  signed_cut.variables.upper[1] = 5;
  signed_cut.variables.lower[2] = signed_cut.variables.upper[2] = 3;
  for (const Problem& problem : {grid_cut(7), grid_cut(7, true), signed_cut, cut_with_inequalities()}) {
    const double optimum = reference_optimum(problem);
    for (const Problem& stated : {problem, with_whole_matrices(problem), in_mixed_units(problem)}) {
      const Solution solution = require_optimum(stated, low_rank_on(device), optimum);
      CHECK(solution.method == Method::low_rank);
      CHECK(solution.device == (device == Device::cuda ? "cuda" : "cpu"));
    }
  }
}

void check_low_rank_resumes(Device device) {
  const Problem problem = grid_cut(12);
  const Solution unbroken = Solver(problem, low_rank_on(device)).solve();
  Checkpoint checkpoint;
  Options limited = low_rank_on(device);
  limited.iteration_limit = unbroken.iterations / 2;
  limited.on_checkpoint = [&](const Checkpoint& given) { checkpoint = given; };
  const Solution stopped = Solver(problem, limited).solve();
  CHECK(stopped.status == Status::iteration_limit);
  CHECK(stopped.iterations == limited.iteration_limit);

  Solver solver(problem, low_rank_on(device));
  solver.resume(checkpoint);
  const Solution resumed = solver.solve();
  CHECK(resumed.iterations == unbroken.iterations);
  CHECK(resumed.factors == unbroken.factors);
}

TEST_CASE("the low-rank method finds the optimum, however the problem is stated") {
  check_low_rank_answers(Device::cpu);
}

TEST_CASE("the low-rank method resumes as if unbroken") { check_low_rank_resumes(Device::cpu); }

TEST_CASE("the low-rank method does both on a GPU", "[gpu]") {
  SKIP_WITHOUT_GPU();
  check_low_rank_answers(Device::cuda);
  check_low_rank_resumes(Device::cuda);
}

TEST_CASE("the low-rank method is chosen for a large matrix, and does not depend on the threads") {
  const Problem problem = grid_cut(30);
  const Solution one = Solver(problem, {.device = Device::cpu, .threads = 1}).solve();
  CHECK(one.method == Method::low_rank);
  CHECK(one.status == Status::optimal);
  CHECK(Solver(problem, {.device = Device::cpu, .threads = 3}).solve().factors == one.factors);
}

TEST_CASE("the other methods take over where the low-rank method fails or does not apply") {
  Problem infeasible = grid_cut(4, true);
  infeasible.rows.lower[3] = infeasible.rows.upper[3] = -1;
  CHECK(Solver(infeasible, low_rank_on(Device::cpu)).solve().status == Status::primal_infeasible);

  const Solution linear =
      Solver(instances::generate("transport", 3).problem, low_rank_on(Device::cpu)).solve();
  CHECK(linear.status == Status::optimal);
  CHECK_THAT(linear.warnings.at(0), ContainsSubstring("does not apply"));
}

}  // namespace
}  // namespace halcone::test
