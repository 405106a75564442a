#pragma once

#include <span>

#include "kernels/cuda/runtime.hpp"
#include "kernels/jacobi_groups.hpp"

namespace halcone::kernels {

/// Projects small semidefinite blocks in one launch, each from its eigenvectors of the last call.
class JacobiPlan {
 public:
  /// On the current GPU.
  static int greatest_order();

  /// `blocks` come by decreasing order and are not empty. The first, largest block decides how many threads
  /// and how much shared memory every group gets.
  explicit JacobiPlan(std::span<const SemidefiniteBlock> blocks);

  void project(double* values, cudaStream_t stream);
  void forget(cudaStream_t stream);

 private:
  int threads_;
  DeviceArray<SemidefiniteBlock> blocks_;
  DeviceArray<JacobiGroup> groups_;
  DeviceArray<double> eigenvectors_;
  DeviceArray<int> ages_;
};

}  // namespace halcone::kernels
