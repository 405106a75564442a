// The 2-norm in one pass over ordinary data, and in two where the squares overflow or underflow.
#pragma once

#include <cmath>

#include "kernels/portable.hpp"

namespace halcone::kernels {

/// √(weight · Σxᵢ²), where `sum_of_squares(s)` returns Σ(s·xᵢ)² and `weight` is in [2⁻³¹, 1]. It is accurate
/// whenever the result is a normal number.
template <class SumOfSquares>
HALCONE_HOST_DEVICE double guarded_root(const SumOfSquares& sum_of_squares, double weight = 1.0) {
  const double plain = sum_of_squares(1.0);
  const bool tiny = plain < 0x1p-900;
  const bool huge = plain > 0x1p1000;

  // In those cases the largest entry is below 2⁻⁴⁵⁰ or above 2⁴⁸⁴, so one fixed power of two brings the
  // squares that matter into range, exactly and with no pass to find that entry.
  const double scale = tiny ? 0x1p600 : huge ? 0x1p-600 : 1.0;
  const double squares = tiny || huge ? sum_of_squares(scale) : plain;
  return std::sqrt(weight * squares) * (tiny ? 0x1p-600 : huge ? 0x1p600 : 1.0);
}

HALCONE_HOST_DEVICE inline double square(double x) { return x * x; }

/// The 2-norm of v[begin], …, v[end − 1], times √weight, for every member of `team`.
template <class Team, class Vector>
HALCONE_HOST_DEVICE double euclidean_norm(const Team& team, const Vector& v, int begin, int end,
                                          double weight = 1.0) {
  return guarded_root(
      [&](double scale) { return team.sum(begin, end, [&](int i) { return square(scale * v[i]); }); },
      weight);
}

}  // namespace halcone::kernels
