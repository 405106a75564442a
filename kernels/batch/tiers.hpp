// Work of uneven sizes, for a team that can divide itself.
//
// A divisible team is a team (cones/team.hpp) whose `reduce`, `sum` and `max` also sync, and which has
//   for_each_item(tiers, f)   calls f(part, item) for each item, on all the members of a part of the team
//   that
//                             suits the item's size, and then syncs
// A part is a team too, whose `leads()` is true on one member. host_team.hpp has the CPU's, and cuda/team.cuh
// the GPU's.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/batch/memory.hpp"

namespace halcone::kernels {

/// Items sorted by whether they suit a thread, a few lanes, a warp, a block or the whole team.
struct Tiers {
  static constexpr int count = 5;

  const std::int32_t* items = nullptr;
  std::array<std::int32_t, count + 1> starts{};
};

/// `work` has each item's number of operations, roughly.
Tiers place_tiers(const std::vector<std::int64_t>& work, Memory& memory);

}  // namespace halcone::kernels
