#pragma once

#include <cmath>

#include "kernels/cones/euclidean_norm.hpp"
#include "kernels/cones/root_search.hpp"

namespace halcone::kernels {

/// The cone { (p, w) : ‖w‖ ≤ ∏ pᵢ^αᵢ and p ≥ 0 }, or its dual, which has pᵢ/αᵢ in place of pᵢ.
///
/// The projection of (x, z) keeps a share ρ of ‖z‖ = n, and raises xᵢ to the positive pᵢ for which
/// pᵢ(pᵢ − xᵢ) = αᵢρ(n − ρ); ρ is such that the result lies on the boundary. The search runs over
/// θ = ln(ρ/(n − ρ)), which resolves both ends of (0, n) and makes the condition nearly linear.
template <bool Dual>
struct PowerCone {
  HALCONE_HOST_DEVICE static void project(ConeView v, Exponents alpha, double& root) {
    const SoloTeam solo;
    const int heads = alpha.count;
    const double largest = solo.max(0, v.size(), [&](int i) { return std::fabs(v[i]); });
    const double scale = 1.0 / clamp_between(largest, 0x1p-1000, 0x1p1000);
    const double tail = v.size() == heads + 1 ? std::fabs(scale * v[heads]) : scaled_norm(v, heads, scale);

    if (tail > 0.0 && bounds_tail(v, alpha, scale, tail, Dual)) return;
    // A tail this small changes nothing that rounding leaves, and its square would underflow below.
    if (!(tail > 1e-40)) {
      solo.for_each(0, v.size(), [&](int i) { v[i] = i >= heads || v[i] < 0.0 ? 0.0 : v[i]; });
      return;
    }
    if (bounds_tail(v, alpha, -scale, tail, !Dual)) {
      solo.for_each(0, v.size(), [&](int i) { v[i] = 0.0; });
      return;
    }

    // Beyond this the result no longer moves, to rounding.
    constexpr double far = 80.0;
    constexpr double noise = 2e-15;
    root =
        find_root([&](double theta) { return excess(v, alpha, scale, tail, theta); }, -far, far, root, noise);

    // At the lower limit even the least share may be too much for the heads to bound.
    const Shares share = root > -far ? shares(root) : Shares{0.0, 1.0};
    const double product = (share.kept * tail) * (share.lost * tail);
    const double unscale = 1.0 / scale;
    solo.for_each(0, heads, [&](int i) {
      v[i] = product > 0.0 ? unscale * raise(scale * v[i], alpha.data[i] * product).head
                           : (v[i] < 0.0 ? 0.0 : v[i]);
    });
    solo.for_each(heads, v.size(), [&](int i) { v[i] *= share.kept; });
  }

 private:
  struct Shares {
    double kept;  ///< ρ/n
    double lost;  ///< 1 − ρ/n
  };

  struct Raised {
    double head;  ///< p
    double rise;  ///< p − x
  };

  HALCONE_HOST_DEVICE static double scaled_norm(ConeView v, int begin, double scale) {
    return guarded_root([&](double guard) {
      return SoloTeam{}.sum(begin, v.size(), [&](int i) { return square(guard * (scale * v[i])); });
    });
  }

  /// Whether the heads times `scale` bound `tail` as the cone or, if `dual`, its dual asks.
  HALCONE_HOST_DEVICE static bool bounds_tail(ConeView v, Exponents alpha, double scale, double tail,
                                              bool dual) {
    for (int i = 0; i < alpha.count; ++i) {
      if (!(scale * v[i] > 0.0)) return false;
    }
    return SoloTeam{}.sum(0, alpha.count, [&](int i) {
      const double ratio = scale * v[i] / (dual ? alpha.data[i] * tail : tail);
      return alpha.data[i] * std::log(clamp_between(ratio, 0.0, 1e308));
    }) >= 0.0;
  }

  HALCONE_HOST_DEVICE static Shares shares(double theta) {
    const double odds = std::exp(theta);
    const double lost = 1.0 / (1.0 + odds);
    return {odds * lost, lost};
  }

  /// Solves p(p − x) = `product` without cancellation.
  HALCONE_HOST_DEVICE static Raised raise(double x, double product) {
    const double larger = 0.5 * (std::fabs(x) + std::sqrt(x * x + 4.0 * product));
    const double smaller = product / larger;
    return x < 0.0 ? Raised{smaller, larger} : Raised{larger, smaller};
  }

  /// ln(ρ / the bound that the heads give), as a function of θ.
  HALCONE_HOST_DEVICE static Sample excess(ConeView v, Exponents alpha, double scale, double tail,
                                           double theta) {
    const Shares share = shares(theta);
    const double product = (share.kept * tail) * (share.lost * tail);
    const double per_kept = 1.0 / (share.kept * tail);
    double value = 0.0;
    double elastic = 0.0;  // Σαᵢ·d ln pᵢ / d ln product
    double rigid = 0.0;    // 1 − elastic
    double bend = 0.0;     // d elastic / d ln product
    for (int i = 0; i < alpha.count; ++i) {
      const double weight = alpha.data[i];
      const double x = scale * v[i];
      const Raised p = raise(x, weight * product);
      const double per_sum = 1.0 / (p.head + p.rise);
      value -= weight * std::log(p.head * (Dual ? per_kept / weight : per_kept));
      elastic += weight * p.rise * per_sum;
      rigid += weight * p.head * per_sum;
      bend += weight * (x * per_sum) * (p.head * per_sum) * (p.rise * per_sum);
    }
    return {value, share.lost * rigid + share.kept * elastic,
            share.kept * share.lost * (elastic - rigid) - square(share.lost - share.kept) * bend};
  }
};

}  // namespace halcone::kernels
