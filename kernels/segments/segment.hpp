// Second-order projection and segmented norms are planned alike, from a list of segments.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <halcone/cone.hpp>
#include <halcone/kernels/norms.hpp>

namespace halcone::kernels {

struct HeadedSegment {
  std::int32_t start;
  std::int32_t size;
  std::int32_t heads;  ///< Leading entries that the norm leaves out: 0, or a cone's 1 or 2.
};

/// The cones must be valid, and second-order or rotated second-order.
std::vector<HeadedSegment> headed_segments(std::span<const Cone> cones);

/// Throws InvalidInput, naming the segment, unless they are in order and disjoint.
std::vector<HeadedSegment> headed_segments(std::span<const Segment> segments);

}  // namespace halcone::kernels
