// One scenario's data, with the products and projections that a divisible team makes from them. Every member
// of the team calls each function, and the team is in sync when it returns.
#pragma once

#include "kernels/cones/list.hpp"
#include "kernels/cones/semidefinite_jacobian.hpp"
#include "kernels/segments/operations.hpp"
#include "solver/core/host_algebra.hpp"
#include "solver/tables/structure.hpp"

namespace halcone::tables {

/// Hands out consecutive parts of a team's memory. With no memory, it only counts.
struct Room {
  double* memory = nullptr;
  std::int64_t used = 0;

  HALCONE_HOST_DEVICE double* take(std::int64_t count) {
    constexpr std::int64_t line = 16;
    double* first = memory ? memory + used : nullptr;
    used += (count + line - 1) / line * line;
    return first;
  }
};

HALCONE_HOST_DEVICE inline bool is_second_order(ConeKind kind) {
  return kind == ConeKind::second_order || kind == ConeKind::rotated_second_order;
}

HALCONE_HOST_DEVICE inline kernels::EitherSecondOrderCone second_order_shape(ConeKind kind) {
  return {kind == ConeKind::second_order ? kernels::SecondOrderCone::heads
                                         : kernels::RotatedSecondOrderCone::heads};
}

template <class Team>
struct ScenarioView {
  HALCONE_HOST_DEVICE ScenarioView(const Team& members, const Structure& shared, const Tables& tables,
                                   std::int64_t scenario, Room& room)
      : team(members), structure(shared), variables(shared.variables), size(shared.size) {
    for (std::size_t k = 0; k < batch::field_count; ++k)
      data.values[k] = tables.values[k].data ? tables.values[k][scenario] : shared.shared.values[k];
    if (tables[Field::constraints].data || tables[Field::quadratic].data)
      own_values = room.take(shared.entries());
    values = own_values ? own_values : shared.values;
    spectra = room.take(shared.spectrum_room);
  }

  /// Must come before any product.
  HALCONE_HOST_DEVICE void gather_values() const {
    if (!own_values) return;
    for_each(structure.entries(), [&](int k) {
      const std::int32_t source = structure.sources[k];
      const std::int32_t in_quadratic = source - structure.constraint_entries;
      own_values[k] = in_quadratic < 0 ? data[Field::constraints][source]
                                       : structure.sign * data[Field::quadratic][in_quadratic];
    });
  }

  HALCONE_HOST_DEVICE bool is_row(int i) const { return i >= variables; }
  HALCONE_HOST_DEVICE bool in_cone(int i) const { return structure.cone_of[i] >= 0; }
  HALCONE_HOST_DEVICE bool in_semidefinite_block(int i) const {
    return in_cone(i) && structure.cones[structure.cone_of[i]].kind == ConeKind::semidefinite;
  }
  HALCONE_HOST_DEVICE double cost(int j) const { return structure.sign * data[Field::objective][j]; }

  HALCONE_HOST_DEVICE Interval bounds(int i) const {
    const double lower = is_row(i) ? data[Field::row_lower][i - variables] : data[Field::variable_lower][i];
    const double upper = is_row(i) ? data[Field::row_upper][i - variables] : data[Field::variable_upper][i];
    const auto is_huge = [&](double bound) { return std::fabs(bound) >= structure.infinite_from; };
    return {is_huge(lower) && !in_cone(i) ? lower * infinity : lower,
            is_huge(upper) ? upper * infinity : upper};
  }

  /// Entry i of the point among the data, with the user's signs; 0 if there is none.
  HALCONE_HOST_DEVICE double given_point(int i) const {
    const double* side = data[is_row(i) ? Field::dual : Field::primal];
    return side ? side[is_row(i) ? i - variables : i] : 0;
  }

  template <class F>
  HALCONE_HOST_DEVICE void for_each(int count, const F& f) const {
    team.for_each(0, count, f);
    team.sync();
  }

  /// Calls `store(i, total)` for each line i of H, with the `term(i, k)` of its entries k put together. A
  /// total is never below 0 under kernels::Largest.
  template <class Combine, class Term, class Store>
  HALCONE_HOST_DEVICE void fold_lines(Combine combine, const Term& term, const Store& store) const {
    const std::int32_t* starts = structure.starts;
    team.for_each_item(structure.lines, [&](const auto& part, int i) {
      const double total = part.reduce(
          starts[i], starts[i + 1], [&](int k) { return term(i, k); }, combine);
      if (part.leads()) store(i, combine(0.0, total));
    });
  }

  /// to = H·from, or the sums of its terms' magnitudes.
  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE void multiply(const double* from, double* to,
                                                        Terms terms = Terms::signed_values) const {
    fold_lines(
        kernels::Sum{},
        [=, indices = structure.indices, entries = values](int /*i*/, int k) {
          const double term = entries[k] * from[indices[k]];
          return terms == Terms::magnitudes ? std::fabs(term) : term;
        },
        [=](int i, double total) { to[i] = total; });
  }

  /// Calls `work(part, cone)`.
  template <class Work>
  HALCONE_HOST_DEVICE void for_each_cone(const Work& work) const {
    if (structure.cone_count() == 0) return;
    team.for_each_item(structure.cones_by_size,
                       [&](const auto& part, int k) { work(part, structure.cones[k]); });
  }

  /// Gives each entry of a cone the largest of that cone's values.
  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE void pool(double* vector) const {
    for_each_cone([&](const auto& part, const PlacedCone& cone) {
      const double largest = part.max(cone.start, cone.start + cone.size, [&](int i) { return vector[i]; });
      part.for_each(cone.start, cone.start + cone.size, [&](int i) { vector[i] = largest; });
    });
  }

  HALCONE_HOST_DEVICE kernels::SemidefiniteSpectrum spectrum(const PlacedCone& cone) const {
    return {cone.heads, spectra + cone.room};
  }

  /// Projects onto the cones in which x and y lie, or onto their duals, with every apex at the origin.
  /// Entries outside the cones stay as they are.
  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE void project(double* vector, bool onto_duals) const {
    for_each_cone([&](const auto& part, const PlacedCone& cone) {
      const ConeKind kind = onto_duals ? cone.dual_kind : cone.kind;
      double* entries = vector + cone.start;
      if (kind == ConeKind::semidefinite) {
        spectrum(cone).project(part, entries);
      } else if (is_second_order(kind)) {
        kernels::project_radially(part, kernels::ConeView{entries, cone.size}, second_order_shape(kind));
      } else if (part.leads()) {
        const double* own = structure.exponents + cone.first_exponent;
        kernels::LongPoint point{entries, cone.size, own + 1, cone.heads, own[0]};
        kernels::FullSearch search;
        kernels::with_root_search_shape(kind, [&](auto shape) { shape.project(point, search); });
      }
    });
  }

  Team team;
  const Structure& structure;
  std::int32_t variables, size;
  ByField<const double*> data;
  const double* values;  ///< of H
  double* own_values = nullptr;
  double* spectra;
};

}  // namespace halcone::tables
