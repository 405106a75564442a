// What the cones that one thread projects by a search in one variable share.
#pragma once

#include <cmath>

#include "kernels/cones/team.hpp"

namespace halcone::kernels {

/// A cone's weights, which are positive and sum to 1. Empty for a cone that takes none.
struct Exponents {
  const double* data;
  int count;
};

/// `project(v, exponents, root)` replaces `v` by its nearest point in the cone. `root` is the cone's to keep
/// from one call to the next; it starts as 0 and may affect the result only by rounding.
template <class Shape>
concept RootSearchCone = requires(ConeView v, Exponents exponents, double& root) {
  Shape::project(v, exponents, root);
};

/// A function and its first two derivatives at one point.
struct Sample {
  double value;
  double slope;
  double curvature;
};

/// Gives `low` for a NaN. Comparisons, because on the CPU fmin and fmax are library calls.
HALCONE_HOST_DEVICE inline double clamp_between(double x, double low, double high) {
  const double raised = x > low ? x : low;
  return raised < high ? raised : high;
}

/// A power of two that brings `largest` to where products of a few such numbers stay normal.
HALCONE_HOST_DEVICE inline double moderating_scale(double largest) {
  if (largest > 0x1p-200 && largest < 0x1p200) return 1.0;
  return std::ldexp(1.0, -static_cast<int>(clamp_between(std::logb(largest), -1000.0, 1000.0)));
}

/// Halves an interval on the scale of ln(1 + |x|), so that a very wide one closes as fast as a narrow one.
HALCONE_HOST_DEVICE inline double split_interval(double low, double high) {
  if (low < 0.0 && high > 0.0) return 0.0;
  return std::copysign(std::sqrt((1.0 + std::fabs(low)) * (1.0 + std::fabs(high))) - 1.0, low + high);
}

/// Where `f` crosses from negative to positive in [low, high], or the end beyond which it does. A value
/// within `noise` of 0 counts as 0. Near the root the derivatives of `f` must be of the size of its slope or
/// smaller.
///
/// Halley's steps are taken while they shrink, and the bracket is halved otherwise.
template <class F>
HALCONE_HOST_DEVICE double find_root(const F& f, double low, double high, double guess, double noise) {
  constexpr int halley_steps = 32;
  constexpr int bisections = 64;
  // The error after a step is about the cube of the step, so one this short needs no further look.
  constexpr double last_step = 2e-6;

  double x = clamp_between(guess, low, high);
  double last_move = HUGE_VAL;
  double earlier_move = HUGE_VAL;
  for (int step = 0; step < halley_steps + bisections; ++step) {
    const Sample at = f(x);
    if (!(std::fabs(at.value) > noise)) return x;
    low = at.value < 0.0 ? x : low;
    high = at.value < 0.0 ? high : x;

    const double reach = 1.0 + std::fabs(x);
    const double divisor = at.slope * at.slope - 0.5 * at.value * at.curvature;
    double next = clamp_between(x - at.value * at.slope / divisor, low, high);
    if (std::fabs(at.value) <= last_step * reach * at.slope && divisor > 0.0) return next;
    if (high - low <= 0x1p-50 * reach) break;

    const double move = std::fabs(next - x);
    if (step >= halley_steps || !(move > 0.25 * last_step && move < 0.5 * earlier_move)) {
      next = split_interval(low, high);
    }
    earlier_move = last_move;
    last_move = std::fabs(next - x);
    x = next;
  }
  return low;
}

}  // namespace halcone::kernels
