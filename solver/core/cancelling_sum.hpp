#pragma once

#include <cmath>

namespace halcone {

/// A difference this small, relative to the terms that made it, is rounding error.
inline constexpr double rounding_share = 1e-13;

/// a + b, or exactly zero where they cancel but for rounding.
inline double cancelling_sum(double a, double b) {
  const double sum = a + b;
  return std::abs(sum) < rounding_share * std::abs(a) ? 0 : sum;
}

}  // namespace halcone
