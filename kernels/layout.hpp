#pragma once

#include <cstdint>
#include <span>

#include <halcone/cone.hpp>

namespace halcone::kernels {

/// Throws InvalidInput, naming the cone, unless the cones are in order, disjoint, within `length` entries,
/// of sizes that their kinds allow, and have valid weights.
void validate_cones(std::span<const Cone> cones, const PowerWeights& weights, std::int64_t length);

/// The same, but it lets sparse semidefinite cones pass, without looking at their patterns.
void validate_any_cones(std::span<const Cone> cones, const PowerWeights& weights, std::int64_t length);

/// The kind of the dual cone, which has the same size, entry order and weights.
ConeKind dual_kind(ConeKind kind);

/// A name for people, such as "rotated second-order".
const char* cone_name(ConeKind kind);

}  // namespace halcone::kernels
