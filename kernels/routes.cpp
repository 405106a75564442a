#include "kernels/routes.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <type_traits>

#include "kernels/cones/list.hpp"
#include "kernels/layout.hpp"

namespace halcone::kernels {
namespace {

/// Appends each list over its sum to `exponents`, and returns where each begins.
std::vector<std::int32_t> normalise(const PowerWeights& weights, std::vector<double>& exponents) {
  // No projection can tell a smaller exponent from this one, and products with it stay normal.
  constexpr double least_exponent = 1e-100;
  std::vector<std::int32_t> begins;
  for (const std::vector<double>& list : weights) {
    begins.push_back(static_cast<std::int32_t>(exponents.size()));
    const double largest = std::ranges::max(list);
    double sum = 0.0;
    for (const double weight : list) sum += weight / largest;
    for (const double weight : list) exponents.push_back(std::max(weight / largest / sum, least_exponent));
  }
  return begins;
}

}  // namespace

ConeRoutes route_cones(std::span<const Cone> cones, const PowerWeights& weights) {
  validate_cones(cones, weights, std::numeric_limits<std::int32_t>::max());
  ConeRoutes routes;
  const std::vector<std::int32_t> first_exponents = normalise(weights, routes.exponents);

  for_each_cone_kind([&]<class Shape>(Shape, const ConeFacts& facts) {
    const auto begin = static_cast<std::int32_t>(routes.solo.size());
    const auto merged = std::ssize(routes.second_order);
    for (const Cone& cone : cones) {
      if (cone.kind != facts.kind) continue;
      if constexpr (RootSearchCone<Shape>) {
        routes.solo.push_back({cone.start, cone.size, facts.weighted ? first_exponents[cone.weights] : 0,
                               facts.weighted ? static_cast<std::int32_t>(weights[cone.weights].size()) : 0});
      } else if constexpr (std::is_same_v<Shape, SemidefiniteCone>) {
        routes.semidefinite.push_back({cone.start, SemidefiniteCone::order(cone.size)});
      } else {
        static_assert(std::is_same_v<Shape, SecondOrderCone> || std::is_same_v<Shape, RotatedSecondOrderCone>,
                      "a listed cone must be a RootSearchCone or have a plan of its own");
        routes.second_order.push_back(cone);
      }
    }
    const auto end = static_cast<std::int32_t>(routes.solo.size());
    if (end > begin) routes.solo_batches.push_back({facts.kind, begin, end});
    std::ranges::inplace_merge(routes.second_order, routes.second_order.begin() + merged, {}, &Cone::start);
  });
  std::ranges::stable_sort(routes.semidefinite, std::greater{}, &SemidefiniteBlock::order);
  return routes;
}

}  // namespace halcone::kernels
