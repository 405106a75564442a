#pragma once

#include <cmath>

#include <halcone/options.hpp>

#include "solver/core/residuals.hpp"

namespace halcone {

/// As it appears in flags, in JSON and in solution files.
constexpr const char* criterion_name(Criterion criterion) {
  return criterion == Criterion::normwise ? "normwise" : "componentwise";
}

/// As it appears in flags and in JSON.
constexpr const char* method_name(Method method) {
  if (method == Method::low_rank) return "low-rank";
  return method == Method::automatic ? "auto" : method == Method::pdhg ? "pdhg" : "interior-point";
}

struct Tolerances {
  double feasibility;
  double gap;
  Criterion criterion = Criterion::componentwise;

  friend bool operator==(const Tolerances&, const Tolerances&) = default;

  static Tolerances from(const Options& options) {
    return {options.feasibility_tolerance.value_or(options.tolerance),
            options.gap_tolerance.value_or(options.tolerance),
            options.criterion.value_or(Criterion::componentwise)};
  }

  /// The largest ratio of a figure to its tolerance, so at most 1 passes. A NaN gives infinity.
  template <class AnyFigures>
  HALCONE_HOST_DEVICE double excess(const AnyFigures& figures) const {
    if (std::isnan(figures.primal_residual + figures.dual_residual + figures.gap)) return infinity;
    return larger(larger(figures.primal_residual, figures.dual_residual) / feasibility, figures.gap / gap);
  }

  /// The same over all the figures that the criterion reads and the solution has.
  double excess_of(const Solution& point) const {
    const bool measured = criterion == Criterion::componentwise && !std::isnan(point.componentwise.gap);
    return larger(excess(point), measured ? excess(point.componentwise) : 0);
  }
};

}  // namespace halcone
