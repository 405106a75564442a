// Verifies a point against its scenario's own data, on the device and in double precision. It applies the
// host's rule (verify/evaluate.cpp) with the same sums, and shares no state with the iteration.
//
// The team must have `members()`, and each member must keep its own copy of the local variables.
#pragma once

#include "solver/core/componentwise.hpp"
#include "solver/tensors/backward_error.hpp"
#include "solver/tensors/floors.hpp"
#include "solver/tensors/task.hpp"

namespace halcone::tensors {

template <class Team>
class Judge {
 public:
  HALCONE_HOST_DEVICE Judge(const tables::ScenarioView<Team>& scenario, tables::Room& room)
      : point(room.take(scenario.size)),
        floors(scenario, room),
        view_(scenario),
        errors_(scenario, room),
        of_primal_(room.take(view_.size)),
        values_(room.take(view_.size)),
        nearest_(room.take(view_.size)),
        excess_(room.take(view_.size)),
        terms_(room.take(view_.size)) {}

  /// Moves `offered`, which has a minimisation's duals, into its bounds and cones, and judges that `point`.
  HALCONE_HOST_DEVICE batch::Judgement judge(const double* offered, const Tolerances& tolerances, Norm norm) {
    batch::Judgement judgement;
    if (!tidy(offered)) return judgement;
    multiply_and_project();
    judgement.figures = measure_normwise(norm);
    judgement.accepted = tolerances.excess(judgement.figures) <= 1;
    if (!judgement.accepted || tolerances.criterion != Criterion::componentwise) return judgement;

    ComponentwiseTotals totals = find_terms();
    judgement.componentwise = measure_componentwise(totals, 0);
    if (tolerances.excess(judgement.componentwise) <= 1) return judgement;

    // The fit behind the floors stops early, so rounding can move them. With half of each, a point that
    // passes here also passes on the host.
    constexpr double margin = 0.5;
    floors.find();
    view_.for_each(view_.size, [&](int i) { terms_[i] += margin * floors.of_entries[i]; });
    judgement.componentwise = measure_componentwise(totals, margin * floors.of_objective);
    judgement.accepted = tolerances.excess(judgement.componentwise) <= 1;
    return judgement;
  }

  double* point;
  TeamFloors<Team> floors;

 private:
  /// Returns whether the point is finite.
  HALCONE_HOST_DEVICE bool tidy(const double* offered) const {
    const auto apex = [&](int i) { return view_.in_cone(i) && !view_.is_row(i) ? view_.bounds(i).lower : 0; };
    view_.for_each(view_.size, [&](int i) {
      const Interval allowed = view_.is_row(i) ? view_.bounds(i).multipliers() : view_.bounds(i);
      point[i] = view_.in_cone(i) ? offered[i] - apex(i) : allowed.clamp(offered[i]);
    });
    view_.project(point, false);
    return view_.team.max(0, view_.size, [&](int i) { return std::fabs(point[i] += apex(i)); }) < infinity;
  }

  HALCONE_HOST_DEVICE void multiply_and_project() const {
    view_.for_each(view_.size, [&](int i) {
      nearest_[i] = view_.is_row(i) ? 0 : point[i];
      excess_[i] = view_.is_row(i) ? point[i] : 0;
    });
    view_.multiply(nearest_, of_primal_);
    view_.multiply(excess_, values_);
    view_.for_each(view_.size, [&](int i) {
      const double apex = view_.in_cone(i) ? view_.bounds(i).lower : 0;
      nearest_[i] = values_[i] =
          view_.is_row(i) ? of_primal_[i] - apex : view_.cost(i) + of_primal_[i] - values_[i];
    });
    view_.project(nearest_, true);
    view_.for_each(view_.size, [&](int i) {
      if (!view_.in_cone(i)) {
        const Interval bounds = view_.bounds(i);
        nearest_[i] =
            (view_.is_row(i) ? bounds : bounds_near(bounds, point[i]).multipliers()).clamp(values_[i]);
      }
      excess_[i] = values_[i] - nearest_[i];
    });
  }

  /// Each takes one value from every member.
  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE double sum_of(double mine) const {
    return view_.team.sum(0, view_.team.members(), [=](int) { return mine; });
  }
  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE NormTotals norms_of(NormTotals mine) const {
    return {sum_of(mine.squares), view_.team.max(0, view_.team.members(), [=](int) { return mine.largest; })};
  }

  HALCONE_HOST_DEVICE Figures measure_normwise(Norm norm) const {
    PointTotals mine;
    view_.for_each(view_.size, [&](int i) {
      const Interval bounds = view_.bounds(i);
      if (view_.is_row(i)) return mine.add_row(bounds, view_.in_cone(i), of_primal_[i], excess_[i], point[i]);
      const double carried =
          view_.in_cone(i) ? nearest_[i] : bounds.seen_from(point[i]).multipliers().clamp(values_[i]);
      mine.add_column(bounds, view_.in_cone(i), point[i], view_.cost(i), of_primal_[i], values_[i], carried);
    });
    const PointTotals totals{sum_of(mine.linear),       sum_of(mine.quadratic),
                             sum_of(mine.support),      norms_of(mine.violation),
                             norms_of(mine.right_side), norms_of(mine.dual_violation),
                             norms_of(mine.cost)};
    return totals.figures(view_.structure.sign, view_.structure.constant, norm);
  }

  HALCONE_HOST_DEVICE ComponentwiseTotals find_terms() const {
    view_.multiply(point, terms_, Terms::magnitudes);
    ComponentwiseTotals mine;
    view_.for_each(view_.size, [&](int i) {
      const Interval bounds = view_.bounds(i);
      if (view_.is_row(i)) {
        mine.add_row(bounds, view_.in_cone(i), of_primal_[i], excess_[i], point[i]);
      } else {
        mine.add_column(bounds, view_.in_cone(i), point[i], view_.cost(i), of_primal_[i], values_[i],
                        nearest_[i]);
        terms_[i] += std::fabs(view_.cost(i));
      }
      mine.all_terms += std::fabs(point[i]) * terms_[i];
      if (view_.is_row(i)) terms_[i] += violated_bound(bounds, view_.in_cone(i), excess_[i]);
    });
    return {sum_of(mine.objective),       sum_of(mine.gap),      sum_of(mine.worth), sum_of(mine.cone_worth),
            sum_of(mine.objective_terms), sum_of(mine.all_terms)};
  }

  HALCONE_HOST_DEVICE ComponentwiseFigures measure_componentwise(ComponentwiseTotals totals,
                                                                 double floor) const {
    errors_.measure(values_, excess_, terms_);
    totals.primal = errors_.worst(view_.variables, view_.size);
    totals.dual = errors_.worst(0, view_.variables);
    return totals.figures(0, view_.structure.sign * view_.structure.constant, floor);
  }

  const tables::ScenarioView<Team>& view_;
  TeamBackwardErrors<Team> errors_;
  double* of_primal_;  ///< Qx, and then Ax
  double* values_;     ///< the reduced costs, and then Ax less its apexes
  double *nearest_, *excess_, *terms_;
};

}  // namespace halcone::tensors
