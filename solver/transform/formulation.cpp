#include "solver/transform/formulation.hpp"

#include <fmt/format.h>

#include <utility>

#include "kernels/long_work.hpp"
#include "solver/core/host_algebra.hpp"
#include "solver/verify/evaluate.hpp"

namespace halcone {

std::vector<const Transform*> Formulation::transforms() const {
  std::vector<const Transform*> stack{rescaled.get(), presolved.get()};
  std::erase(stack, nullptr);
  return stack;
}

Point Formulation::to_original(Point point) const { return tidy(undo_transforms(std::move(point))); }

Point Formulation::undo_transforms(Point point) const {
  point.dual = times(minimising_sign(original), std::move(point.dual));
  for (const Transform* transform : transforms()) point = transform->undo(point);
  return point;
}

Point Formulation::to_working(Point point) const {
  if (presolved) point = presolved->apply(point);
  if (rescaled) point = rescaled->apply(point);
  point.dual = times(minimising_sign(original), std::move(point.dual));
  return point;
}

Point Formulation::tidy(Point point) const {
  const double sign = minimising_sign(original);
  return {
      DomainView(original.variables, threads).project(Set::points, std::move(point.primal)),
      times(sign,
            DomainView(original.rows, threads).project(Set::multipliers, times(sign, std::move(point.dual)))),
      std::move(point.factors)};
}

Solution Formulation::judge(Point point, const Options& options, Status otherwise) const {
  // A point that fails needs the floors, and a normwise solve should not pay much for them.
  constexpr std::int64_t most_nonzeros_to_explain_normwise = 50'000;
  const ProblemView view = original_view();
  const bool explains =
      options.criterion == Criterion::normwise
          ? !in_batch && ranks().sum(view.block().nonzeros()) <= most_nonzeros_to_explain_normwise
          : otherwise == Status::stalled || !floors_are_costly(view);
  // If the device measures large matrices by their projections, a point that it has passed deserves the same.
  const Scrutiny scrutiny{explains ? Explain::always : Explain::never, point.factors,
                          otherwise == Status::numerical_error && has_large_matrices(working())};
  auto [verdict, reduced_costs] =
      evaluate(view, original_floors, point.primal, point.dual, options, scrutiny);
  Solution solution{verdict, verdict.accepted ? Status::optimal : otherwise, std::move(point.primal),
                    std::move(point.dual), std::move(reduced_costs)};
  solution.factors = std::move(point.factors);
  solution.componentwise = verdict.componentwise;
  if (view.is_whole()) {
    solution.largest_violation = verdict.largest_violation;
    solution.violated_row = verdict.violated_row;
  }
  if (!verdict.warning.empty()) solution.warnings.push_back(std::move(verdict.warning));
  return solution;
}

bool Formulation::may_judge_within(double seconds) const {
  constexpr double seconds_per_entry = 1.5e-7;  // of the passes over a matrix, which do not poll
  const double entries = static_cast<double>(original.variables.size()) + original.rows.size();
  return !is_slow_to_judge() || seconds_per_entry * entries < seconds;
}

Solution Formulation::judge_in_haste(Point point, const Options& options, Status otherwise,
                                     double seconds) const {
  if (!is_slow_to_judge()) return judge(tidy(std::move(point)), options, otherwise);
  try {
    if (may_judge_within(seconds)) return judge(tidy(point), options, otherwise);
  } catch (const kernels::WorkAbandoned&) {
  }
  const ProblemView view = original_view();
  std::vector<double> reduced_costs = view.multiply(Operand::transposed_constraints, point.dual);
  const std::vector<double> curvature =
      view.has_quadratic() ? view.multiply(Operand::quadratic, point.primal) : std::vector<double>();
  Figures figures{.primal_objective = original.objective_constant};
  for (std::size_t j = 0; j < reduced_costs.size(); ++j) {
    const double curved = curvature.empty() ? 0 : curvature[j];
    figures.primal_objective += (original.objective[j] + 0.5 * curved) * point.primal[j];
    reduced_costs[j] = original.objective[j] + curved - reduced_costs[j];
  }
  Solution solution{figures, otherwise, std::move(point.primal), std::move(point.dual),
                    std::move(reduced_costs)};
  solution.factors = std::move(point.factors);
  solution.warnings.emplace_back(
      "there was no time to measure the last point, whose matrices may lie outside their cones");
  return solution;
}

std::string Formulation::describe_presolve() const {
  const char* more = presolve_is_deferred ? ", unless the solve is long" : "";
  if (!presolved) return fmt::format("Presolve: the problem is left as it is{}", more);
  const Problem& smaller = reduced();
  if (presolved->splits_matrices()) {
    int blocks = 0, largest = 0;
    for (const Domain* domain : {&smaller.variables, &smaller.rows}) {
      for (const Cone& cone : domain->cones) {
        blocks += cone.kind == ConeKind::semidefinite;
        largest = std::max(largest, matrix_order(*domain, cone));
      }
    }
    return fmt::format(
        "Presolve: chordal decomposition leaves {} matrices of order up to {}, in {} rows and {} columns",
        blocks, largest, smaller.rows.size(), smaller.variables.size());
  }
  return fmt::format("Presolve: {} of {} rows, {} of {} columns and {} of {} nonzeros remain{}",
                     smaller.rows.size(), original.rows.size(), smaller.variables.size(),
                     original.variables.size(), smaller.constraints.nonzeros(),
                     original.constraints.nonzeros(), more);
}

}  // namespace halcone
