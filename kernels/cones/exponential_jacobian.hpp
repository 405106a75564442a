// The exponential cone and its dual, for jacobian.hpp.
#pragma once

#include "kernels/cones/exponential.hpp"
#include "kernels/cones/jacobian.hpp"

namespace halcone::kernels {

/// The boundary curves in one direction only, across the rays a = (e^ρ, 1, ρ) of the cone and
/// b = (−e^−ρ, 1 − ρ, 1) of its polar. There h is ‖n‖/‖p‖ times e^−2ρ·‖a‖³/‖b‖³, or over that for the dual
/// cone.
template <class Team, bool Dual>
HALCONE_HOST_DEVICE bool curve(const Team& team, ExponentialCone<Dual> /*shape*/, const ConeSplit& split,
                               double* curvatures) {
  const double* v = split.point;
  const double* p = split.projection;
  if (Dual ? v[1] >= 0 && v[2] >= 0 : v[1] <= 0 && v[2] <= 0) {
    team.for_each(0, 3,
                  [&](int i) { curvatures[i] = (i == 0 ? v[0] > 0 : i == (Dual ? 1 : 2)) ? 0 : HUGE_VAL; });
    return false;
  }
  constexpr double far = 100;  // Beyond this value of |ρ|, h is out of the range that matters.
  const double rho = std::fmin(std::fmax(Dual ? 1 - p[1] / p[2] : p[2] / p[1], -far), far);
  const double growth = std::exp(2 * rho);
  const double squares = (growth + 1 + rho * rho) / (1 / growth + square(1 - rho) + 1);
  const double shape = squares * std::sqrt(squares) / growth;
  curve_evenly(team, 3, split.normal_norm / split.projection_norm * (Dual ? 1 / shape : shape), curvatures);
  return true;
}

template <class Team, bool Dual>
HALCONE_HOST_DEVICE double depth(const Team& /*team*/, ExponentialCone<Dual> /*shape*/,
                                 const ConeSplit& split) {
  const double sign = Dual ? -1 : 1;
  const double t = sign * split.point[0];
  const double s = sign * split.point[1];
  const double r = sign * split.point[2];
  if (s <= 0 && r <= 0) return std::fmin(std::fabs(t), std::fmin(-s, -r));

  // This is the slack in the inequality of the cone or of its polar, over the length of its gradient.
  const double head = t > 0 ? s : r;
  const double logarithm = std::log(std::fabs(t) / head);
  const double slack = t > 0 ? s * logarithm - r : r * (1 + logarithm) - s;
  const double slope = std::sqrt(square(head / t) + square(t > 0 ? logarithm - 1 : logarithm) + 1);
  return std::fmin(std::fmin(std::fabs(t), head), slack / slope);
}

}  // namespace halcone::kernels
