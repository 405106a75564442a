// Solves instances/examples/workshop.mps.
#include <cmath>
#include <cstdio>

#include <halcone/halcone.hpp>

#if defined(_OPENMP) || defined(Eigen) || defined(__NO_MATH_ERRNO__)
#error The compiler flags of Halcone have reached its user.
#endif

int main(int /*argc*/, char** argv) {
  halcone::Solver solver(halcone::read_problem(argv[1]), {.tolerance = 1e-8});
  const halcone::Solution solution = solver.solve();
  std::printf("%s %.4f\n", to_string(solution.status), solution.primal_objective);
  return solution.status == halcone::Status::optimal && std::fabs(solution.primal_objective - 1350) < 1e-3
             ? 0
             : 1;
}
