#include "solver/verify/evaluate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "solver/core/host_loops.hpp"
#include "solver/core/large_matrices.hpp"
#include "solver/verify/certificate.hpp"
#include "solver/verify/componentwise_rule.hpp"
#include "solver/verify/tolerances.hpp"

namespace halcone {
namespace {

struct NormwiseTotals {
  PointTotals point;
  double largest_violation = 0;
  std::int32_t violated_row = -1;

  void note_violation(double size, std::int32_t row) {
    if (!(size > largest_violation)) return;
    largest_violation = size;
    violated_row = row;
  }
  void merge(const NormwiseTotals& later) {
    point.merge(later.point);
    note_violation(later.largest_violation, later.violated_row);
  }
};

/// Sets the verdict's Figures and its largest violation.
void measure_normwise(const MeasuredPoint& point, Norm norm, Verdict& verdict) {
  const auto add_row = [&](std::int32_t i, NormwiseTotals& sums) {
    sums.point.add_row(point.rows.bounds(i), point.rows.in_cone(i), point.activity[i], point.excess[i],
                       point.y[i]);
    sums.note_violation(std::fabs(point.excess[i]), i);
  };
  const auto add_column = [&](std::int32_t j, NormwiseTotals& sums) {
    const Interval bounds = point.variables.bounds(j);
    sums.point.add_column(bounds, point.variables.in_cone(j), point.x[j], point.cost(j), point.curvature(j),
                          point.reduced_costs[j], point.carried(j, bounds.seen_from(point.x[j])));
  };
  const auto [totals, largest_violation, violated_row] =
      reduce_rows_and_columns<NormwiseTotals>(point.problem, point.view.threads, add_row, add_column);
  verdict.largest_violation = largest_violation;
  verdict.violated_row = violated_row;
  static_cast<Figures&>(verdict) =
      point.view.ranks().merged(totals).figures(point.sign, point.problem.objective_constant, norm);
}

/// Empty if the figures pass.
std::string normwise_failure(const Figures& figures, const Tolerances& tolerances) {
  if (!(figures.primal_residual <= tolerances.feasibility))
    return describe_excess("the primal residual", figures.primal_residual, tolerances.feasibility);
  if (!(figures.dual_residual <= tolerances.feasibility))
    return describe_excess("the dual residual", figures.dual_residual, tolerances.feasibility);
  return figures.gap <= tolerances.gap ? "" : describe_excess("the gap", figures.gap, tolerances.gap);
}

/// Empty if x is inside its bounds and cones, and y has the signs and lies in the cones that the rows allow.
std::string find_stray_entry(const MeasuredPoint& point, std::span<const MatrixFactor> factors) {
  const Problem& problem = point.problem;
  if (const std::int32_t j = first_without_factor(problem.variables, point.x, true, factors); j >= 0)
    return fmt::format("the matrix that starts at variable {} is not the product of its factor",
                       problem.column_name(j));
  factors = factors.subspan(count_sparse_matrices(problem.variables));
  if (const std::int32_t i = first_without_factor(problem.rows, point.y, false, factors); i >= 0)
    return fmt::format("the dual matrix that starts at row {} is not the product of its factor",
                       problem.row_name(i));
  if (const std::int32_t j = point.variables.first_outside(Set::points, point.x); j >= 0)
    return fmt::format("variable {} is outside its bounds or cone", point.problem.column_name(j));
  if (const std::int32_t i = point.rows.first_outside(Set::multipliers, point.y); i >= 0)
    return fmt::format("the dual of row {} has the wrong sign or is outside its cone",
                       point.problem.row_name(i));
  return find_crossed_bounds(point.problem, point.view.threads).value_or("");
}

Evaluation evaluate_measured(MeasuredPoint& point, FloorsCache& floors, const Options& options,
                             const Scrutiny& scrutiny) {
  const ProblemView& view = point.view;
  const Explain explain = scrutiny.explain;
  const Tolerances tolerances = Tolerances::from(options);
  const bool componentwise = tolerances.criterion == Criterion::componentwise;
  Verdict verdict;
  measure_normwise(point, options.norm, verdict);
  std::string failure = find_stray_entry(point, scrutiny.factors);
  if (failure.empty()) failure = normwise_failure(verdict, tolerances);
  verdict.accepted = view.ranks().all(failure.empty());

  if (explain == Explain::always ||
      (verdict.accepted && (componentwise || explain == Explain::if_accepted))) {
    ComponentwiseVerdict finer = judge_componentwise(point, floors, tolerances);
    verdict.componentwise = finer.figures;
    verdict.warning = std::move(finer.warning);
    if (componentwise && verdict.accepted) {
      verdict.accepted = finer.failure.empty();
      failure = std::move(finer.failure);
    } else if (!finer.failure.empty()) {
      verdict.warning =
          "the point passes only the normwise criterion, and may be far from optimal: " + finer.failure;
    }
  }
  verdict.reason = verdict.accepted ? "both residuals and the gap are within the tolerances" : failure;
  if (verdict.accepted && componentwise) verdict.reason += ", also entry by entry";
  if (!verdict.accepted) verdict.warning.clear();
  return {std::move(verdict), times(point.sign, std::move(point.reduced_costs))};
}

}  // namespace

Evaluation evaluate(const ProblemView& view, FloorsCache& floors, const std::vector<double>& primal,
                    const std::vector<double>& dual, const Options& options, const Scrutiny& scrutiny) {
  if (view.is_whole() && has_large_matrices(view.problem)) {
    MeasuredPoint shifted(view, primal, dual, LargeMatrices::shifted);
    Evaluation evaluation = evaluate_measured(shifted, floors, options, scrutiny);
    if (evaluation.verdict.accepted || !scrutiny.projects_if_needed) return evaluation;
  }
  MeasuredPoint projected(view, primal, dual, LargeMatrices::projected);
  return evaluate_measured(projected, floors, options, scrutiny);
}

}  // namespace halcone
