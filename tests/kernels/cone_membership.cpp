#include "tests/kernels/cone_membership.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace halcone::test {
namespace {

using Real = long double;
using Point = std::span<const Real>;

Real norm(Point point) {
  return std::sqrt(std::inner_product(point.begin(), point.end(), point.begin(), 0.0L));
}

bool in_exponential(Real t, Real s, Real r) { return s > 0 && t > 0 && r <= s * std::log(t / s); }

bool in_power(std::span<const double> weights, Point point, Real slack, bool dual) {
  const Real total = std::accumulate(weights.begin(), weights.end(), 0.0L);
  Real log_bound = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const Real exponent = weights[i] / total;
    log_bound += exponent * std::log((point[i] + slack) / (dual ? exponent : 1));
  }
  return norm(point.subspan(weights.size())) <= std::exp(log_bound);
}

/// By Cholesky's method.
bool in_semidefinite(Point point, Real slack) {
  std::size_t order = 0;
  while (order * (order + 1) / 2 < point.size()) ++order;
  std::vector<std::vector<Real>> factor(order);
  auto entry = point.begin();
  for (std::size_t j = 0; j < order; ++j) {
    const auto reduced = [&](std::size_t i, Real value) {
      return value - std::inner_product(factor[j].begin(), factor[j].end(), factor[i].begin(), 0.0L);
    };
    const Real pivot = std::sqrt(reduced(j, *entry++ + slack));
    if (!(pivot > 0)) return false;
    for (std::size_t i = j + 1; i < order; ++i)
      factor[i].push_back(reduced(i, *entry++ / std::sqrt(2.0L)) / pivot);
  }
  return true;
}

}  // namespace

bool is_in_cone(ConeKind kind, std::span<const double> weights, Point point, Real slack) {
  if (std::ranges::all_of(point, [](Real entry) { return entry == 0; })) return true;
  switch (kind) {
    case ConeKind::second_order: return norm(point.subspan(1)) <= point[0] + slack;
    case ConeKind::rotated_second_order:
      return norm(point.subspan(2)) <= std::sqrt(2 * (point[0] + slack)) * std::sqrt(point[1] + slack);
    case ConeKind::exponential: return in_exponential(point[0] + slack, point[1] + slack, point[2] - slack);
    case ConeKind::dual_exponential:
      return in_exponential(std::exp(1.0L) * (point[0] + slack), slack - point[2], -point[1] - slack);
    case ConeKind::power: return in_power(weights, point, slack, false);
    case ConeKind::dual_power: return in_power(weights, point, slack, true);
    case ConeKind::semidefinite: return in_semidefinite(point, slack);
    case ConeKind::sparse_semidefinite: break;  // No projector takes it.
  }
  return false;
}

}  // namespace halcone::test
