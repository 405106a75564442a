// How a GPU's divisible teams (tiers.hpp) share out the problems of a batch.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace halcone::kernels {

/// Either each block is a team, or all the blocks are one. A team takes one problem after another.
struct TeamLaunch {
  static constexpr int most_threads = 512;
  static constexpr int most_blocks = 1024;

  int threads;  ///< in each block
  int teams;
  int blocks_in_team;  ///< at most; a launch takes fewer if the GPU cannot run them all at once

  /// For `count` problems, in each of which a pass takes `work` operations and a team needs `team_bytes`.
  static TeamLaunch choose(std::int64_t count, std::int64_t work, std::size_t team_bytes,
                           std::size_t free_bytes) {
    constexpr std::int64_t work_of_thread = 32;
    constexpr std::int64_t threads_to_fill = 1 << 18;
    const std::int64_t wanted = work / work_of_thread;
    // A block gets through this much work in the time that all the blocks take to sync for a pass.
    constexpr std::int64_t work_of_sync = 30'000;
    if (work > work_of_sync * std::min<std::int64_t>(count, 128)) {
      const auto blocks = std::clamp<std::int64_t>(4 * wanted / most_threads, 2, most_blocks);
      return {most_threads, 1, static_cast<int>(blocks)};
    }
    const auto threads =
        std::bit_ceil(static_cast<unsigned>(std::clamp<std::int64_t>(wanted, 32, most_threads)));
    const auto in_memory = static_cast<std::int64_t>(free_bytes / 2 / std::max<std::size_t>(team_bytes, 1));
    const std::int64_t teams = std::min({count, threads_to_fill / threads, in_memory});
    return {static_cast<int>(threads), static_cast<int>(std::max<std::int64_t>(teams, 1)), 1};
  }
};

/// The doubles of device memory through which the blocks of one team pass their sums.
inline constexpr int team_exchange_size = 2 * TeamLaunch::most_blocks;

}  // namespace halcone::kernels
