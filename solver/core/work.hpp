#pragma once

#include <cmath>

#include <halcone/cone.hpp>

#include "kernels/sparse/sweep.hpp"

namespace halcone {

/// Roughly how many nonzeros could be multiplied, in a step, for the cost of projecting onto `cone`.
inline double projection_work(const Cone& cone) {
  if (cone.kind == ConeKind::semidefinite) return 10 * std::pow(cone.size, 1.5);
  return kernels::can_fuse(cone.kind) ? 10 : 50.0 * cone.size;
}

/// The nanoseconds that one core takes to project a semidefinite block.
inline double matrix_projection_time(double order) { return order * order * (40 + 0.1 * order); }

/// The nanoseconds that such a block adds to a step of the interior-point method, besides its Schur
/// complement.
inline double matrix_barrier_time(double order, double operation_time) {
  return 5000 + order * order * (300 + order * (0.5 + 70 * operation_time));
}

}  // namespace halcone
