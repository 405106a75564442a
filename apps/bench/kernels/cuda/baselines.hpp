// The usual ways to project and to take norms on a GPU.
#pragma once

#include "apps/bench/kernels/batch.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/segments/segment.hpp"

namespace halcone::bench {

class Baselines {
 public:
  explicit Baselines(const Batch& batch);

  void project_by_thread(double* values, cudaStream_t stream) const;

  /// cub::DeviceSegmentedReduce over the tails, a kernel for the heads, and one that scales every entry.
  void project_with_cub(double* values, cudaStream_t stream) const;

  /// cub::DeviceSegmentedReduce alone, which leaves the roots untaken.
  template <class T>
  void sum_squares_with_cub(const T* values, T* sums, cudaStream_t stream) const;

 private:
  int count_;
  int entries_;
  kernels::DeviceArray<kernels::HeadedSegment> cones_;
  kernels::DeviceArray<int> starts_;  ///< With the end of the last cone.
  kernels::DeviceArray<int> tail_starts_;
  kernels::DeviceArray<int> owners_;  ///< Each tail entry's cone, and −1 for a head.
  kernels::DeviceArray<double> factors_;
  kernels::DeviceArray<std::byte> workspace_;
};

}  // namespace halcone::bench
