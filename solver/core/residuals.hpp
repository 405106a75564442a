// One entry's share of the figures that define "optimal" and of a ray's tests (docs/accuracy.md). The
// iteration adds these up on its device, and `verify` on the host. Everything here is for a minimisation.
#pragma once

#include <cmath>

#include <halcone/options.hpp>
#include <halcone/problem.hpp>

#include "kernels/portable.hpp"

namespace halcone {

// Unlike fmin and fmax, these compile to one vector instruction.
HALCONE_HOST_DEVICE inline double larger(double a, double b) { return a > b ? a : b; }
HALCONE_HOST_DEVICE inline double smaller(double a, double b) { return a < b ? a : b; }

/// As std::isnormal, which a GPU lacks.
HALCONE_HOST_DEVICE inline bool is_normal(double value) {
  return std::fabs(value) >= 0x1p-1022 && std::fabs(value) < infinity;
}

struct Interval {
  double lower;
  double upper;

  HALCONE_HOST_DEVICE bool has_lower() const { return lower > -infinity; }
  HALCONE_HOST_DEVICE bool has_upper() const { return upper < infinity; }

  /// A NaN stays one.
  HALCONE_HOST_DEVICE double clamp(double value) const { return smaller(upper, larger(lower, value)); }

  /// The directions in which one can move for ever.
  HALCONE_HOST_DEVICE Interval recession() const {
    return {has_lower() ? 0 : lower, has_upper() ? 0 : upper};
  }

  /// The multipliers that these bounds can carry.
  HALCONE_HOST_DEVICE Interval multipliers() const {
    return {has_upper() ? -infinity : 0, has_lower() ? infinity : 0};
  }

  /// The least of multiplier · s over the interval, for one of its `multipliers`.
  HALCONE_HOST_DEVICE double support(double multiplier) const {
    return multiplier == 0 ? 0 : multiplier * (multiplier > 0 ? lower : upper);
  }

  HALCONE_HOST_DEVICE double largest_finite_magnitude() const {
    return larger(has_lower() ? std::fabs(lower) : 0, has_upper() ? std::fabs(upper) : 0);
  }

  /// The magnitude of the finite bound that is nearest to 0 without being 0; 0 if there is none.
  HALCONE_HOST_DEVICE double least_stated_magnitude() const {
    const double least =
        smaller(lower != 0 ? std::fabs(lower) : infinity, upper != 0 ? std::fabs(upper) : infinity);
    return least < infinity ? least : 0;
  }

  /// A huge bound would multiply the noise in a reduced cost, so it counts only while `x` is near it.
  HALCONE_HOST_DEVICE Interval seen_from(double x) const {
    constexpr double huge = 1e6;
    const bool far_lower = std::fabs(lower) >= huge && std::fabs(x - lower) > std::fabs(x);
    const bool far_upper = std::fabs(upper) >= huge && std::fabs(x - upper) > std::fabs(x);
    return {far_lower ? -infinity : lower, far_upper ? infinity : upper};
  }
};

/// Both norms of a vector. If an entry is NaN, so is either norm.
struct NormTotals {
  double squares = 0;
  double largest = 0;

  HALCONE_HOST_DEVICE void add(double value) { merge({value * value, std::fabs(value)}); }
  HALCONE_HOST_DEVICE void merge(const NormTotals& other) {
    squares += other.squares;
    largest = larger(largest, other.largest);
  }
  HALCONE_HOST_DEVICE double operator[](Norm norm) const {
    return norm == Norm::l2 || std::isnan(squares) ? std::sqrt(squares) : largest;
  }
};

/// The sums for a weighted mean.
struct WeightedSum {
  double sum = 0;  ///< of the values times their weights
  double weight = 0;

  HALCONE_HOST_DEVICE void merge(const WeightedSum& other) {
    sum += other.sum;
    weight += other.weight;
  }
};

/// The sums from which the Figures of a pair (x, y) follow.
struct PointTotals {
  double linear = 0;     ///< cᵀx
  double quadratic = 0;  ///< xᵀQx
  double support = 0;    ///< the bounds' part of the dual objective
  NormTotals violation, right_side, dual_violation, cost;

  /// `excess` is the row's entry of Ax less its projection onto the rows' domain.
  HALCONE_HOST_DEVICE void add_row(Interval bounds, bool in_cone, double activity, double excess, double y) {
    violation.add(excess);
    // Capped, or one slack row with a huge bound would make every point look feasible.
    right_side.add(smaller(bounds.largest_finite_magnitude(), 1 + std::fabs(activity)));
    support += in_cone ? y * bounds.lower : bounds.support(y);
  }

  /// `carried` is the reduced cost's projection onto what the variable's bounds or cone can carry.
  HALCONE_HOST_DEVICE void add_column(Interval bounds, bool in_cone, double x, double c, double qx,
                                      double reduced_cost, double carried) {
    linear += c * x;
    quadratic += qx * x;
    cost.add(c);
    dual_violation.add(reduced_cost - carried);
    support += in_cone ? carried * bounds.lower : bounds.support(carried);
  }

  HALCONE_HOST_DEVICE void merge(const PointTotals& other) {
    linear += other.linear;
    quadratic += other.quadratic;
    support += other.support;
    violation.merge(other.violation);
    right_side.merge(other.right_side);
    dual_violation.merge(other.dual_violation);
    cost.merge(other.cost);
  }

  /// `sign` is −1 if the problem that was minimised is the negative of the user's.
  HALCONE_HOST_DEVICE Figures figures(double sign, double constant, Norm norm) const {
    const double primal = sign * (linear + 0.5 * quadratic) + constant;
    const double dual = sign * (support - 0.5 * quadratic) + constant;
    // A norm that has overflowed must not turn a residual into zero.
    const auto relative = [&](const NormTotals& excess, const NormTotals& size) {
      return std::isfinite(size[norm]) ? excess[norm] / (1 + size[norm]) : no_value;
    };
    return {primal, dual, relative(violation, right_side), relative(dual_violation, cost),
            std::fabs(primal - dual) / (1 + std::fabs(primal) + std::fabs(dual))};
  }
};

/// The value V and violation W of a ray.
struct RayTotals {
  /// Never tied to the user's tolerance.
  static constexpr double tolerance = 1e-8;

  double value = 0;
  double magnitudes = 0;  ///< of the terms of `value`
  NormTotals violation;
  double size = 0;  ///< the ray's largest entry

  HALCONE_HOST_DEVICE void add_term(double term) {
    value += term;
    magnitudes += std::fabs(term);
  }
  HALCONE_HOST_DEVICE void merge(const RayTotals& other) {
    value += other.value;
    magnitudes += other.magnitudes;
    size = larger(size, other.size);
    violation.merge(other.violation);
  }

  HALCONE_HOST_DEVICE bool improves() const { return value > tolerance * magnitudes; }

  /// Whether the host should test the ray. Its violation and size are those of the scaled problem, whose
  /// matrix has a norm near 1, so their ratio has no unit.
  HALCONE_HOST_DEVICE bool promising() const {
    return improves() && violation[Norm::infinity] <= size * smaller(1e-7, 1e-5 * value / magnitudes);
  }
};

inline double minimising_sign(const Problem& problem) { return problem.sense == Sense::maximize ? -1 : 1; }

}  // namespace halcone
