// The GPU's divisible team (batch/tiers.hpp): some lanes of a warp, a block, or a whole cooperative launch.
// The width is not a template parameter, so the code that a team runs is compiled only once.
#pragma once

#include <cooperative_groups.h>

#include "kernels/batch/cuda/memory.hpp"
#include "kernels/batch/team_launch.hpp"
#include "kernels/batch/tiers.hpp"
#include "kernels/cuda/teams.cuh"

namespace halcone::kernels {

class GpuTeam : public TeamReductions<GpuTeam> {
 public:
  /// The calling thread's team, in a kernel that `launch_teams` started. Every thread must call this once.
  __device__ static GpuTeam of_launch(int teams, double* exchange) {
    if (threadIdx.x == 0) {
      shared().exchange = exchange;
      shared().turn = 0;
    }
    __syncthreads();
    return GpuTeam(gridDim.x / teams * blockDim.x);
  }

  /// Which of the launch's teams this is.
  __device__ int index() const { return spans_blocks() ? 0 : blockIdx.x; }

  __device__ int members() const { return width_; }
  __device__ bool leads() const { return rank() == 0; }

  template <class F>
  __device__ void for_each(int begin, int end, const F& f) const {
    for (unsigned i = begin + rank(); i < static_cast<unsigned>(end); i += width_) f(static_cast<int>(i));
  }

  template <class F, class Combine>
  __device__ double reduce(int begin, int end, const F& f, Combine combine) const {
    double mine = Combine::identity;
    for_each(begin, end, [&](int i) { mine = combine(mine, static_cast<double>(f(i))); });
    if (width_ > warp_lanes) return combine_warps<Combine>(mine, spans_blocks());
    if (width_ == 1) return mine;
    for (int step = width_ / 2; step > 0; step /= 2)
      mine = combine(mine, __shfl_xor_sync(mask(), mine, step));
    __syncwarp(mask());
    return mine;
  }

  template <class F>
  __device__ void for_each_item(const Tiers& tiers, const F& f) const {
#pragma unroll 1
    for (int tier = 0; tier < Tiers::count; ++tier) {
      const int end = tiers.starts[tier + 1];
      if (tiers.starts[tier] == end) continue;
      const GpuTeam part(tier == 0   ? 1
                         : tier == 1 ? 4
                         : tier == 2 ? warp_lanes
                         : tier == 3 ? blockDim.x
                                     : width_);
      const int parts = width_ / part.width_;
      for (int k = tiers.starts[tier] + rank() / part.width_; k < end; k += parts) f(part, tiers.items[k]);
    }
    sync();
  }

  __device__ void sync() const {
    if (spans_blocks()) {
      sync_blocks();
    } else if (width_ > warp_lanes) {
      __syncthreads();
    } else if (width_ > 1) {
      __syncwarp(mask());
    }
  }

 private:
  struct Shared {
    double of_warp[TeamLaunch::most_threads / warp_lanes];
    double* exchange;
    int turn;  ///< Sums use the two halves of the exchange in turn, so that each needs only one sync.
  };

  __device__ explicit GpuTeam(unsigned width) : width_(width) {}

  __device__ static Shared& shared() {
    __shared__ Shared of_block;
    return of_block;
  }

  __device__ bool spans_blocks() const { return width_ > blockDim.x; }

  __device__ unsigned rank() const {
    return spans_blocks() ? blockIdx.x * blockDim.x + threadIdx.x : threadIdx.x & (width_ - 1);
  }

  __device__ unsigned mask() const {
    return ~0U >> (warp_lanes - width_) << (threadIdx.x & (warp_lanes - width_));
  }

  HALCONE_OUT_OF_LINE __device__ static void sync_blocks() { cooperative_groups::this_grid().sync(); }

  template <class Combine>
  HALCONE_OUT_OF_LINE __device__ static double combine_warps(double mine, bool across_blocks) {
    const unsigned lane = threadIdx.x % warp_lanes;
    mine = combine_lanes<warp_lanes>(mine, Combine{});
    __syncthreads();  // The previous call's readers are done.
    if (lane == 0) shared().of_warp[threadIdx.x / warp_lanes] = mine;
    if (threadIdx.x == 0 && across_blocks) shared().turn ^= 1;
    __syncthreads();
    mine = lane < blockDim.x / warp_lanes ? shared().of_warp[lane] : Combine::identity;
    mine = combine_lanes<warp_lanes>(mine, Combine{});
    if (!across_blocks) return mine;

    double* of_block = shared().exchange + shared().turn * TeamLaunch::most_blocks;
    if (threadIdx.x == 0) of_block[blockIdx.x] = mine;
    sync_blocks();
    mine = Combine::identity;
    for (unsigned block = lane; block < gridDim.x; block += warp_lanes)
      mine = Combine{}(mine, of_block[block]);
    return combine_lanes<warp_lanes>(mine, Combine{});
  }

  unsigned width_;
};

template <class Task>
void launch_teams(void (*kernel)(Task), Task task, const TeamLaunch& launch, Stream stream) {
  constexpr auto what = "launching teams of threads";
  void* arguments[] = {&task};
  const void* const untyped = reinterpret_cast<const void*>(kernel);  // CUDA 12.0 takes no other form here.
  if (launch.blocks_in_team == 1)
    return check(cudaLaunchKernel(untyped, launch.teams, launch.threads, arguments, 0, or_own_stream(stream)),
                 what);
  int gpu = 0;
  int processors = 0;
  int on_each = 0;
  check(cudaGetDevice(&gpu), what);
  check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, gpu), what);
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&on_each, kernel, launch.threads, 0), what);
  const int blocks = std::min(launch.blocks_in_team, processors * on_each);
  check(cudaLaunchCooperativeKernel(untyped, blocks, launch.threads, arguments, 0, or_own_stream(stream)),
        what);
}

}  // namespace halcone::kernels
