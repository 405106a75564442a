#include "solver/certificate.hpp"

#include <fmt/core.h>

#include "solver/host_algebra.hpp"

namespace halcone {
namespace {

/// How far a product is from where it must lie, beside the size that it would have without cancellation.
struct Violation {
  NormTotals excess;
  NormTotals size;

  Violation(const std::vector<double>& product, const std::vector<double>& nearest,
            const std::vector<double>& magnitudes, const std::vector<double>* scales) {
    for (std::size_t i = 0; i < product.size(); ++i) {
      const double scale = scales ? (*scales)[i] : 1;
      excess.add(scale * (product[i] - nearest[i]));
      size.add(scale * magnitudes[i]);
    }
  }

  bool negligible() const {
    return std::isfinite(size.largest) && excess[Norm::infinity] <= RayTotals::tolerance * size.largest;
  }
};

Verdict conclude(const RayTotals& totals, bool violations_negligible, const char* claim) {
  Verdict verdict;
  const double violation = totals.violation[Norm::infinity];
  verdict.accepted = totals.improves() && totals.outweighs_violation() && violations_negligible;
  if (verdict.accepted) {
    verdict.reason = fmt::format("the ray proves {}: its value is {:.3g} and its violation {:.3g}", claim, totals.value, violation);
  } else if (!totals.improves()) {
    verdict.reason = fmt::format("the ray's value, {:.3g}, is not clearly positive", totals.value);
  } else {
    verdict.reason = fmt::format("the ray's violation, {:.3g}, is too large (its value is {:.3g})", violation, totals.value);
  }
  return verdict;
}

void add_support(const DomainView& domain, const std::vector<double>& multipliers, RayTotals& totals) {
  for (std::int32_t i = 0; i < std::ssize(multipliers); ++i) {
    const Interval bounds = domain.bounds(i);
    totals.add_term(domain.in_cone(i) ? multipliers[i] * bounds.lower : bounds.support(multipliers[i]));
  }
}

std::int32_t first_crossed(const Domain& domain) {
  for (std::int32_t i = 0; i < domain.size(); ++i) {
    if (domain.lower[i] > domain.upper[i]) return i;
  }
  return -1;
}

}  // namespace

Verdict test_dual_ray(const Problem& problem, const std::vector<double>& ray, const Point* scales, int threads) {
  const DomainView rows(problem.rows, threads);
  const DomainView variables(problem.variables, threads);
  if (const std::int32_t row = rows.first_outside(Set::multipliers, ray); row >= 0) {
    return {.reason = fmt::format("the ray is not a valid multiplier for row {}", problem.row_name(row))};
  }
  const std::vector<double> reduced = times(-1, multiply_transposed(problem.constraints, ray));
  const std::vector<double> carried = variables.project(Set::multipliers, reduced);
  const Violation violation(reduced, carried, multiply_transposed(problem.constraints, ray, Terms::magnitudes),
                            scales ? &scales->primal : nullptr);
  RayTotals totals{.violation = violation.excess};
  add_support(rows, ray, totals);
  add_support(variables, carried, totals);
  return conclude(totals, violation.negligible(), "that no point is feasible");
}

Verdict test_primal_ray(const Problem& problem, const std::vector<double>& ray, const Point* scales, int threads) {
  const DomainView variables(problem.variables, threads);
  if (const std::int32_t column = variables.first_outside(Set::directions, ray); column >= 0) {
    return {.reason = fmt::format("the ray leaves the bounds or cone of {}", problem.column_name(column))};
  }
  const std::size_t rows = problem.rows.size();
  const std::vector<double> activity = multiply(problem.constraints, ray, rows);
  const Violation of_rows(activity, DomainView(problem.rows, threads).project(Set::directions, activity),
                          multiply(problem.constraints, ray, rows, Terms::magnitudes), scales ? &scales->dual : nullptr);
  const Violation of_curvature(multiply(problem.quadratic, ray, ray.size()), std::vector<double>(ray.size()),
                               multiply(problem.quadratic, ray, ray.size(), Terms::magnitudes),
                               scales ? &scales->primal : nullptr);
  RayTotals totals{.violation = of_rows.excess};
  totals.violation.merge(of_curvature.excess);
  const double sign = minimising_sign(problem);
  for (std::size_t j = 0; j < ray.size(); ++j) totals.add_term(-sign * problem.objective[j] * ray[j]);
  return conclude(totals, of_rows.negligible() && of_curvature.negligible(), "that the dual is infeasible");
}

std::optional<std::string> find_crossed_bounds(const Problem& problem) {
  if (const std::int32_t j = first_crossed(problem.variables); j >= 0) {
    return fmt::format("the lower bound of variable {} is above its upper bound", problem.column_name(j));
  }
  if (const std::int32_t i = first_crossed(problem.rows); i >= 0) {
    return fmt::format("the lower bound of row {} is above its upper bound", problem.row_name(i));
  }
  return std::nullopt;
}

}  // namespace halcone
