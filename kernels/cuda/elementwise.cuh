// Kernels that visit every index of a range.
#pragma once

#include <cstdint>
#include <cub/block/block_reduce.cuh>

namespace halcone::kernels {

inline constexpr int elementwise_threads = 256;

/// Fixed, so that a reduction's order does not depend on the device.
inline constexpr int most_reduction_blocks = 1024;
inline constexpr std::size_t most_total_words = 16;

template <class Work>
__global__ void for_each_kernel(std::int64_t size, Work work) {
  const std::int64_t i = std::int64_t{blockIdx.x} * elementwise_threads + threadIdx.x;
  if (i < size) work(i);
}

struct MergeTotals {
  template <class Totals>
  __device__ Totals operator()(Totals a, const Totals& b) const {
    a.merge(b);
    return a;
  }
};

/// Totals is a struct of doubles. The block that finishes last merges all the blocks' totals, in their own
/// order.
template <class Totals, class Add>
__global__ void __launch_bounds__(elementwise_threads)
    reduce_kernel(std::int64_t size, Add add, double* block_totals, unsigned* blocks_done, Totals* result) {
  constexpr int words = sizeof(Totals) / sizeof(double);
  static_assert(words <= most_total_words);
  using BlockReduce = cub::BlockReduce<Totals, elementwise_threads>;
  __shared__ typename BlockReduce::TempStorage storage;

  Totals totals{};
  const std::int64_t stride = std::int64_t{gridDim.x} * elementwise_threads;
  for (std::int64_t i = blockIdx.x * elementwise_threads + threadIdx.x; i < size; i += stride) add(i, totals);
  totals = BlockReduce(storage).Reduce(totals, MergeTotals{});

  if (gridDim.x > 1) {
    bool last = false;
    if (threadIdx.x == 0) {
      reinterpret_cast<Totals*>(block_totals)[blockIdx.x] = totals;
      __threadfence();
      last = atomicInc(blocks_done, gridDim.x - 1) == gridDim.x - 1;
      __threadfence();
    }
    if (!__syncthreads_or(last)) return;
    totals = {};
    for (unsigned block = threadIdx.x; block < gridDim.x; block += elementwise_threads) {
      double fresh[words];
      for (int word = 0; word < words; ++word) fresh[word] = __ldcg(block_totals + block * words + word);
      Totals part;
      memcpy(&part, fresh, sizeof part);
      totals.merge(part);
    }
    totals = BlockReduce(storage).Reduce(totals, MergeTotals{});
  }
  if (threadIdx.x == 0) *result = totals;
}

}  // namespace halcone::kernels
