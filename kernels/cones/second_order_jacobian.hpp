// The second-order cone and the rotated one, for jacobian.hpp.
#pragma once

#include <numbers>

#include "kernels/cones/jacobian.hpp"
#include "kernels/segments/operations.hpp"

namespace halcone::kernels {

/// Across the ray the boundary curves by ‖n‖/‖p‖ in every direction. Where the rotated cone has a tail, it is
/// also a power cone, whose form of that curvature tells heads of unlike size apart.
template <class Team>
HALCONE_HOST_DEVICE bool curve(const Team& team, EitherSecondOrderCone shape, const Contact& contact) {
  const double curvature = contact.normal_norm / contact.projection_norm;
  const bool rotated = shape.heads == RotatedSecondOrderCone::heads;
  const double tail_norm = rotated ? euclidean_norm(team, contact.projection, shape.heads, contact.size) : 0;
  constexpr double rounding = 1e-14;
  const bool has_tail = tail_norm > rounding * contact.projection_norm;
  contact.curve_as_product(
      team, has_tail ? shape.heads : 0, [](int) { return 0.5; }, tail_norm, curvature);
  return true;
}

template <class Team>
HALCONE_HOST_DEVICE double depth(const Team& team, EitherSecondOrderCone shape, const Contact& contact) {
  constexpr double root_half = 0.5 * std::numbers::sqrt2;
  const double* v = contact.point;
  const bool rotated = shape.heads == RotatedSecondOrderCone::heads;
  const double axis = rotated ? root_half * (v[0] + v[1]) : v[0];
  const double skew = rotated ? root_half * (v[0] - v[1]) : 0;
  return root_half * (std::fabs(axis) - std::hypot(skew, euclidean_norm(team, v, shape.heads, contact.size)));
}

}  // namespace halcone::kernels
