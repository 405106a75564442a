#include "solver/core/cone_maps.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/cones/semidefinite.hpp"

namespace halcone {
namespace {

/// Divides head k by its size over the sizes' weighted geometric mean. That keeps ∏ pᵢ^αᵢ, and so the tail.
void add_power_map(const Cone& cone, std::span<const double> exponents, std::span<const double> sizes,
                   std::vector<Triplet>& map) {
  const double largest = std::ranges::max(exponents);
  double log_sum = 0;
  double total = 0;
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    log_sum += exponents[k] / largest * std::log(sizes[k]);
    total += exponents[k] / largest;
  }
  const double mean = std::exp(log_sum / total);
  for (std::int32_t k = 0; k < cone.size; ++k)
    map.push_back({cone.start + k, cone.start + k, k < std::ssize(sizes) ? mean / sizes[k] : 1});
}

/// With a = ln(t/s), the exponential cone is kept by (t, s, r) → (e⁻ᵃt, s, r − as). Its dual is kept by the
/// same map with the roles of s and r exchanged.
void add_exponential_map(const Cone& cone, std::span<const double> sizes, std::vector<Triplet>& map) {
  const std::int32_t t = cone.start, s = t + 1, r = t + 2;
  const double a = std::log(sizes[0]) - std::log(sizes[1]);
  map.insert(map.end(), {{t, t, std::exp(-a)}, {s, s, 1}, {r, r, 1}});
  if (a != 0) map.push_back(cone.kind == ConeKind::exponential ? Triplet{r, s, -a} : Triplet{s, r, -a});
}

/// S → DSD, for a diagonal D of determinant 1.
void add_semidefinite_map(const Cone& cone, std::span<const double> sizes, std::vector<Triplet>& map) {
  double mean_log = 0;
  for (const double size : sizes) mean_log += std::log(size) / static_cast<double>(sizes.size());
  std::vector<double> diagonal(sizes.size());
  std::ranges::transform(sizes, diagonal.begin(),
                         [&](double size) { return std::exp(0.5 * (mean_log - std::log(size))); });
  std::int32_t entry = cone.start;
  for (std::size_t column = 0; column < sizes.size(); ++column) {
    for (std::size_t row = column; row < sizes.size(); ++row, ++entry)
      map.push_back({entry, entry, diagonal[row] * diagonal[column]});
  }
}

}  // namespace

std::vector<std::int32_t> cone_heads(const Cone& cone, const PowerWeights& weights) {
  std::vector<std::int32_t> heads;
  switch (cone.kind) {
    case ConeKind::second_order:
    case ConeKind::sparse_semidefinite: break;
    case ConeKind::rotated_second_order:
    case ConeKind::exponential: return {cone.start, cone.start + 1};
    case ConeKind::dual_exponential: return {cone.start, cone.start + 2};
    case ConeKind::power:
    case ConeKind::dual_power:
      heads.resize(weights[cone.weights].size());
      std::iota(heads.begin(), heads.end(), cone.start);
      break;
    case ConeKind::semidefinite:
      for (int k = 0, order = kernels::SemidefiniteCone::order(cone.size); k < order; ++k)
        heads.push_back(cone.start +
                        static_cast<std::int32_t>(kernels::SemidefiniteCone::position(order, k, k)));
  }
  return heads;
}

void add_balancing_map(const Cone& cone, const PowerWeights& weights, std::span<const double> head_sizes,
                       std::vector<Triplet>& map) {
  switch (cone.kind) {
    case ConeKind::second_order:
    case ConeKind::sparse_semidefinite:
      for (std::int32_t i = cone.start; i < cone.start + cone.size; ++i) map.push_back({i, i, 1});
      return;
    case ConeKind::rotated_second_order: return add_power_map(cone, std::vector{1.0, 1.0}, head_sizes, map);
    case ConeKind::exponential:
    case ConeKind::dual_exponential: return add_exponential_map(cone, head_sizes, map);
    case ConeKind::power:
    case ConeKind::dual_power: return add_power_map(cone, weights[cone.weights], head_sizes, map);
    case ConeKind::semidefinite: return add_semidefinite_map(cone, head_sizes, map);
  }
}

}  // namespace halcone
