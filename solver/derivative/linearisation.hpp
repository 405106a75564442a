// The optimality conditions of one scenario, linearised at its solution. docs/derivatives.md has the
// mathematics.
//
// With z = (x, −y), a change of the data moves the solution by −R·K⁻¹·Rᵀ times the change in the conditions,
// where
//
//   K = S + Rᵀ(H − S·T⁻²)R.
//
// T is a diagonal of scales, S is 1 on the variables and −1 on the rows, and R is T times a factor of the
// projections' Jacobian. K is symmetric, so forward and reverse mode solve the same equations.
#pragma once

#include "kernels/cones/exponential_jacobian.hpp"
#include "kernels/cones/power_jacobian.hpp"
#include "kernels/cones/second_order_jacobian.hpp"
#include "solver/derivative/scales.hpp"

namespace halcone::implicit {

template <class Team>
struct Linearisation {
  HALCONE_HOST_DEVICE Linearisation(const tables::ScenarioView<Team>& scenario, tables::Room& room)
      : view(scenario),
        point(room.take(view.size)),
        scale(room.take(view.size)),
        diagonal(room.take(view.size)),
        normal(room.take(view.size)),
        bend(room.take(view.size)),
        projection(room.take(view.size)),
        shift(room.take(view.size)),
        expanded(room.take(view.size)) {}

  /// Linearises at the point among the view's data. It overwrites the three vectors.
  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE void linearise(double* product, double* terms, double* margins) {
    view.for_each(view.size, [&](int i) {
      point[i] = (view.is_row(i) ? -view.structure.sign : 1) * view.given_point(i);
    });
    view.multiply(point, product);
    view.multiply(point, terms, Terms::magnitudes);
    const Scales<Team> scales{view, scale, expanded};
    const double unit = scales.choose(point);
    view.fold_lines(
        kernels::Largest{}, [&](int /*i*/, int k) { return std::fabs(view.values[k]); },
        [&](int i, double largest) { expanded[i] = largest; });
    error = view.team.max(0, view.size, [&](int i) {
      if (!view.is_row(i)) product[i] += view.cost(i);
      return view.in_cone(i) ? 0 : settle_box(i, product[i], terms[i], expanded[i], unit, margins[i]);
    });
    error = kernels::Largest{}(larger(0, error), settle_cones(product, unit, terms, margins));

    has_empty_line = scales.refine({projection, normal, diagonal}, shift);
    form_factor();

    constexpr double doubt = 3;
    constexpr double rounding = 1e-13;
    at_kink = -view.team.max(0, view.size, [&](int i) { return -margins[i]; }) <= doubt * error + rounding;
  }

  /// The bound that holds entry i, or its apex: −1 for the lower, 1 for the upper, and 0 for neither.
  HALCONE_HOST_DEVICE double holding_side(int i) const { return view.in_cone(i) ? -1 : normal[i]; }

  /// to = R·from, or the same with Rᵀ. They may be one vector.
  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE void apply_factor(bool transposed, const double* from,
                                                            double* to) const {
    view.team.for_each(0, view.size, [=, cone_of = view.structure.cone_of, d = diagonal, t = scale](int i) {
      if (cone_of[i] < 0) to[i] = t[i] * d[i] * from[i];
    });
    if (view.structure.cone_count() == 0) return view.team.sync();
    view.for_each_cone([&](const auto& part, const tables::PlacedCone& cone) {
      const std::int32_t first = cone.start;
      if (cone.kind == ConeKind::semidefinite) {
        view.spectrum(cone).apply(part, diagonal + first, transposed, scale[first], from + first, to + first);
      } else {
        factor_of(cone).apply(part, transposed, scale + first, from + first, to + first);
      }
    });
  }

  HALCONE_HOST_DEVICE double side_sign(int i) const { return view.is_row(i) ? -1 : 1; }

  /// to = (K − S)·from. The caller adds S·from in a pass of its own.
  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE void apply_coupling(const double* from, double* to) const {
    apply_factor(false, from, expanded);
    view.team.for_each_item(
        view.structure.lines,
        [=, starts = view.structure.starts, indices = view.structure.indices, values = view.values,
         moved = expanded, shifts = shift](const auto& part, int i) {
          const int end = shifts[i] == 0 ? starts[i] : starts[i + 1];
          const double total = part.sum(starts[i], end, [&](int k) { return values[k] * moved[indices[k]]; });
          if (part.leads()) to[i] = total - shifts[i] * moved[i];
        });
    apply_factor(true, to, to);
  }

  /// residual = right − K·solution. Returns its norm.
  HALCONE_HOST_DEVICE double find_residual(const double* right, const double* solution,
                                           double* residual) const {
    apply_coupling(solution, residual);
    return std::sqrt(view.team.sum(0, view.size, [&](int i) {
      return kernels::square(residual[i] = right[i] - residual[i] - side_sign(i) * solution[i]);
    }));
  }

  /// Whether K is singular by its pattern or by a count: a side has more directions without curvature than
  /// the other side has directions at all.
  HALCONE_HOST_DEVICE bool is_plainly_singular() const {
    const tables::Structure& structure = view.structure;
    const auto is_flat = [&](int i) {
      const std::int32_t first = structure.starts[i];
      const bool quadratic =
          !view.is_row(i) && first < structure.starts[i + 1] && !view.is_row(structure.indices[first]);
      return diagonal[i] == 1 && !view.in_cone(i) && !quadratic;
    };
    const auto surplus = [&](bool of_rows) {
      return view.team.sum(
          0, view.size, [&](int i) { return view.is_row(i) == of_rows ? is_flat(i) : -(diagonal[i] > 0); });
    };
    return has_empty_line || surplus(false) > 0 || surplus(true) > 0;
  }

