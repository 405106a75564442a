#pragma once

#include <span>

#include <halcone/cone.hpp>

namespace halcone::test {

/// Whether `point` plus `slack` times a fixed interior point meets the cone's definition. It shares no code
/// with the projections.
bool is_in_cone(ConeKind kind, std::span<const double> weights, std::span<const long double> point,
                long double slack);

}  // namespace halcone::test
