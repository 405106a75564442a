// The scales under which a scenario's optimality conditions are linearised. They make the equations well
// conditioned in any units, and say how a distance from a bound compares with a multiplier. A cone's entries
// share one scale.
#pragma once

#include "solver/tables/scenario_view.hpp"

namespace halcone::implicit {

template <class Team>
struct Scales {
  /// Equilibrates A, and then trades one side's scales against the other's until typical entries of x and y
  /// are of one size, which it returns.
  HALCONE_HOST_DEVICE double choose(const double* point) const {
    view.for_each(view.size, [&](int i) { scale[i] = 1; });
    for (int pass = 0; pass < constraint_passes; ++pass) equalise(nullptr, false);

    // A bound far beyond the point stands for infinity, and says nothing of its size.
    constexpr double reach = 100;
    const double of_point = root_mean_square([&](int j) { return point[j] / scale[j]; });
    view.for_each(view.size, [&](int i) {
      const double bound =
          view.bounds(i).least_stated_magnitude() * (view.is_row(i) ? scale[i] : 1 / scale[i]);
      norms[i] = bound <= reach * of_point ? bound : 0;
    });
    double primal = median_of_norms();
    if (primal == 0) primal = of_point;
    view.for_each(view.size,
                  [&](int i) { norms[i] = view.is_row(i) ? 0 : std::fabs(view.cost(i)) * scale[i]; });
    double dual = median_of_norms();
    if (view.structure.quadratic_entries > 0) {
      // A quadratic's slope is its curvature times a distance, so either size gives the other. Costs that are
      // far below that slope are not what moves the solution.
      constexpr double least_share = 1e-3;
      view.fold_lines(
          kernels::Sum{}, [&](int i, int k) { return view.structure.indices[k] == i ? view.values[k] : 0; },
          [&](int i, double curvature) { norms[i] = curvature * scale[i] * scale[i]; });
      const double curvature = median_of_norms();
      dual = dual == 0 ? curvature * primal : larger(dual, least_share * curvature * primal);
      if (primal == 0) primal = dual / curvature;
    }
    if (!is_normal(primal)) primal = is_normal(dual) ? dual : 1;
    if (!is_normal(dual)) dual = primal;

    const double shift = std::sqrt(primal) / std::sqrt(dual);
    view.for_each(view.size, [&](int i) { scale[i] *= view.is_row(i) ? 1 / shift : shift; });
    if (view.structure.quadratic_entries > 0) equalise(nullptr, true);
    return std::sqrt(primal) * std::sqrt(dual);
  }

  /// Equilibrates the part of H that the solution leaves in play: the entries at which `in_play` is not 0.
  /// Returns whether one of them, outside the cones, meets no other.
  HALCONE_HOST_DEVICE bool refine(const double* in_play) const {
    for (int pass = 0; pass < passes_in_play; ++pass) equalise(in_play, true);
    return view.team.max(0, view.size,
                         [&](int i) { return in_play[i] != 0 && !view.in_cone(i) && norms[i] == 0; }) > 0;
  }

  const tables::ScenarioView<Team>& view;
  double* scale;
  double* norms;

  static constexpr int constraint_passes = 6;
  static constexpr int passes_in_play = 3;

  /// One pass of Ruiz's method, in the 2-norm. A line with no entries keeps its scale.
  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE void equalise(const double* in_play, bool with_quadratic) const {
    view.fold_lines(
        kernels::Sum{},
        [=, indices = view.structure.indices, values = view.values, t = scale, variables = view.variables](
            int i, int k) {
          const std::int32_t other = indices[k];
          const bool counts =
              (!in_play || in_play[other] != 0) && (with_quadratic || (i < variables) != (other < variables));
          return counts ? kernels::square(t[i] * values[k] * t[other]) : 0;
        },
        [&](int i, double squares) { norms[i] = in_play && in_play[i] == 0 ? 0 : squares; });
    view.pool(norms);
    view.for_each(view.size, [&](int i) {
      if (is_normal(norms[i])) scale[i] /= std::sqrt(std::sqrt(norms[i]));
    });
  }

  template <class Value>
  HALCONE_HOST_DEVICE double root_mean_square(const Value& of_variable) const {
    return std::sqrt(view.team.sum(0, view.variables, [&](int j) {
      return kernels::square(of_variable(j));
    }) / larger(1, view.variables));
  }

  /// Roughly the median of the positive `norms`, so that a few penalty costs or rounding errors do not count.
  /// It is 0 if there are none. This overwrites them.
  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE double median_of_norms() const {
    constexpr int rounds = 4;
    view.for_each(view.size, [&](int i) { norms[i] = is_normal(norms[i]) ? std::log(norms[i]) : no_value; });
    double centre = 0;
    for (int round = 0; round < rounds; ++round) {
      const auto weight = [&](int i) {
        return round == 0 ? 1 : 1 / (1 + kernels::square(norms[i] - centre));
      };
      const double total =
          view.team.sum(0, view.size, [&](int i) { return std::isnan(norms[i]) ? 0 : weight(i); });
      if (total == 0) return 0;
      centre = view.team.sum(0, view.size, [&](int i) {
        return std::isnan(norms[i]) ? 0 : weight(i) * norms[i];
      }) / total;
    }
    return std::exp(centre);
  }
};

}  // namespace halcone::implicit
