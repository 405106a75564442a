#include "solver/verify/measured_point.hpp"

#include "solver/core/host_loops.hpp"

namespace halcone {

MeasuredPoint::MeasuredPoint(const ProblemView& viewed, const std::vector<double>& primal,
                             const std::vector<double>& dual, LargeMatrices large_matrices)
    : view(viewed),
      problem(view.problem),
      large(large_matrices),
      sign(minimising_sign(problem)),
      rows(problem.rows, view.threads),
      variables(problem.variables, view.threads),
      x(primal),
      y(times(sign, dual)),
      activity(view.multiply(Operand::constraints, x)),
      qx(view.has_quadratic() ? view.multiply(Operand::quadratic, x) : std::vector<double>()),
      reduced_costs(view.multiply(Operand::transposed_constraints, y)) {
  // Ranks never shift, so they all make the same products here.
  const auto shifts = [&](const Domain& domain) {
    return std::ranges::any_of(domain.cones, [&](const Cone& cone) { return is_shifted(cone, large); });
  };
  std::vector<double> terms;
  if (shifts(problem.rows)) terms = view.multiply(Operand::constraints, x, Terms::magnitudes);
  for (std::size_t i = 0; i < terms.size(); ++i) terms[i] += std::fabs(problem.rows.lower[i]);
  excess = rows.bring_inside(Set::points, activity, terms, large);
  std::ranges::transform(activity, excess, excess.begin(), std::minus{});

  for_each_index(problem.variables.size(), view.threads,
                 [&](std::int32_t j) { reduced_costs[j] = cost(j) + curvature(j) - reduced_costs[j]; });
  if (shifts(problem.variables)) terms = reduced_cost_terms();
  if (!problem.variables.cones.empty())
    carried_in_cones = variables.bring_inside(Set::multipliers, reduced_costs, terms, large);
}

std::vector<double> MeasuredPoint::reduced_cost_terms() const {
  std::vector<double> terms = view.multiply(Operand::transposed_constraints, y, Terms::magnitudes);
  if (view.has_quadratic())
    std::ranges::transform(terms, view.multiply(Operand::quadratic, x, Terms::magnitudes), terms.begin(),
                           std::plus{});
  for (std::int32_t j = 0; j < problem.variables.size(); ++j) terms[j] += std::fabs(cost(j));
  return terms;
}

}  // namespace halcone
