// The scales under which a scenario's optimality conditions are linearised. They make the equations well
// conditioned in any units, and say how a distance from a bound compares with a multiplier.
#pragma once

#include "solver/tables/scenario_view.hpp"

namespace halcone::implicit {

/// The vectors of a kernels::Contact for all the entries, without scales. Outside the cones only the
/// curvatures count, which are infinite for an entry that cannot move.
struct Contacts {
  const double *projections, *normals, *curvatures;
};

template <class Team>
struct Scales {
  /// Equilibrates A, and then trades one side's scales against the other's until typical entries of x and y
  /// are of one size, which it returns. A cone's entries share one scale, so that it keeps its shape.
  HALCONE_HOST_DEVICE double choose(const double* point) const {
    view.for_each(view.size, [&](int i) { scale[i] = 1; });
    for (int pass = 0; pass < constraint_passes; ++pass) equalise(false);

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
    if (view.structure.quadratic_entries > 0) equalise(true);
    return std::sqrt(primal) * std::sqrt(dual);
  }

  /// Equilibrates the equations themselves: the part of H between entries that can move, with the curvatures
  /// on its diagonal and a row for each cone's normal. Only a semidefinite block's entries still share a
  /// scale. Returns whether an entry outside the cones can move but meets no other.
  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE bool refine(const Contacts& contacts, double* weights) const {
    view.for_each(view.size, [&](int i) {
      weights[i] = contacts.curvatures[i] < infinity || view.in_semidefinite_block(i) ? scale[i] : 0;
    });
    // A pass moves a group of entries by only a small factor against the rest. So the passes grow in number
    // with the logarithm of the imbalance that the first one finds.
    constexpr double close_enough = 1.5;
    constexpr double fewest_passes = 3;
    constexpr double most_passes = 48;
    double passes = fewest_passes;
    for (int pass = 0; pass < passes; ++pass) {
      measure(weights, true);
      view.for_each_cone(
          [&](const auto& part, const tables::PlacedCone& cone) { add_cone(part, cone, contacts); });
      const double imbalance = view.team.max(0, view.size, [&](int i) {
        if (!is_normal(norms[i])) return 1.0;
        weights[i] = scale[i] /= std::sqrt(std::sqrt(norms[i]));
        return larger(norms[i], 1 / norms[i]);
      });
      if (imbalance <= close_enough) break;
      if (pass == 0) passes = smaller(fewest_passes + std::log(imbalance), most_passes);
    }
    return view.team.max(0, view.size,
                         [&](int i) { return weights[i] != 0 && !view.in_cone(i) && norms[i] == 0; }) > 0;
  }

  const tables::ScenarioView<Team>& view;
  double* scale;
  double* norms;

  static constexpr int constraint_passes = 6;

  /// Sets `norms` to the squares of the lines' 2-norms, with these weights on both sides.
  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE void measure(const double* weights, bool with_quadratic) const {
    view.fold_lines(
        kernels::Sum{},
        [=, indices = view.structure.indices, values = view.values, variables = view.variables](int i,
                                                                                                int k) {
          const std::int32_t other = indices[k];
          const bool counts = with_quadratic || (i < variables) != (other < variables);
          return counts ? kernels::square(weights[i] * values[k] * weights[other]) : 0;
        },
        [&](int i, double squares) { norms[i] = squares; });
  }

  /// Adds a cone's normal and curvatures to its entries' `norms`. It has no curvature along its ray, so
  /// curvatures count only as far as they exceed those of the entries that make up the ray.
  template <class Part>
  HALCONE_HOST_DEVICE void add_cone(const Part& part, const tables::PlacedCone& cone,
                                    const Contacts& contacts) const {
    const int end = cone.start + cone.size;
    if (cone.kind == ConeKind::semidefinite) {
      const double largest = part.max(cone.start, end, [&](int i) { return norms[i]; });
      return part.for_each(cone.start, end, [&](int i) { norms[i] = largest; });
    }
    const auto normal = [&](int i) { return kernels::square(contacts.normals[i] * scale[i]); };
    const auto ray = [&](int i) { return kernels::square(contacts.projections[i] / scale[i]); };
    const auto curvature = [&](int i) { return contacts.curvatures[i] * scale[i] * scale[i]; };
    const double of_normal = part.sum(cone.start, end, normal);
    if (!(of_normal > 0)) return;
    const double along_ray = part.sum(cone.start, end, [&](int i) { return curvature(i) * ray(i); }) /
                             part.sum(cone.start, end, ray);
    part.for_each(cone.start, end, [&](int i) {
      norms[i] += normal(i) / of_normal + kernels::square(curvature(i) / larger(along_ray, 1));
    });
  }

  /// One pass of Ruiz's method. A line with no entries keeps its scale.
  HALCONE_HOST_DEVICE void equalise(bool with_quadratic) const {
    measure(scale, with_quadratic);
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
