// The one list of cones. Validation, names, duals and both projectors read it; docs/cones.md says how to add
// to it.
#pragma once

#include <cstdint>
#include <limits>

#include <halcone/cone.hpp>

#include "kernels/cones/exponential.hpp"
#include "kernels/cones/power.hpp"
#include "kernels/cones/rotated_second_order.hpp"
#include "kernels/cones/second_order.hpp"
#include "kernels/cones/semidefinite.hpp"

namespace halcone::kernels {

struct ConeFacts {
  static constexpr std::int32_t any_size = std::numeric_limits<std::int32_t>::max();

  ConeKind kind;
  ConeKind dual;
  const char* name;
  std::int32_t least_size = 1;
  std::int32_t greatest_size = any_size;
  bool weighted = false;  ///< It names a list of weights, and has at least an entry for each.
};

/// Calls `visit(shape, facts)` for every kind of cone. The shape's type holds the mathematics.
template <class Visit>
HALCONE_CONTROL void for_each_cone_kind(const Visit& visit) {
  using enum ConeKind;
  visit(SecondOrderCone{}, {second_order, second_order, "second-order"});
  visit(RotatedSecondOrderCone{}, {rotated_second_order, rotated_second_order, "rotated second-order", 2});
  visit(ExponentialCone<false>{}, {exponential, dual_exponential, "exponential", 3, 3});
  visit(ExponentialCone<true>{}, {dual_exponential, exponential, "dual exponential", 3, 3});
  visit(PowerCone<false>{}, {power, dual_power, "power", 1, ConeFacts::any_size, true});
  visit(PowerCone<true>{}, {dual_power, power, "dual power", 1, ConeFacts::any_size, true});
  visit(SemidefiniteCone{}, {semidefinite, semidefinite, "semidefinite"});
}

/// Calls `visit(shape)` if the shape of `kind` is a RootSearchCone.
template <class Visit>
HALCONE_CONTROL void with_root_search_shape(ConeKind kind, const Visit& visit) {
  for_each_cone_kind([&](auto shape, const ConeFacts& facts) {
    if constexpr (RootSearchCone<decltype(shape)>) {
      if (facts.kind == kind) visit(shape);
    }
  });
}

}  // namespace halcone::kernels
