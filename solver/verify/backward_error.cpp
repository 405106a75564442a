#include "solver/verify/backward_error.hpp"

#include <algorithm>
#include <cmath>

#include <halcone/kernels/projection.hpp>

#include "solver/core/cone_maps.hpp"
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

BackwardError error_after_balancing(const Domain& domain, Set set, const std::vector<double>& values,
                                    const std::vector<double>& terms, LargeMatrices large, int threads) {
  constexpr double unlike = 100;
  constexpr double least_size = 1e-100;  // beside the largest; this stands in for a head with no terms
  std::vector<Cone> unbalanced;
  std::vector<Triplet> map;
  std::vector<double> balanced, balanced_terms, sizes;
  for (const Cone& cone : set == Set::multipliers ? dual_cones(domain.cones) : domain.cones) {
    if (is_shifted(cone, large)) continue;
    sizes.clear();
    for (const std::int32_t head : cone_heads(cone, domain.power_weights)) sizes.push_back(terms[head]);
    if (sizes.empty()) continue;
    const auto [smallest, largest] = std::ranges::minmax(sizes);
    if (!(largest > unlike * smallest)) continue;
    for (double& size : sizes) size = std::max(size / largest, least_size);
    unbalanced.push_back(cone);
    balanced.resize(values.size());
    balanced_terms.resize(values.size());
    map.clear();
    add_balancing_map(cone, domain.power_weights, sizes, map);
    for (const auto [row, column, factor] : map) {
      balanced[row] += factor * (values[column] - (set == Set::points ? domain.lower[column] : 0));
      balanced_terms[row] += std::fabs(factor) * terms[column];
    }
  }
  if (unbalanced.empty()) return {};
  std::vector<double> excess = balanced;
  kernels::CpuProjector(unbalanced, domain.power_weights, threads).project(excess.data());
  std::ranges::transform(balanced, excess, excess.begin(), std::minus{});
  BackwardError worst;
  for (const Cone& cone : unbalanced) worst.merge(error_in_cone(cone, excess, balanced_terms));
  return worst;
}

}  // namespace

BackwardError backward_error(const Domain& domain, Set set, const std::vector<double>& values,
                             const std::vector<double>& excess, const std::vector<double>& terms,
                             LargeMatrices large, int threads) {
  const DomainView view(domain, threads);
  BackwardError worst = error_after_balancing(domain, set, values, terms, large, threads);
  const auto add_entry = [&](std::int32_t i) {
    if (excess[i] != 0) worst.merge({std::fabs(excess[i]) / terms[i], i});
  };
  for (std::int32_t i = 0; i < domain.size(); ++i) {
    if (!view.in_cone(i)) add_entry(i);
  }
  for (const Cone& cone : domain.cones) {
    // A shift is a change that mends the cone, so each of its entries can be judged as a row is.
    if (!is_shifted(cone, large)) {
      worst.merge(error_in_cone(cone, excess, terms));
      continue;
    }
    for (std::int32_t i = cone.start; i < cone.start + cone.size; ++i) add_entry(i);
  }
  return worst;
}

}  // namespace halcone
