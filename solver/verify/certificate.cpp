#include "solver/verify/certificate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solver/core/host_loops.hpp"
#include "solver/core/sparse_matrices.hpp"
#include "solver/verify/backward_error.hpp"

namespace halcone {
namespace {

/// A ray rules out only the points whose terms are under its value over its violation. This asks that those
/// terms reach a million times the bounds' or costs' own.
constexpr double least_reach = 1e6;

/// The ray must also rule out every point up to this multiple of the sizes that the data suggest.
constexpr double least_size_reach = 100;

/// Brings the largest entry near 1, exactly, so that nothing overflows.
std::vector<double> normalised(const Ranks& ranks, std::vector<double> ray) {
  NormTotals size;
  for (const double entry : ray) size.add(entry);
  int exponent = 0;
  std::frexp(ranks.merged(size).largest, &exponent);
  for (double& entry : ray) entry = std::ldexp(entry, -exponent);
  return ray;
}

double measure_against(const ProblemView& view, const Domain& domain, Set set,
                       const std::vector<double>& values, const std::vector<double>& nearest,
                       const std::vector<double>& terms) {
  std::vector<double> excess(values.size());
  std::ranges::transform(values, nearest, excess.begin(), std::minus{});
  return view.ranks()
      .merged(backward_error(domain, set, values, excess, terms, LargeMatrices::projected, view.threads))
      .share;
}

/// Measures a product against its `terms`, and leaves its projection in its place.
double project_and_measure(const ProblemView& view, const Domain& domain, Set set,
                           std::vector<double>& product, const std::vector<double>& terms) {
  std::vector<double> nearest =
      DomainView(domain, view.threads).bring_inside(set, product, terms, LargeMatrices::projected);
  const double share = measure_against(view, domain, set, product, nearest, terms);
  product = std::move(nearest);
  return share;
}

/// How far the ray is from its own set, which matters in a cone whose entries are of unlike size.
double own_violation(const ProblemView& view, const Domain& domain, Set set, const std::vector<double>& ray) {
  std::vector<double> magnitudes = ray;
  for (double& entry : magnitudes) entry = std::fabs(entry);
  return measure_against(view, domain, set, ray, DomainView(domain, view.threads).project(set, ray),
                         magnitudes);
}

/// The product of the matrix as it was meant with a ray, and the magnitudes of its terms.
std::pair<std::vector<double>, std::vector<double>> product_and_terms(const ProblemView& view,
                                                                      const Noise& noise, Operand operand,
                                                                      const std::vector<double>& ray) {
  const SparseMatrix& block = noise.meant(view.block());
  std::vector<double> product = view.multiply_block(block, operand, ray, Terms::signed_values);
  return {std::move(product), view.multiply_block(block, operand, ray, Terms::magnitudes)};
}

/// A bound that is noise counts as 0.
void add_support(const Domain& domain, const std::vector<double>& multipliers, double noise,
                 RayTotals& totals) {
  const DomainView view(domain, 1);
  for (std::int32_t i = 0; i < domain.size(); ++i) {
    const double bound = multipliers[i] > 0 ? domain.lower[i] : domain.upper[i];
    if (!view.in_cone(i) && multipliers[i] != 0 && std::fabs(bound) > noise)
      totals.add_term(multipliers[i] * bound);
  }
  for (const Cone& cone : domain.cones) {
    const double apex_noise = std::max(noise, noise_in_apex(domain, cone));
    for (std::int32_t i = cone.start; i < cone.start + cone.size; ++i) {
      if (std::fabs(domain.lower[i]) > apex_noise) totals.add_term(multipliers[i] * domain.lower[i]);
    }
  }
}

Verdict conclude(const RayTotals& totals, std::initializer_list<double> violations, const RayTest& test,
                 const char* claim) {
  BackwardError worst;
  for (const double share : violations) worst.merge({share});
  const double value = totals.value / totals.magnitudes;
  Verdict verdict;
  verdict.accepted =
      totals.improves() && worst.share <= test.violation_share && least_reach * worst.share <= value;
  const std::string shares = fmt::format(
      "its value is {:.3g} of its terms, and its violation at most {:.3g} of theirs", value, worst.share);
  verdict.reason = verdict.accepted ? fmt::format("the ray proves {}: {}", claim, shares)
                   : totals.improves()
                       ? "the ray's violation is too large: " + shares
                       : fmt::format("the ray's value, {:.3g}, is not clearly positive", totals.value);
  return verdict;
}

/// A ray can have huge parts that cancel, as on an equation written as two inequalities. They add nothing to
/// its value, but make every violation look small beside its terms. So the violations, and the rounding
/// errors that may hide them, are also weighed by the sizes of the values that they multiply.
Verdict test_reach(const ProblemView& view, Verdict verdict, double value, const std::vector<double>& product,
                   const std::vector<double>& nearest, const std::vector<double>& terms,
                   const std::vector<double>& sizes) {
  constexpr double rounding = 1e-16;
  double worth = 0;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (terms[i] > 0) worth += (std::fabs(product[i] - nearest[i]) + rounding * terms[i]) * sizes[i];
  }
  if (least_size_reach * view.ranks().sum(worth) <= value) return verdict;
  return {
      .reason =
          "the ray's violation is too large: it could outweigh the ray's value at a point of ordinary size"};
}

std::int32_t first_crossed(const Domain& domain, int threads) {
  return static_cast<std::int32_t>(find_first_index(
      domain.size(), threads, [&](std::int64_t i) { return domain.lower[i] > domain.upper[i]; }));
}

}  // namespace

