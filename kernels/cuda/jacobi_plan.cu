#include "kernels/cuda/jacobi_plan.hpp"

#include <algorithm>
#include <vector>

#include "kernels/cuda/jacobi.cuh"
#include "kernels/cuda/teams.cuh"

namespace halcone::kernels {
namespace {

constexpr int least_threads = 128;

int tiles_of(int order) { return ((order + 1) / 2) * ((order + 1) / 2); }

/// Whole warps, for as many of the largest matrices as fit in the least block, or for one.
int threads_for(int order) {
  const int used = std::max(least_threads / tiles_of(order), 1) * tiles_of(order);
  return (used + warp_lanes - 1) / warp_lanes * warp_lanes;
}

std::vector<JacobiGroup> form_groups(std::span<const SemidefiniteBlock> blocks, int threads) {
  std::vector<JacobiGroup> groups;
  for (int i = 0; i < static_cast<int>(blocks.size()); ++i) {
    const int order = blocks[i].order;
    if (groups.empty() || groups.back().order != order || groups.back().count == threads / tiles_of(order)) {
      groups.push_back({i, 0, order});
    }
    ++groups.back().count;
  }
  return groups;
}

}  // namespace

JacobiPlan::JacobiPlan(std::span<const SemidefiniteBlock> blocks)
    : threads_(threads_for(blocks.front().order)),
      blocks_(blocks),
      groups_(form_groups(blocks, threads_)),
      eigenvectors_(groups_.size() * threads_ * 4),
      ages_(std::vector<int>(groups_.size())) {
  // The limit belongs to the kernel, not to this plan, so every plan asks for the same one.
  check(cudaFuncSetAttribute(jacobi::project_groups, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(jacobi::shared_bytes(jacobi::most_threads))),
        "reserving shared memory for semidefinite blocks");
}

void JacobiPlan::project(double* values, cudaStream_t stream) {
  jacobi::project_groups<<<groups_.size(), threads_, jacobi::shared_bytes(threads_), stream>>>(
      groups_.data(), blocks_.data(), values, eigenvectors_.data(), ages_.data());
  check_launch("projecting small semidefinite blocks");
}

void JacobiPlan::forget(cudaStream_t stream) {
  check(cudaMemsetAsync(ages_.data(), 0, ages_.size() * sizeof(int), stream), "dropping saved eigenvectors");
}

}  // namespace halcone::kernels
