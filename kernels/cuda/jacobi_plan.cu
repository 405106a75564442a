#include "kernels/cuda/jacobi_plan.hpp"

#include <vector>

#include "kernels/cuda/jacobi.cuh"

namespace halcone::kernels {
namespace {

/// A block of threads takes a group.
__global__ void __launch_bounds__(jacobi::most_threads)
    project_groups(const JacobiGroup* groups, const SemidefiniteBlock* blocks, double* values, double* saved,
                   int* ages) {
  extern __shared__ jacobi::Rotation shared[];
  jacobi::project_group(groups, blockIdx.x, blocks, values, saved, ages, shared);
}

}  // namespace

int JacobiPlan::greatest_order() { return greatest_jacobi_order_within(most_shared_bytes()); }

JacobiPlan::JacobiPlan(std::span<const SemidefiniteBlock> blocks)
    : threads_(jacobi_threads(blocks.front().order)),
      blocks_(blocks),
      groups_(form_jacobi_groups(blocks, threads_)),
      eigenvectors_(groups_.size() * threads_ * 4),
      ages_(std::vector<int>(groups_.size())) {
  // The limit belongs to the kernel, not to this plan, so every plan asks for the same one.
  check(cudaFuncSetAttribute(project_groups, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(jacobi_shared_bytes(jacobi_threads(greatest_order())))),
        "reserving shared memory for semidefinite blocks");
}

void JacobiPlan::project(double* values, cudaStream_t stream) {
  project_groups<<<groups_.size(), threads_, jacobi_shared_bytes(threads_), stream>>>(
      groups_.data(), blocks_.data(), values, eigenvectors_.data(), ages_.data());
  check_launch("projecting small semidefinite blocks");
}

void JacobiPlan::forget(cudaStream_t stream) {
  check(cudaMemsetAsync(ages_.data(), 0, ages_.size() * sizeof(int), stream), "dropping saved eigenvectors");
}

}  // namespace halcone::kernels
