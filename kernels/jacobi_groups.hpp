// How small semidefinite blocks are assigned to a GPU's threads; cuda/jacobi.cuh projects them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "kernels/routes.hpp"

namespace halcone::kernels {

inline constexpr int greatest_jacobi_order = 64;

/// Consecutive blocks of one order that share a block of threads.
struct JacobiGroup {
  int first;
  int count;
  int order;
};

/// The threads that a matrix needs.
constexpr int jacobi_tiles(int order) { return ((order + 1) / 2) * ((order + 1) / 2); }

constexpr std::size_t jacobi_shared_bytes(int threads) {
  return threads * (10 * sizeof(double) + sizeof(int));
}

/// The threads of a group: enough for as many matrices of this order as fit in 128 threads, and for at least
/// one, rounded up to whole warps.
constexpr int jacobi_threads(int order) {
  constexpr int least_threads = 128;
  constexpr int warp = 32;
  const int used = std::max(least_threads / jacobi_tiles(order), 1) * jacobi_tiles(order);
  return (used + warp - 1) / warp * warp;
}

/// The greatest order whose group fits in this much shared memory. Turing GPUs have too little for 64.
constexpr int greatest_jacobi_order_within(std::size_t shared_bytes) {
  int order = greatest_jacobi_order;
  while (order > 1 && jacobi_shared_bytes(jacobi_threads(order)) > shared_bytes) --order;
  return order;
}

inline std::vector<JacobiGroup> form_jacobi_groups(std::span<const SemidefiniteBlock> blocks, int threads) {
  std::vector<JacobiGroup> groups;
  for (int i = 0; i < static_cast<int>(blocks.size()); ++i) {
    const int order = blocks[i].order;
    if (groups.empty() || groups.back().order != order ||
        groups.back().count == threads / jacobi_tiles(order)) {
      groups.push_back({i, 0, order});
    }
    ++groups.back().count;
  }
  return groups;
}

}  // namespace halcone::kernels
