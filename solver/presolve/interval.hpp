// Bounds, and the little arithmetic that presolve does on them.
#pragma once

#include <algorithm>
#include <cmath>

#include <halcone/problem.hpp>

namespace halcone::presolving {

/// A difference this small, relative to the terms that made it, is rounding error.
inline constexpr double rounding = 1e-13;

/// a + b, or exactly zero where they cancel but for rounding.
inline double cancelling_sum(double a, double b) {
  const double sum = a + b;
  return std::abs(sum) < rounding * std::abs(a) ? 0 : sum;
}

struct Interval {
  double lower = -infinity;
  double upper = infinity;

  bool is_point() const { return lower == upper; }
  bool is_free() const { return lower == -infinity && upper == infinity; }
  bool contains(Interval other) const { return lower <= other.lower && other.upper <= upper; }

  /// The end that lies in a direction, given by its sign.
  double end(double direction) const { return direction > 0 ? upper : lower; }
  double& end(double direction) { return direction > 0 ? upper : lower; }

  double clamp(double value) const { return std::min(std::max(value, lower), upper); }

  /// The intersection or, if there is none, the end nearest to `other`.
  Interval clamp(Interval other) const { return {clamp(other.lower), clamp(other.upper)}; }

  Interval recession() const {
    return {lower == -infinity ? -infinity : 0, upper == infinity ? infinity : 0};
  }

  friend Interval operator+(Interval a, Interval b) {
    return {cancelling_sum(a.lower, b.lower), cancelling_sum(a.upper, b.upper)};
  }
  friend Interval operator+(Interval a, double shift) { return a + Interval{shift, shift}; }

  /// The factor and the divisor are not zero.
  friend Interval operator*(Interval a, double factor) {
    return {a.end(-factor) * factor, a.end(factor) * factor};
  }
  friend Interval operator/(Interval a, double divisor) {
    return {a.end(-divisor) / divisor, a.end(divisor) / divisor};
  }
};

/// From this magnitude on, `verify` takes a variable's bound for infinite while the variable is far from it.
inline constexpr double huge_bound = 1e6;

}  // namespace halcone::presolving