  HALCONE_HOST_DEVICE kernels::JacobianFactor factor_of(const tables::PlacedCone& cone) const {
    return {diagonal + cone.start, normal + cone.start, bend + cone.start, cone.size};
  }

  const tables::ScenarioView<Team>& view;
  double* point;  ///< z
  double* scale;

  /// As in a kernels::JacobianFactor. Outside the cones `diagonal` is 0 or 1, and `normal` is the holding
  /// side.
  double *diagonal, *normal, *bend;
  double* projection;  ///< in the cones, and scaled
  double* shift;       ///< S·T⁻², or 0 for an entry that cannot move
  double* expanded;    ///< room for a product with R

  double error = 0;      ///< how far the point is from meeting the conditions, relative to its size
  bool at_kink = false;  ///< The error could hide a change in which bounds and cones hold the point.
  bool has_empty_line = false;

 private:
  /// Applies the final scales to what the boxes and cones have left, with the curvatures in `diagonal`.
  HALCONE_HOST_DEVICE void form_factor() const {
    view.for_each(view.size, [&](int i) {
      // A semidefinite block's diagonal is for its eigenvectors, which mix all of its entries.
      const bool in_block = view.in_semidefinite_block(i);
      shift[i] = diagonal[i] == infinity && !in_block ? 0 : side_sign(i) / (scale[i] * scale[i]);
      diagonal[i] *= scale[i] * scale[i];
      if (in_block || !view.in_cone(i)) {
        diagonal[i] = 1 / std::sqrt(1 + diagonal[i]);
      } else {
        normal[i] *= scale[i];
        projection[i] /= scale[i];
      }
    });
    view.for_each_cone([&](const auto& part, const tables::PlacedCone& cone) {
      if (cone.kind != ConeKind::semidefinite) factor_of(cone).form(part, projection + cone.start);
    });
  }

  /// Decides whether a bound holds an entry: it does if the entry's multiplier is larger than its distance
  /// from that bound, each relative to the size that it could have. Returns the entry's error.
  HALCONE_HOST_DEVICE double settle_box(int i, double product, double terms, double largest_entry,
                                        double unit, double& margin) const {
    const bool of_row = view.is_row(i);
    const double value = of_row ? product : point[i];
    const double own_unit = unit * scale[i] + std::fabs(point[i]);
    const double product_unit = unit / scale[i] + terms + (of_row ? 0 : std::fabs(view.cost(i)));
    const double multiplier = of_row ? -point[i] / own_unit : product / product_unit;
    const double value_unit = of_row ? product_unit : own_unit;
    Interval bounds = view.bounds(i);
    // A solve reads a row of nothing but rounding noise as 0 = 0, and leaves its multiplier at 0.
    constexpr double noise = 1e-10;
    if (of_row && point[i] == 0 && larger(largest_entry, bounds.largest_finite_magnitude()) <= noise)
      bounds = {-infinity, infinity};
    const Interval room{(bounds.lower - value) / value_unit, (bounds.upper - value) / value_unit};
    const bool fixed = bounds.lower == bounds.upper;
    normal[i] = fixed                       ? (multiplier < 0 ? 1 : -1)
                : -multiplier <= room.lower ? -1
                : -multiplier >= room.upper ? 1
                                            : 0;
    diagonal[i] = (normal[i] != 0) == of_row ? 0 : infinity;
    margin =
        fixed ? infinity : smaller(std::fabs(room.lower + multiplier), std::fabs(room.upper + multiplier));
    return std::fabs(room.clamp(-multiplier));
  }

  /// Finds how each cone meets the point less a step along its multiplier, and leaves that without scales.
  /// Returns the largest error.
  HALCONE_HOST_DEVICE double settle_cones(const double* product, double unit, double* stepped,
                                          double* margins) const {
    const auto scaled_point = [&](int i) {
      return (view.is_row(i) ? -point[i] : point[i] - view.bounds(i).lower) / scale[i];
    };
    view.for_each(view.size, [&](int i) {
      const double multiplier = product[i] - (view.is_row(i) ? view.bounds(i).lower : 0);
      projection[i] = stepped[i] = view.in_cone(i) ? scaled_point(i) - scale[i] * multiplier : 0;
      expanded[i] = 0;
    });
    view.project(projection, false);
    view.for_each_cone([&](const auto& part, const tables::PlacedCone& cone) {
      const std::int32_t first = cone.start;
      const int end = first + cone.size;
      const double size = unit + kernels::euclidean_norm(part, stepped, first, end);
      part.for_each(first, end,
                    [&](int i) { expanded[i] = std::fabs(projection[i] - scaled_point(i)) / size; });
      kernels::Contact contact{stepped + first, projection + first,
                               normal + first,  diagonal + first,
                               cone.size,       view.structure.exponents + cone.first_exponent + 1,
                               cone.heads};
      double margin = 0;
      const auto measure = [&](auto shape) { margin = contact.measure(part, shape); };
      if (cone.kind == ConeKind::semidefinite) margin = view.spectrum(cone).measure(part, diagonal + first);
      if (tables::is_second_order(cone.kind)) measure(tables::second_order_shape(cone.kind));
      kernels::with_root_search_shape(cone.kind, measure);
      part.sync();
      part.for_each(first, end, [&](int i) {
        margins[i] = margin / size;
        normal[i] = cone.kind == ConeKind::semidefinite ? 0 : normal[i] / scale[i];
        projection[i] *= scale[i];
        diagonal[i] /= scale[i] * scale[i];
      });
    });
    return view.team.max(0, view.size, [&](int i) { return expanded[i]; });
  }
};

}  // namespace halcone::implicit
