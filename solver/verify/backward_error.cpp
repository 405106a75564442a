#include "solver/verify/backward_error.hpp"

#include <algorithm>
#include <cmath>

#include <halcone/kernels/projection.hpp>

#include "solver/core/cone_maps.hpp"
#include "solver/core/host_loops.hpp"
#include "solver/core/kernel_views.hpp"

namespace halcone {
namespace {

/// Any change that brings a point to the plane has Σ |excess|·|change| ≥ ‖excess‖².
BackwardError error_in_cone(const Cone& cone, const std::vector<double>& excess,
                            const std::vector<double>& terms) {
  NormTotals size;
  double largest_term = 0;
  for (std::int32_t i = cone.start; i < cone.start + cone.size; ++i) {
    size.add(excess[i]);
    largest_term = larger(largest_term, terms[i]);
  }
  constexpr double rounding = 1e-14;  // of the projection
  if (std::isnan(size.squares)) return {no_value, cone.start};
  if (size.largest <= rounding * largest_term) return {};
  double distance = 0, reach = 0;
  for (std::int32_t i = cone.start; i < cone.start + cone.size; ++i) {
    const double normal = std::fabs(excess[i]) / size.largest;
    distance += normal * std::fabs(excess[i]);
    reach += normal * terms[i];
  }
  return {distance / reach, cone.start};
}

/// The sizes of a cone's heads beside the largest, going by their terms; empty if they are alike.
std::vector<double> unlike_head_sizes(const Cone& cone, const PowerWeights& weights,
                                      const std::vector<double>& terms) {
  constexpr double unlike = 100;
  constexpr double least_size = 1e-100;  // This stands in for a head with no terms.
  std::vector<double> sizes;
  for (const std::int32_t head : cone_heads(cone, weights)) sizes.push_back(terms[head]);
  if (sizes.empty()) return {};
  const auto [smallest, largest] = std::ranges::minmax(sizes);
  if (!(largest > unlike * smallest)) return {};
  for (double& size : sizes) size = std::max(size / largest, least_size);
  return sizes;
}

BackwardError error_after_balancing(const Domain& domain, Set set, const std::vector<double>& values,
                                    const std::vector<double>& terms, LargeMatrices large, int threads) {
  std::vector<Cone> cones = set == Set::multipliers ? dual_cones(domain.cones) : domain.cones;
  std::erase_if(cones, [&](const Cone& cone) {
    return cone.kind == ConeKind::second_order || is_shifted(cone, large);
  });
  if (cones.empty()) return {};
  std::vector<double> balanced(values.size()), balanced_terms(values.size());
  constexpr std::int64_t operations_per_cone = 64;
  in_shares(std::ssize(cones), operations_per_cone * std::ssize(cones), threads,
            [&](std::int64_t begin, std::int64_t end) {
              std::vector<Triplet> map;
              for (Cone& cone : std::span(cones).subspan(begin, end - begin)) {
                const std::vector<double> sizes = unlike_head_sizes(cone, domain.power_weights, terms);
                if (sizes.empty()) {
                  cone.size = 0;
                  continue;
                }
                map.clear();
                add_balancing_map(cone, domain.power_weights, sizes, map);
                for (const auto [row, column, factor] : map) {
                  balanced[row] +=
                      factor * (values[column] - (set == Set::points ? domain.lower[column] : 0));
                  balanced_terms[row] += std::fabs(factor) * terms[column];
                }
              }
            });
  std::erase_if(cones, [](const Cone& cone) { return cone.size == 0; });  // These were balanced already.
  if (cones.empty()) return {};
  std::vector<double> excess = balanced;
  kernels::CpuProjector(cones, domain.power_weights, threads).project(excess.data());
  std::ranges::transform(balanced, excess, excess.begin(), std::minus{});
  return reduce_indices<BackwardError>(std::ssize(cones), threads, [&](std::int64_t c, BackwardError& worst) {
    worst.merge(error_in_cone(cones[c], excess, balanced_terms));
  });
}

}  // namespace

BackwardError backward_error(const Domain& domain, Set set, const std::vector<double>& values,
                             const std::vector<double>& excess, const std::vector<double>& terms,
                             LargeMatrices large, int threads) {
  const DomainView view(domain, threads);
  const auto add_entry = [&](std::int32_t i, BackwardError& worst) {
    if (excess[i] != 0) worst.merge({std::fabs(excess[i]) / terms[i], i});
  };
  const auto add_unless_in_cone = [&](std::int32_t i, BackwardError& worst) {
    if (!view.in_cone(i)) add_entry(i, worst);
  };
  const auto add_cone = [&](std::int64_t c, BackwardError& worst) {
    const Cone& cone = domain.cones[c];
    if (!is_shifted(cone, large)) return worst.merge(error_in_cone(cone, excess, terms));
    // A shift is a change that mends the cone, so each of its entries can be judged as a row is.
    for (std::int32_t i = cone.start; i < cone.start + cone.size; ++i) add_entry(i, worst);
  };
  BackwardError worst = error_after_balancing(domain, set, values, terms, large, threads);
  worst.merge(reduce_indices<BackwardError>(domain.size(), threads, add_unless_in_cone));
  worst.merge(reduce_indices<BackwardError>(std::ssize(domain.cones), threads, add_cone));
  return worst;
}

}  // namespace halcone
