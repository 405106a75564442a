// The exponential cone and its dual, for jacobian.hpp.
#pragma once

#include "kernels/cones/exponential.hpp"
#include "kernels/cones/jacobian.hpp"

namespace halcone::kernels {

/// The point, or for the dual cone its negative, is the sum of P on the cone's ray (e^ρ, 1, ρ) and N on its
/// polar's ray (−e^−ρ, 1 − ρ, 1). Along the boundary, the curvature is Pₛ·Nᵣ times the square of the change
/// in ln(t/s), or for the dual cone in ln(t/r).
template <class Team, bool Dual>
HALCONE_HOST_DEVICE bool curve(const Team& team, ExponentialCone<Dual> /*shape*/, const Contact& contact) {
  const double* v = contact.point;
  constexpr int second_head = Dual ? 2 : 1;
  if (Dual ? v[1] >= 0 && v[2] >= 0 : v[1] <= 0 && v[2] <= 0) {
    team.for_each(
        0, 3, [&](int i) { contact.curvatures[i] = (i == 0 ? v[0] > 0 : i != second_head) ? 0 : HUGE_VAL; });
    return false;
  }
  // Each ray gives ρ accurately on one side of 0. Beyond `far`, the exponential no longer matters.
  constexpr double far = 60;
  const double* in_cone = Dual ? contact.normal : contact.projection;
  const double* in_polar = Dual ? contact.projection : contact.normal;
  const double found =
      std::fabs(in_cone[0]) > std::fabs(in_cone[1]) ? 1 - in_polar[1] / in_polar[2] : in_cone[2] / in_cone[1];
  const double rho = std::fmin(std::fmax(found, -1e17), 1e17);
  const double growth = std::exp(std::fmin(std::fmax(rho, -far), far));
  const double cone_s =
      (Dual ? contact.normal_norm : contact.projection_norm) / std::sqrt(square(growth) + 1 + square(rho));
  const double polar_r = (Dual ? contact.projection_norm : contact.normal_norm) /
                         std::sqrt(square(1 / growth) + square(1 - rho) + 1);
  team.sync();
  team.for_each(0, 3, [&](int i) {
    const double cone_part = cone_s * (i == 0 ? growth : i == 1 ? 1 : rho);
    const double polar_part = polar_r * (i == 0 ? -1 / growth : i == 1 ? 1 - rho : 1);
    contact.projection[i] = Dual ? -polar_part : cone_part;
    contact.normal[i] = Dual ? -cone_part : polar_part;
    contact.curvatures[i] = i == 0 || i == second_head
                                ? 2 * (cone_s / contact.projection[i]) * (polar_r / contact.projection[i])
                                : 0;
  });
  return true;
}

template <class Team, bool Dual>
HALCONE_HOST_DEVICE double depth(const Team& /*team*/, ExponentialCone<Dual> /*shape*/,
                                 const Contact& contact) {
  const double sign = Dual ? -1 : 1;
  const double t = sign * contact.point[0];
  const double s = sign * contact.point[1];
  const double r = sign * contact.point[2];
  if (s <= 0 && r <= 0) return std::fmin(std::fabs(t), std::fmin(-s, -r));

  // This is the slack in the inequality of the cone or of its polar, over the length of its gradient.
  const double head = t > 0 ? s : r;
  const double logarithm = std::log(std::fabs(t) / head);
  const double slack = t > 0 ? s * logarithm - r : r * (1 + logarithm) - s;
  const double slope = std::sqrt(square(head / t) + square(t > 0 ? logarithm - 1 : logarithm) + 1);
  return std::fmin(std::fmin(std::fabs(t), head), slack / slope);
}

}  // namespace halcone::kernels
