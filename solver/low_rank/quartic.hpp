#pragma once

#include <array>
#include <cmath>

#include <halcone/problem.hpp>

namespace halcone::low_rank {

/// A polynomial of degree up to 4 in a step's length.
struct Quartic {
  std::array<double, 5> coefficients{};

  double at(double t) const {
    const auto& [a, b, c, d, e] = coefficients;
    return a + t * (b + t * (c + t * (d + t * e)));
  }

  double slope_at(double t) const {
    const auto& [a, b, c, d, e] = coefficients;
    return b + t * (2 * c + t * (3 * d + 4 * t * e));
  }

  /// A positive step to a minimum: 0 if the polynomial does not fall at first, and infinity if it never
  /// stops.
  double best_step() const {
    constexpr double longest = 1e30;
    constexpr int halvings = 50;
    if (!(coefficients[1] < 0)) return coefficients[1] >= 0 ? 0 : infinity;
    double above = coefficients[2] > 0 ? std::fmin(-coefficients[1] / coefficients[2], 1) : 1;
    double below = 0;
    for (; slope_at(above) < 0; above *= 2) {
      if (above > longest) return infinity;
      below = above;
    }
    for (int halving = 0; halving < halvings; ++halving) {
      const double middle = 0.5 * (below + above);
      (slope_at(middle) < 0 ? below : above) = middle;
    }
    return below;
  }
};

}  // namespace halcone::low_rank
