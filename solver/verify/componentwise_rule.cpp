#include "solver/verify/componentwise_rule.hpp"

#include <fmt/format.h>

#include <utility>

#include "solver/core/host_loops.hpp"
#include "solver/core/noise.hpp"
#include "solver/verify/backward_error.hpp"

namespace halcone {
namespace {

/// Forgives the violation of each row that is all noise. Returns the warning for that, or nothing.
std::string forgive_faint_rows(MeasuredPoint& point) {
  const Noise noise = Noise::find(point.view);
  const std::optional<Domain> meant = noise.meant(point.problem.rows);
  std::int64_t count = 0;
  std::string example;
  for (const auto [i, limit] : noise.faint_rows) {
    if (!meant || point.excess[i] == 0) continue;
    const double left =
        point.activity[i] - Interval{meant->lower[i], meant->upper[i]}.clamp(point.activity[i]);
    if (std::exchange(point.excess[i], left) != left && count++ == 0)
      example = ", such as " + point.problem.row_name(i);
  }
  count = point.view.ranks().sum(count);
  if (count == 0) return "";
  return fmt::format(
      "rows that hold nothing but rounding noise were read as 0 = 0, and are not met to the letter ({} of "
      "them{}); if they are real, multiply them up",
      count, example);
}

/// What the figures are made of, floors aside.
struct PointTerms {
  std::vector<double> rows, variables;
  std::vector<double> reduced_cost_excess;
  ComponentwiseTotals totals;
};

PointTerms find_terms(const MeasuredPoint& point) {
  const ProblemView& view = point.view;
  PointTerms terms{view.multiply(Operand::constraints, point.x, Terms::magnitudes),
                   point.reduced_cost_terms(), std::vector<double>(point.x.size())};
  const auto add_row = [&](std::int32_t i, ComponentwiseTotals& totals) {
    const Interval bounds = point.rows.bounds(i);
    totals.add_row(bounds, point.rows.in_cone(i), point.activity[i], point.excess[i], point.y[i]);
    totals.all_terms += std::fabs(point.y[i]) * terms.rows[i];
    terms.rows[i] += violated_bound(bounds, point.rows.in_cone(i), point.excess[i]);
  };
  const auto add_column = [&](std::int32_t j, ComponentwiseTotals& totals) {
    const Interval bounds = point.variables.bounds(j);
    const double carried = point.carried(j, bounds_near(bounds, point.x[j]));
    totals.add_column(bounds, point.variables.in_cone(j), point.x[j], point.cost(j), point.curvature(j),
                      point.reduced_costs[j], carried);
    terms.reduced_cost_excess[j] = point.reduced_costs[j] - carried;
    totals.all_terms += std::fabs(point.x[j]) * terms.variables[j];
  };
  terms.totals = view.ranks().merged(
      reduce_rows_and_columns<ComponentwiseTotals>(point.problem, view.threads, add_row, add_column));
  return terms;
}

/// `floors` may be empty.
ComponentwiseVerdict judge_with(const Floors& floors, const MeasuredPoint& point, const PointTerms& terms,
                                const Tolerances& tolerances) {
  const Problem& problem = point.problem;
  const auto worst = [&](const Domain& domain, Set set, const std::vector<double>& values,
                         const std::vector<double>& excess, const std::vector<double>& own_terms,
                         std::vector<double> floored) {
    std::ranges::transform(floored, own_terms, floored.begin(), std::plus{});
    BackwardError error = backward_error(domain, set, values, excess, floored.empty() ? own_terms : floored,
                                         point.large, point.view.threads);
    if (std::isnan(error.share)) error.share = infinity;
    return error;
  };
  const BackwardError row =
      worst(problem.rows, Set::points, point.activity, point.excess, terms.rows, floors.rows);
  const BackwardError column = worst(problem.variables, Set::multipliers, point.reduced_costs,
                                     terms.reduced_cost_excess, terms.variables, floors.variables);
  ComponentwiseTotals totals = terms.totals;
  totals.merge(point.view.ranks().merged(ComponentwiseTotals{.primal = row.share, .dual = column.share}));
  const ComponentwiseFigures figures =
      totals.figures(0, point.sign * problem.objective_constant, floors.objective);

  const double limit = tolerances.feasibility;
  if (!(figures.primal_residual <= limit)) {
    const std::string name = row.share > limit ? "row " + problem.row_name(row.entry) : "a row";
    return {figures, describe_excess("the violation of " + name + " beside its own terms",
                                     figures.primal_residual, limit)};
  }
  if (!(figures.dual_residual <= limit)) {
    const std::string name = column.share > limit ? problem.column_name(column.entry) : "a variable";
    return {figures, describe_excess("the error in the reduced cost of " + name + " beside its own terms",
                                     figures.dual_residual, limit)};
  }
  if (figures.gap <= tolerances.gap) return {figures};
  return {figures, describe_excess("the objective's estimated relative error", figures.gap, tolerances.gap)};
}

/// Drops the variables that a bound stops from growing a millionfold. The bound may be that of a row whose
/// terms do not cancel, which is how some formats state a variable's, or the radius of a ball.
void drop_bounded(const MeasuredPoint& point, const PointTerms& terms, std::vector<std::int32_t>& variables) {
  const auto bound_ahead = [](const DomainView& domain, std::int32_t i, double value) {
    return domain.in_cone(i) ? infinity
                             : std::fabs(value > 0 ? domain.bounds(i).upper : domain.bounds(i).lower);
  };
  std::vector<double> per_bound(point.y.size());
  for (std::int32_t i = 0; i < std::ssize(per_bound); ++i) {
    const double bound = bound_ahead(point.rows, i, point.activity[i]);
    if (is_normal(bound) && std::fabs(point.activity[i]) > 0.4 * terms.rows[i]) per_bound[i] = 1 / bound;
  }
  for (const Cone& cone : point.problem.rows.cones) {
    const double radius = -point.problem.rows.lower[cone.start];
    if (cone.kind == ConeKind::second_order && point.activity[cone.start] == 0 && radius > 0)
      std::fill_n(per_bound.begin() + cone.start, cone.size, 1 / radius);
  }
  const std::vector<double> from_rows =
      point.view.multiply(Operand::transposed_constraints, per_bound, Terms::largest);
  std::erase_if(variables, [&](std::int32_t j) {
    return std::fabs(point.x[j]) * std::max(from_rows[j], 1 / bound_ahead(point.variables, j, point.x[j])) >
           1e-6;
  });
}

/// Along a curved cone an optimum can be approached for ever, by a variable that grows as its multipliers
/// fade or cancel. Returns the warning for that, or nothing. Multipliers that fade cannot pass without
/// floors.
std::string find_runaway(const MeasuredPoint& point, const PointTerms& terms, FloorsCache& cache,
                         bool needed_floors) {
  const Ranks& ranks = point.view.ranks();
  const auto worth = [&](std::int32_t j) { return std::fabs(point.x[j]) * terms.variables[j]; };
  const auto cancels = [&](std::int32_t j, double objective) {
    // A variable whose own cost is a fair share of the objective is held by that cost.
    const double cost = std::fabs(point.cost(j) * point.x[j]) / objective;
    return worth(j) > 1e4 * objective && !(cost > 1e-3 && cost < 1e3);
  };
  const std::int32_t count = point.problem.variables.size();
  bool suspect = needed_floors;
  for (std::int32_t j = 0; j < count && !suspect; ++j)
    suspect = cancels(j, terms.totals.objective_scale(0, 0, 0));
  if (!ranks.any(suspect) ||
      ranks.all(point.problem.rows.cones.empty() && point.problem.variables.cones.empty()))
    return "";

  const Floors& floors = cache.get(point.view);
  const double objective = terms.totals.objective_scale(0, 0, floors.objective);
  const double objective_terms = std::max(terms.totals.objective_terms, floors.objective);
  // In an exponential cone a variable grows only as the logarithm of its fading multipliers.
  const auto is_exponential = [](const Cone& cone) {
    return cone.kind == ConeKind::exponential || cone.kind == ConeKind::dual_exponential;
  };
  const bool grows_slowly = ranks.any(std::ranges::any_of(point.problem.rows.cones, is_exponential) ||
                                      std::ranges::any_of(point.problem.variables.cones, is_exponential));
  std::vector<std::int32_t> outsized;
  for (std::int32_t j = 0; j < count; ++j) {
    const double multiple = std::fabs(point.x[j]) / floors.variable_sizes[j];
    const bool fades = terms.variables[j] > 0 && terms.variables[j] < 1e-2 * floors.variables[j] &&
                       worth(j) < 1e-3 * objective_terms;
    if ((multiple > (grows_slowly && objective < infinity ? 20 : 1e3) && fades) ||
        (multiple > 1e3 && cancels(j, objective)))
      outsized.push_back(j);
  }
  if (ranks.all(outsized.empty())) return "";
  drop_bounded(point, terms, outsized);

  std::vector<double> conic_multipliers(point.y.size());
  for (const Cone& cone : point.problem.rows.cones)
    std::copy_n(point.y.begin() + cone.start, cone.size, conic_multipliers.begin() + cone.start);
  const std::vector<double> from_cones =
      point.view.multiply(Operand::transposed_constraints, conic_multipliers, Terms::largest);
  const auto found = std::ranges::find_if(
      outsized, [&](std::int32_t j) { return from_cones[j] > 0 || point.variables.in_cone(j); });
  if (ranks.all(found == outsized.end())) return "";
  const std::string which =
      found == outsized.end()
          ? "a variable is very large"
          : fmt::format("{} has reached {:.3g}", point.problem.column_name(*found), point.x[*found]);
  return "the point meets the tolerances, but its entries may be running away: " + which +
         " with almost nothing holding it. The optimum may not be attained, and the objective may be off; "
         "bound the variable, or compare with a tighter tolerance";
}

}  // namespace

std::string describe_excess(const std::string& name, double figure, double tolerance) {
  return fmt::format("{}, {:.3g}, is over the tolerance of {:.3g}", name, figure, tolerance);
}

ComponentwiseVerdict judge_componentwise(MeasuredPoint& point, FloorsCache& floors,
                                         const Tolerances& tolerances) {
  const std::string forgiven = forgive_faint_rows(point);
  const PointTerms terms = find_terms(point);
  ComponentwiseVerdict verdict = judge_with({}, point, terms, tolerances);
  const bool needs_floors = !verdict.failure.empty();
  if (needs_floors) verdict = judge_with(floors.get(point.view), point, terms, tolerances);
  if (verdict.failure.empty())
    verdict.warning = forgiven.empty() ? find_runaway(point, terms, floors, needs_floors) : forgiven;
  return verdict;
}

}  // namespace halcone
