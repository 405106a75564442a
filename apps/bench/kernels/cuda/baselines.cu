#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_segmented_reduce.cuh>
#include <cub/thread/thread_search.cuh>

#include "apps/bench/kernels/cuda/baselines.hpp"
#include "kernels/segments/operations.hpp"

namespace halcone::bench {
namespace {

using namespace kernels;

constexpr int threads = 256;

template <class Work>
__global__ void run_each(int count, Work work) {
  const unsigned i = blockIdx.x * threads + threadIdx.x;
  if (i < count) work(static_cast<int>(i));
}

template <class Work>
void for_each(int count, cudaStream_t stream, Work work) {
  run_each<<<(count - 1) / threads + 1, threads, 0, stream>>>(count, work);
  check_launch("launching a baseline");
}

template <class T>
struct Square {
  __host__ __device__ T operator()(T value) const { return value * value; }
};

/// With no workspace, it only returns how many bytes it needs.
template <class T>
std::size_t sum_squares(const DeviceArray<std::byte>& workspace, const T* values, T* sums, int count,
                        const int* begins, const int* ends, cudaStream_t stream) {
  std::size_t bytes = workspace.size();
  check(cub::DeviceSegmentedReduce::Sum(workspace.data(), bytes,
                                        thrust::make_transform_iterator(values, Square<T>{}), sums, count,
                                        begins, ends, stream),
        "running CUB's segmented reduce");
  return bytes;
}

void index_cones(const HeadedSegment* cones, int count, int entries, int* starts, int* tail_starts,
                 int* owners) {
  for_each(count + 1, nullptr, [=] __device__(int k) {
    starts[k] = k < count ? cones[k].start : entries;
    if (k < count) tail_starts[k] = cones[k].start + cones[k].heads;
  });
  for_each(entries, nullptr, [=] __device__(int i) {
    const int k = cub::UpperBound(starts, count, i) - 1;
    owners[i] = i < tail_starts[k] ? -1 : k;
  });
  check(cudaDeviceSynchronize(), "indexing the cones");
}

}  // namespace

Baselines::Baselines(const Batch& batch)
    : count_(static_cast<int>(batch.cones.size())),
      entries_(batch.entries),
      cones_(headed_segments(batch.cones)),
      starts_(count_ + 1),
      tail_starts_(count_),
      owners_(entries_),
      factors_(count_),
      workspace_(sum_squares<double>({}, nullptr, nullptr, count_, nullptr, nullptr, nullptr)) {
  index_cones(cones_.data(), count_, entries_, starts_.data(), tail_starts_.data(), owners_.data());
}

void Baselines::project_by_thread(double* values, cudaStream_t stream) const {
  for_each(count_, stream, [values, cones = cones_.data()] __device__(int k) {
    const HeadedSegment cone = cones[k];
    project_radially(SoloTeam{}, ConeView{values + cone.start, cone.size}, EitherSecondOrderCone{cone.heads});
  });
}

void Baselines::project_with_cub(double* values, cudaStream_t stream) const {
  double* const factors = factors_.data();
  sum_squares(workspace_, values, factors, count_, tail_starts_.data(), starts_.data() + 1, stream);
  for_each(count_, stream, [values, factors, cones = cones_.data()] __device__(int k) {
    const int heads = cones[k].heads;
    double* const v = values + cones[k].start;
    const RadialStep step = EitherSecondOrderCone{heads}.step(v[0], v[heads - 1], sqrt(factors[k]));
    write_heads(step, heads, v);
    factors[k] = step.shrink;
  });
  for_each(entries_, stream, [values, factors, owners = owners_.data()] __device__(int i) {
    if (owners[i] >= 0) values[i] *= factors[owners[i]];
  });
}

template <class T>
void Baselines::sum_squares_with_cub(const T* values, T* sums, cudaStream_t stream) const {
  sum_squares(workspace_, values, sums, count_, starts_.data(), starts_.data() + 1, stream);
}

template void Baselines::sum_squares_with_cub(const double*, double*, cudaStream_t) const;
template void Baselines::sum_squares_with_cub(const float*, float*, cudaStream_t) const;

}  // namespace halcone::bench
