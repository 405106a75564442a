#include "solver/device_choice.hpp"

#include <cmath>
#include <limits>

#include "kernels/sparse/sweep.hpp"

namespace halcone {
namespace {

/// Roughly the nanoseconds that an iteration takes on one CPU core.
double iteration_cost(const Problem& problem) {
  double cost = problem.constraints.nonzeros() + problem.quadratic.nonzeros();
  for (const Domain* domain : {&problem.variables, &problem.rows}) {
    cost += domain->size();
    for (const Cone& cone : domain->cones) {
      if (cone.kind == ConeKind::semidefinite) {
        cost += 10 * std::pow(cone.size, 1.5);
      } else {
        cost += kernels::can_fuse(cone.kind) ? 10 : 50.0 * cone.size;
      }
    }
  }
  return cost;
}

}  // namespace

std::int64_t steps_before_gpu(const Problem& problem) {
  constexpr double gpu_step = 6'000;  // nanoseconds, at the least, with some margin
  constexpr double cpu_allowance = 2e8;
  constexpr double steps_of_a_short_solve = 1000;
  const double cost = iteration_cost(problem);
  if (cost < gpu_step) return std::numeric_limits<std::int64_t>::max();
  return cpu_allowance / cost < steps_of_a_short_solve ? 0 : static_cast<std::int64_t>(cpu_allowance / cost);
}

std::int64_t device_bytes_needed(const Problem& problem) {
  std::int64_t bytes = 28 * problem.constraints.nonzeros() + 13 * problem.quadratic.nonzeros();
  if (problem.quadratic.nonzeros() > 0) bytes += 120L * problem.variables.size();
  for (const Domain* domain : {&problem.variables, &problem.rows}) {
    bytes += 130L * domain->size();
    for (const Cone& cone : domain->cones) {
      if (cone.kind == ConeKind::semidefinite) bytes += 160L * cone.size;  // eigenvectors and workspace
    }
  }
  return bytes;
}

}  // namespace halcone
