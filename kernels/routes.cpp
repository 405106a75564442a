#include "kernels/routes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <cmath>
#include <functional>
#include <limits>
#include <type_traits>

#include <halcone/error.hpp>

#include "kernels/cones/list.hpp"
#include "kernels/layout.hpp"

namespace halcone::kernels {
namespace {

/// Appends each list's entropy and the list over its sum to `exponents`, and returns where each begins.
std::vector<std::int32_t> normalise(const PowerWeights& weights, std::vector<double>& exponents) {
  // Exponents are raised to at least this. A smaller one would give the same projection, and could make
  // products subnormal.
  constexpr double least_exponent = 1e-100;
  exponents.assign(3, 0.0);
  std::vector<std::int32_t> begins;
  for (const std::vector<double>& list : weights) {
    begins.push_back(static_cast<std::int32_t>(exponents.size()));
    const double largest = std::ranges::max(list);
    double sum = 0.0;
    for (const double weight : list) sum += weight / largest;
    exponents.push_back(0.0);
    for (const double weight : list) {
      const double exponent = std::max(weight / largest / sum, least_exponent);
      exponents.push_back(exponent);
      exponents[begins.back()] -= exponent * std::log(exponent);
    }
  }
  return begins;
}

/// Makes batches of the cones of `routes.solo` from `begin` on, which are all of `kind`.
void add_batches(ConeKind kind, std::int32_t begin, ConeRoutes& routes) {
  const auto end = static_cast<std::int32_t>(routes.solo.size());
  const auto is_short = [](const SoloCone& cone) { return cone.is_short(); };
  const auto first_long =
      std::stable_partition(std::find_if_not(routes.solo.begin() + begin, routes.solo.end(), is_short),
                            routes.solo.end(), is_short);
  const auto middle = static_cast<std::int32_t>(first_long - routes.solo.begin());
  if (middle > begin) routes.solo_batches.push_back({kind, true, begin, middle});
  if (end > middle) routes.solo_batches.push_back({kind, false, middle, end});
}

}  // namespace

void require_gpu_can_project(std::span<const Cone> cones) {
  for (const Cone& cone : cones) {
    if (cone.kind != ConeKind::semidefinite) continue;
    if (const int order = SemidefiniteCone::order(cone.size); order > greatest_gpu_semidefinite_order) {
      throw DeviceError(fmt::format("a semidefinite block has order {}, and the limit on a GPU is {}", order,
                                    greatest_gpu_semidefinite_order));
    }
  }
}

ConeRoutes route_cones(std::span<const Cone> cones, const PowerWeights& weights) {
  validate_cones(cones, weights, std::numeric_limits<std::int32_t>::max());
  ConeRoutes routes;
  const std::vector<std::int32_t> first_exponents = normalise(weights, routes.exponents);

  // Verification routes a large problem's cones several times, so absent kinds must cost nothing.
  std::bitset<32> kinds;
  for (const Cone& cone : cones) kinds[static_cast<int>(cone.kind)] = true;
  for_each_cone_kind([&]<class Shape>(Shape, const ConeFacts& facts) {
    if (!kinds[static_cast<int>(facts.kind)]) return;
    if constexpr (RootSearchCone<Shape>) {
      routes.solo.reserve(cones.size());
    } else if constexpr (!std::is_same_v<Shape, SemidefiniteCone>) {
      routes.second_order.reserve(cones.size());
    }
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
    add_batches(facts.kind, begin, routes);
    std::ranges::inplace_merge(routes.second_order, routes.second_order.begin() + merged, {}, &Cone::start);
  });
  std::ranges::stable_sort(routes.semidefinite, std::greater{}, &SemidefiniteBlock::order);
  return routes;
}

}  // namespace halcone::kernels
