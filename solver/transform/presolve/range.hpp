// The arithmetic that presolve does on intervals.
#pragma once

#include <algorithm>
#include <cmath>

#include "solver/core/cancelling_sum.hpp"
#include "solver/core/residuals.hpp"

namespace halcone::presolving {

struct Range : Interval {
  Range(double from, double to) : Interval{from, to} {}
  Range(Interval interval = {-infinity, infinity}) : Interval(interval) {}

  bool is_point() const { return lower == upper; }
  bool is_free() const { return lower == -infinity && upper == infinity; }
  bool contains(Range other) const { return lower <= other.lower && other.upper <= upper; }

  /// The end that lies in a direction, given by its sign.
  double end(double direction) const { return direction > 0 ? upper : lower; }
  double& end(double direction) { return direction > 0 ? upper : lower; }

  /// The intersection or, if there is none, the end nearest to `other`.
  Range narrowed_to(Range other) const { return {clamp(other.lower), clamp(other.upper)}; }

  friend Range operator+(Range a, Range b) {
    return {cancelling_sum(a.lower, b.lower), cancelling_sum(a.upper, b.upper)};
  }
  friend Range operator+(Range a, double shift) { return a + Range{shift, shift}; }

  /// The factor and the divisor are not zero.
  friend Range operator*(Range a, double factor) { return {a.end(-factor) * factor, a.end(factor) * factor}; }
  friend Range operator/(Range a, double divisor) {
    return {a.end(-divisor) / divisor, a.end(divisor) / divisor};
  }
};

}  // namespace halcone::presolving