bool has_its_factors(const Problem& problem, Status claim, const std::vector<double>& ray,
                     std::span<const MatrixFactor> factors) {
  return first_without_factor(claim == Status::dual_infeasible ? problem.variables : problem.rows, ray, false,
                              factors) < 0;
}

std::optional<Verdict> reject_stray_ray(const ProblemView& view, Status claim,
                                        const std::vector<double>& ray) {
  const Problem& problem = view.problem;
  const bool primal = claim == Status::dual_infeasible;
  const std::int32_t entry = DomainView(primal ? problem.variables : problem.rows, view.threads)
                                 .first_outside(primal ? Set::directions : Set::multipliers, ray);
  if (!view.ranks().any(entry >= 0)) return std::nullopt;
  if (entry < 0) return Verdict{};
  return Verdict{.reason = primal ? "the ray leaves the bounds or cone of " + problem.column_name(entry)
                                  : "the ray is not a valid multiplier for row " + problem.row_name(entry)};
}

Verdict test_dual_ray(const ProblemView& view, const Noise& noise, FloorsCache& floors,
                      const std::vector<double>& given, const RayTest& test) {
  const Problem& problem = view.problem;
  if (const auto stray = reject_stray_ray(view, Status::primal_infeasible, given)) return *stray;
  const std::optional<Domain> meant_rows = noise.meant(problem.rows);
  const Domain& rows = meant_rows ? *meant_rows : problem.rows;
  std::vector<double> ray = given;
  for (const FaintRow& faint : noise.faint_rows) {
    const std::int32_t i = faint.row;
    ray[i] = Interval{rows.lower[i], rows.upper[i]}.multipliers().clamp(ray[i]);
  }
  ray = normalised(view.ranks(), std::move(ray));

  const auto [product, terms] =
      product_and_terms(view, noise, Operand::transposed_constraints, times(-1, ray));
  std::vector<double> reduced_costs = product;
  const double violation =
      project_and_measure(view, problem.variables, Set::multipliers, reduced_costs, terms);
  const double bound_noise = noise_in_bounds(view);
  RayTotals totals;
  add_support(rows, ray, bound_noise, totals);
  add_support(problem.variables, reduced_costs, bound_noise, totals);
  totals = view.ranks().merged(totals);
  Verdict verdict = conclude(totals, {violation, own_violation(view, rows, Set::multipliers, ray)}, test,
                             "that no point is feasible");
  if (!verdict.accepted) return verdict;
  return test_reach(view, std::move(verdict), totals.value, product, reduced_costs, terms,
                    floors.get(view).variable_sizes);
}

Verdict test_primal_ray(const ProblemView& view, const Noise& noise, FloorsCache& floors,
                        const std::vector<double>& given, const RayTest& test) {
  const Problem& problem = view.problem;
  if (const auto stray = reject_stray_ray(view, Status::dual_infeasible, given)) return *stray;
  const std::optional<Domain> meant_rows = noise.meant(problem.rows);
  const std::vector<double> ray = normalised(view.ranks(), given);

  const auto [product, terms] = product_and_terms(view, noise, Operand::constraints, ray);
  std::vector<double> activity = product;
  const double violation =
      project_and_measure(view, meant_rows ? *meant_rows : problem.rows, Set::directions, activity, terms);
  const std::vector<double> curvature = view.multiply(Operand::quadratic, ray);
  const std::vector<double> curvature_terms = view.multiply(Operand::quadratic, ray, Terms::magnitudes);
  const double cost_noise = noise_in_costs(view);
  BackwardError bend;
  RayTotals totals;
  for (std::size_t j = 0; j < ray.size(); ++j) {
    if (curvature[j] != 0) bend.merge({std::fabs(curvature[j]) / curvature_terms[j]});
    if (std::fabs(problem.objective[j]) > cost_noise)
      totals.add_term(-minimising_sign(problem) * problem.objective[j] * ray[j]);
  }
  totals = view.ranks().merged(totals);
  Verdict verdict = conclude(totals,
                             {violation, view.ranks().merged(bend).share,
                              own_violation(view, problem.variables, Set::directions, ray)},
                             test, "that the dual is infeasible");
  if (!verdict.accepted) return verdict;
  return test_reach(view, std::move(verdict), totals.value, product, activity, terms,
                    floors.get(view).multiplier_sizes);
}

std::optional<std::string> find_crossed_bounds(const Problem& problem, int threads) {
  if (const std::int32_t j = first_crossed(problem.variables, threads); j >= 0) {
    return fmt::format("the lower bound of variable {} is above its upper bound", problem.column_name(j));
  }
  if (const std::int32_t i = first_crossed(problem.rows, threads); i >= 0) {
    return fmt::format("the lower bound of row {} is above its upper bound", problem.row_name(i));
  }
  return std::nullopt;
}

Solution crossed_bounds_certificate(const Problem& problem) {
  return {{},
          Status::primal_infeasible,
          {},
          std::vector<double>(problem.rows.size()),
          std::vector<double>(problem.variables.size())};
}

}  // namespace halcone
