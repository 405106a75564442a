// The power cone and its dual, for jacobian.hpp.
#pragma once

#include "kernels/cones/jacobian.hpp"
#include "kernels/cones/power.hpp"

namespace halcone::kernels {

/// A point with no tail projects onto a face, where the negative heads become 0. A small tail is then kept
/// whole if those heads' exponents add up to less than ½, and is dropped if they add up to more.
template <class Team, bool Dual>
HALCONE_HOST_DEVICE bool curve(const Team& team, PowerCone<Dual> /*shape*/, const Contact& contact) {
  const double* v = contact.point;
  const double kept = euclidean_norm(team, contact.projection, contact.heads, contact.size);
  if (kept > 0) {
    const double of_tail = std::fmax(euclidean_norm(team, v, contact.heads, contact.size) / kept - 1, 0.0);
    contact.curve_as_product(
        team, contact.heads, [&](int i) { return contact.exponents[i]; }, kept, of_tail);
    return true;
  }
  const double* exponents = contact.exponents;
  const double excess = team.sum(0, contact.heads, [&](int i) { return v[i] > 0 ? 0 : exponents[i]; }) - 0.5;
  const double log_bound = team.sum(0, contact.heads, [&](int i) {
    return exponents[i] *
           std::log((v[i] > 0 ? v[i] : exponents[i] / std::fabs(v[i])) / (Dual ? exponents[i] : 1));
  });
  constexpr double rounding = 1e-14;
  const double of_tail = excess > rounding ? HUGE_VAL : excess < -rounding ? 0 : std::exp(-2 * log_bound);
  team.for_each(0, contact.size, [&](int i) {
    contact.curvatures[i] = i >= contact.heads ? of_tail : v[i] > 0 ? 0 : HUGE_VAL;
  });
  return false;
}

template <class Team, bool Dual>
HALCONE_HOST_DEVICE double depth(const Team& team, PowerCone<Dual> /*shape*/, const Contact& contact) {
  const auto head = [&](int i) { return std::fabs(contact.point[i]); };
  const double least_head = -team.max(0, contact.heads, [&](int i) { return -head(i); });
  if ((contact.projection_norm > 0 && contact.normal_norm > 0) || least_head == 0) return least_head;

  // This is the slack in the inequality of the cone or of its polar, over the length of its gradient.
  const double* exponents = contact.exponents;
  const bool divided = Dual == (contact.normal_norm == 0);
  const double bound = std::exp(team.sum(0, contact.heads, [&](int i) {
    return exponents[i] * std::log(head(i) / (divided ? exponents[i] : 1));
  }));
  const double slope = std::sqrt(
      1 + team.sum(0, contact.heads, [&](int i) { return square(bound * exponents[i] / head(i)); }));
  return std::fmin(least_head,
                   (bound - euclidean_norm(team, contact.point, contact.heads, contact.size)) / slope);
}

}  // namespace halcone::kernels
