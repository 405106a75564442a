// Minimises x subject to 2x ≥ 6, on one rank.
#include <cmath>

#include <halcone/distributed.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  halcone::Problem problem{.objective = {1}, .constraints = {1, 1, {0, 1}, {0}, {2}}};
  problem.rows.add_bounded(6, halcone::infinity);
  problem.variables.add_bounded(0, halcone::infinity);
  const halcone::Solution solution =
      halcone::DistributedSolver(MPI_COMM_WORLD, {problem}, {.tolerance = 1e-8}).solve();
  MPI_Finalize();
  return solution.status == halcone::Status::optimal && std::fabs(solution.primal[0] - 3) < 1e-6 ? 0 : 1;
}
