#include "solver/transform/cone_sizes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "solver/core/cone_maps.hpp"
#include "solver/core/kernel_views.hpp"
#include "solver/core/lanczos.hpp"
#include "solver/core/parameters.hpp"

namespace halcone {
namespace {

/// The logarithms of the heads' magnitudes, less their mean; empty if all are 0.
std::vector<double> head_logs(const Cone& cone, const PowerWeights& weights,
                              const std::vector<double>& values) {
  std::vector<double> logs;
  for (const std::int32_t head : cone_heads(cone, weights)) logs.push_back(std::fabs(values[head]));
  const double largest = std::ranges::max(logs);
  if (!is_normal(largest)) return {};
  const double least =
      cone.kind == ConeKind::semidefinite ? Parameters::least_diagonal_share : Parameters::least_head_share;
  for (double& value : logs) value = std::log(value / largest + least);
  const double mean = std::reduce(logs.begin(), logs.end()) / static_cast<double>(logs.size());
  for (double& value : logs) value -= mean;
  return logs;
}

/// A diagonal entry of a matrix is often 0 at the solution, and its multiplier then says nothing of its size.
/// So a semidefinite cone changes only as far as both estimates agree.
double combine_estimates(const Cone& cone, double from_point, double from_multiplier) {
  if (cone.kind != ConeKind::semidefinite) return (from_point + from_multiplier) / 2;
  if (from_point * from_multiplier <= 0) return 0;
  return std::fabs(from_point) < std::fabs(from_multiplier) ? from_point : from_multiplier;
}

/// An exponential cone's map shears it, which can slow a solve tenfold if the estimate was noise. This says
/// whether the cone is of that kind, and the logarithms from its point and its multiplier do not agree.
bool is_doubtful_exponential(const Cone& cone, const std::vector<double>& of_point,
                             const std::vector<double>& of_multiplier) {
  if (cone.kind != ConeKind::exponential && cone.kind != ConeKind::dual_exponential) return false;
  return of_point.empty() ||
         std::fabs(of_point[0] + of_multiplier[0]) > Parameters::largest_cone_disagreement;
}

/// How much the ratios of cones' heads change.
struct SizeChange {
  double semidefinite = 0;  ///< the largest
  double others = 0;        ///< the mean, weighted by each cone's part in the objective
};

/// Moves the sizes of one side's cones towards those of the point. A head and its multiplier are inversely
/// proportional, so each gives an estimate.
SizeChange follow_point(const Domain& source, const Domain& domain, std::vector<double> values,
                        std::vector<double> multipliers, int threads, std::vector<double>& sizes) {
  if (domain.cones.empty()) return {};
  const DomainView view(domain, threads);
  values = view.project(Set::points, std::move(values));
  std::ranges::transform(values, domain.lower, values.begin(), std::minus{});
  multipliers = view.project(Set::multipliers, std::move(multipliers));
  const std::vector<Cone> duals = dual_cones(domain.cones);
  const auto importance = [&](const Cone& cone) {
    double sum = 0;
    for (std::int32_t i = cone.start; i < cone.start + cone.size; ++i)
      sum += std::fabs(values[i] * multipliers[i]);
    return sum;
  };
  double total = 0;
  for (const Cone& cone : domain.cones) total += importance(cone);
  const double minor = Parameters::minor_cone_share * total / static_cast<double>(duals.size());
  SizeChange result;
  for (std::size_t c = 0; c < duals.size(); ++c) {
    const Cone& cone = domain.cones[c];
    if (source.cones[c].kind == ConeKind::second_order) continue;

    const std::vector<double> primal = head_logs(cone, domain.power_weights, values);
    std::vector<double> changes = head_logs(duals[c], domain.power_weights, multipliers);
    if (changes.empty() || (importance(cone) <= minor && is_doubtful_exponential(cone, primal, changes)))
      continue;
    for (std::size_t k = 0; k < changes.size(); ++k) {
      const double change = combine_estimates(cone, primal.empty() ? -changes[k] : primal[k], -changes[k]);
      changes[k] = std::clamp(change, -Parameters::largest_cone_change, Parameters::largest_cone_change);
    }
    const auto [least, most] = std::ranges::minmax(changes);
    if (most - least < Parameters::least_cone_change) continue;
    const std::vector<std::int32_t> heads = cone_heads(cone, domain.power_weights);
    double up = 0, down = 0;
    for (std::size_t k = 0; k < heads.size(); ++k) {
      const double before = sizes[heads[k]];
      sizes[heads[k]] = std::clamp(before + changes[k], -Parameters::largest_total_cone_change,
                                   Parameters::largest_total_cone_change);
      up = std::max(up, sizes[heads[k]] - before);
      down = std::max(down, before - sizes[heads[k]]);
    }
    if (cone.kind == ConeKind::semidefinite) {
      result.semidefinite = std::max(result.semidefinite, up + down);
    } else if (total > 0) {
      result.others += importance(cone) / total * (up + down);
    }
  }
  return result;
}

void copy_semidefinite_sizes(const Domain& domain, const std::vector<double>& from, std::vector<double>& to) {
  for (const Cone& cone : domain.cones) {
    if (cone.kind == ConeKind::semidefinite)
      std::copy_n(from.begin() + cone.start, cone.size, to.begin() + cone.start);
  }
}

/// Marks each second-order cone of rows in which some row equals the head's but for its sign and its apex.
bool find_rotated_cones(const Problem& problem, int threads, std::vector<double>& sizes) {
  std::vector<double> probe(problem.variables.size());
  for (std::size_t j = 0; j < probe.size(); ++j) probe[j] = scattered_value(j);
  const std::vector<double> rows =
      multiply(problem.constraints, probe, problem.rows.size(), Terms::signed_values, threads);
  bool found = false;
  for (const Cone& cone : problem.rows.cones) {
    const double head = rows[cone.start];
    if (cone.kind != ConeKind::second_order || cone.size < 3 || head == 0) continue;
    for (std::int32_t i = cone.start + 1; i < cone.start + cone.size; ++i) {
      if (std::fabs(std::fabs(rows[i] / head) - 1) > 1e-12) continue;
      found = found || sizes[i] == 0;
      sizes[i] = rows[i] / head > 0 ? 1 : -1;
      break;
    }
  }
  return found;
}

}  // namespace

bool has_rescalable_cones(const Problem& problem, int threads) {
  const auto has_heads = [](const Cone& cone) { return cone.kind != ConeKind::second_order; };
  if (std::ranges::any_of(problem.rows.cones, has_heads) ||
      std::ranges::any_of(problem.variables.cones, has_heads))
    return true;
  if (problem.rows.cones.empty()) return false;
  std::vector<double> sizes(problem.rows.size());
  return find_rotated_cones(problem, threads, sizes);
}

std::optional<ConeSizes> better_cone_sizes(const Formulation& formulation, const Point& point) {
  const Problem& source = formulation.reduced();
  const Problem& problem = formulation.working();
  const ProblemView view = formulation.working_view();
  ConeSizes sizes = formulation.rescaled ? formulation.rescaled->sizes()
                                         : ConeSizes{std::vector<double>(problem.variables.size()),
                                                     std::vector<double>(problem.rows.size())};
  std::vector<double> reduced_costs = view.multiply(Operand::quadratic, point.primal);
  const std::vector<double> prices = view.multiply(Operand::transposed_constraints, point.dual);
  for (std::size_t j = 0; j < prices.size(); ++j)
    reduced_costs[j] = minimising_sign(problem) * (problem.objective[j] + reduced_costs[j]) - prices[j];

  const bool rotates = find_rotated_cones(source, view.threads, sizes.rows);
  ConeSizes proposed = sizes;
  const SizeChange of_variables = follow_point(source.variables, problem.variables, point.primal,
                                               std::move(reduced_costs), view.threads, proposed.variables);
  const SizeChange of_rows =
      follow_point(source.rows, problem.rows, view.multiply(Operand::constraints, point.primal), point.dual,
                   view.threads, proposed.rows);
  constexpr double worthwhile = Parameters::worthwhile_cone_change;
  if (std::max(of_variables.others, of_rows.others) >= worthwhile) {
    sizes = std::move(proposed);
  } else if (rotates || std::max(of_variables.semidefinite, of_rows.semidefinite) >= worthwhile) {
    // The other cones are balanced where it matters, so following their estimates would only add noise.
    copy_semidefinite_sizes(source.variables, proposed.variables, sizes.variables);
    copy_semidefinite_sizes(source.rows, proposed.rows, sizes.rows);
  } else {
    return std::nullopt;
  }
  if (!sizes.fits(source)) return std::nullopt;
  return sizes;
}

}  // namespace halcone
