// The second-order cone and the rotated one, for jacobian.hpp. One is a rotation of the other, so they curve
// alike: by ‖n‖/‖p‖ in every direction across the ray.
#pragma once

#include <numbers>

#include "kernels/cones/jacobian.hpp"
#include "kernels/segments/operations.hpp"

namespace halcone::kernels {

template <class Team>
HALCONE_HOST_DEVICE bool curve(const Team& team, EitherSecondOrderCone /*shape*/, const ConeSplit& split,
                               double* curvatures) {
  curve_evenly(team, split.size, split.normal_norm / split.projection_norm, curvatures);
  return true;
}

template <class Team>
HALCONE_HOST_DEVICE double depth(const Team& team, EitherSecondOrderCone shape, const ConeSplit& split) {
  constexpr double root_half = 0.5 * std::numbers::sqrt2;
  const double* v = split.point;
  const bool rotated = shape.heads == RotatedSecondOrderCone::heads;
  const double axis = rotated ? root_half * (v[0] + v[1]) : v[0];
  const double skew = rotated ? root_half * (v[0] - v[1]) : 0;
  return root_half * (std::fabs(axis) - std::hypot(skew, euclidean_norm(team, v, shape.heads, split.size)));
}

}  // namespace halcone::kernels
