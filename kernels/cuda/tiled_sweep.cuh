// The fused sweep: one kernel multiplies, steps, projects small cones and stores.
#pragma once

#include "kernels/cuda/teams.cuh"
#include "kernels/cuda/tiled_matrix.hpp"

namespace halcone::kernels {

/// A sweep may start while the other side's sweep is finishing, and load whatever that sweep does not write.
/// This function waits for that sweep to end, and then lets the next sweep start early in the same way.
__device__ inline void wait_for_input() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

template <class Reduction>
struct Combine {
  __device__ double operator()(double a, double b) const { return Reduction::combine(a, b); }
};

/// Whether a range of entries is spread over a block's threads or a warp's, or all belongs to one thread.
enum class Spread { across_block, across_warp, own_row };

/// A thread's first few entries of a range. All its loads are in flight before any is used.
template <Spread How = Spread::across_block>
struct ThreadEntries {
  int index[entries_per_thread];
  double value[entries_per_thread];

  __device__ static int place(int j) {
    if (How == Spread::across_warp) return WarpTeam::rank() + j * warp_lanes;
    return How == Spread::own_row ? j : threadIdx.x + j * tile_threads;
  }

  /// A thread that reads along its own row returns to the same cache lines, so only its loads stay cached.
  template <class T>
  __device__ static T read(const T* pointer) {
    return How == Spread::own_row ? __ldg(pointer) : __ldcs(pointer);
  }

  template <class Stored, class Decode>
  __device__ void load_as(const TiledView& matrix, int first, int count, const Decode& decode) {
    const Stored* values = static_cast<const Stored*>(matrix.values) + first;
    const std::int32_t* indices = matrix.indices + first;
    Stored stored[entries_per_thread];
#pragma unroll
    for (int j = 0; j < entries_per_thread; ++j) {
      index[j] = place(j) < count ? read(indices + place(j)) : -1;
      stored[j] = place(j) < count ? read(values + place(j)) : Stored{};
    }
#pragma unroll
    for (int j = 0; j < entries_per_thread; ++j) value[j] = decode(stored[j]);
  }

  __device__ ThreadEntries(const TiledView& matrix, int first, int count) {
    if (matrix.packing == Packing::codes) {
      load_as<unsigned char>(matrix, first, count, [&](int code) { return __ldg(matrix.table + code); });
    } else if (matrix.packing == Packing::floats) {
      load_as<float>(matrix, first, count, [](float stored) { return double{stored}; });
    } else {
      load_as<double>(matrix, first, count, [](double stored) { return stored; });
    }
  }

  /// Turns each value into its term.
  template <class Reduction>
  __device__ void gather(const double* x) {
    double gathered[entries_per_thread];
#pragma unroll
    for (int j = 0; j < entries_per_thread; ++j) gathered[j] = index[j] >= 0 ? x[index[j]] : 0;
#pragma unroll
    for (int j = 0; j < entries_per_thread; ++j)
      value[j] = index[j] >= 0 ? Reduction::term(value[j], gathered[j]) : 0;
  }
};

/// Which of a tile's rows a thread helps to sum. The first of a row's lanes owns the row.
struct RowShare {
  int local;
  int lane;
  bool owner;

  __device__ explicit RowShare(const DeviceTile& tile)
      : local(threadIdx.x >> tile.lane_shift),
        lane(threadIdx.x - (local << tile.lane_shift)),
        owner(lane == 0 && local < tile.rows) {}
};

/// Reduces one part of a long row. The block that finishes last combines the parts, in their own order, and
/// returns true.
template <class Reduction>
__device__ bool reduce_part(const TiledView& matrix, const DeviceTile& tile, const double* x,
                            double& result) {
  using Block = BlockTeam<tile_threads>;
  double sum = 0;
  for (int done = 0; done == 0 || done < tile.entries; done += tile_entries) {
    ThreadEntries<> entries(matrix, tile.first_entry + done, tile.entries - done);
    if (done == 0) wait_for_input();
    entries.gather<Reduction>(x);
#pragma unroll
    for (const double term : entries.value) sum = Reduction::combine(sum, term);
  }
  result = Block::combine_all(sum, Combine<Reduction>{});
  if (tile.parts == 1) return true;

  bool last = false;
  if (threadIdx.x == 0) {
    matrix.part_sums[blockIdx.x] = result;
    __threadfence();
    last = atomicInc(matrix.parts_done + tile.first_part, tile.parts - 1) == tile.parts - 1;
    __threadfence();
  }
  if (!__syncthreads_or(last)) return false;
  sum = 0;
  for (int part = threadIdx.x; part < tile.parts; part += tile_threads) {
    sum = Reduction::combine(sum, __ldcg(matrix.part_sums + tile.first_part + part));
  }
  result = Block::combine_all(sum, Combine<Reduction>{});
  return true;
}

/// Reduces a tile of whole rows through `terms`, in shared memory. Each row's owner gets its result.
template <class Reduction>
__device__ double reduce_whole_rows(const TiledView& matrix, const DeviceTile& tile, const RowShare& share,
                                    const double* x, double* terms) {
  const bool has_row = share.local < tile.rows;
  const std::uint16_t* end_of_row = matrix.row_ends + tile.first_row + share.local;
  const int begin = has_row && share.local > 0 ? __ldg(end_of_row - 1) : 0;
  const int end = has_row ? __ldg(end_of_row) : 0;
  ThreadEntries<> entries(matrix, tile.first_entry, tile.entries);
  wait_for_input();
  entries.gather<Reduction>(x);
#pragma unroll
  for (int j = 0; j < entries_per_thread; ++j) {
    if (entries.index[j] >= 0) terms[entries.place(j)] = entries.value[j];
  }
  __syncthreads();

  // A row far longer than its neighbours would hold its whole warp up, so the warp sums it together.
  constexpr int most_terms_per_lane = 16;
  const int lanes = 1 << tile.lane_shift;
  const bool outsized = lanes < warp_lanes && end - begin > most_terms_per_lane * lanes;
  double sum = 0;
  if (!outsized) {
#pragma unroll 2
    for (int k = begin + share.lane; k < end; k += lanes) sum = Reduction::combine(sum, terms[k]);
  }
  for (int step = lanes / 2; step > 0; step /= 2)
    sum = Reduction::combine(sum, __shfl_xor_sync(~0U, sum, step));
  for (unsigned waiting = __ballot_sync(~0U, outsized && share.owner); waiting; waiting &= waiting - 1) {
    const int owner = __ffs(waiting) - 1;
    const int owner_end = __shfl_sync(~0U, end, owner);
    double part = 0;
#pragma unroll 2
    for (int k = __shfl_sync(~0U, begin, owner) + WarpTeam::rank(); k < owner_end; k += warp_lanes) {
      part = Reduction::combine(part, terms[k]);
    }
    part = combine_lanes<warp_lanes>(part, Combine<Reduction>{});
    if (WarpTeam::rank() == owner) sum = part;
  }
  return sum;
}

/// Returns false if another block will finish the tile's row.
template <class Reduction>
__device__ bool reduce_tile(const TiledView& matrix, const DeviceTile& tile, const RowShare& share,
                            const double* x, double& result) {
  __shared__ double terms[tile_entries];
  if (tile.parts > 0) return reduce_part<Reduction>(matrix, tile, x, result);
  result = reduce_whole_rows<Reduction>(matrix, tile, share, x, terms);
  return true;
}

template <class Reduction>
__global__ void __launch_bounds__(tile_threads, 5)
    reduce_rows_kernel(TiledView matrix, const double* x, double* results) {
  const DeviceTile tile = matrix.tiles[blockIdx.x];
  const RowShare share(tile);
  double result = 0;
  if (reduce_tile<Reduction>(matrix, tile, share, x, result) && share.owner)
    results[tile.first_row + share.local] = result;
}

template <class Team>
__device__ void project_fused(const Team& team, TileCone cone, double* tile_values) {
  const ConeView view{tile_values + cone.start, cone.size};
  if (cone.kind == ConeKind::second_order) {
    SecondOrderCone::project(team, view);
  } else {
    RotatedSecondOrderCone::project(team, view);
  }
}

/// Projects a block's cones, in shared memory. Every thread must call this.
__device__ inline void project_tile(const TileCone* cones, int count, int thread_cones, double* values) {
  __syncthreads();
  for (int c = threadIdx.x; c < thread_cones; c += blockDim.x) project_fused(SoloTeam{}, cones[c], values);
  // Larger cones go to the last warps, which the small ones are least likely to be using.
  const int warps = blockDim.x / warp_lanes;
  for (int c = thread_cones + warps - 1 - threadIdx.x / warp_lanes; c < count; c += warps) {
    project_fused(WarpTeam{}, cones[c], values);
  }
  __syncthreads();
}

template <class Step>
__device__ void finish_row(const Step& step, int row, const typename Step::Entry& entry,
                           double halpern_weight, double next) {
  // Most variables of a linear program rest on a bound, and then there is nothing to write.
  const double state = step.new_state(entry, halpern_weight, next);
  if (state != entry.state) step.state[row] = state;
  if (step.records()) step.record(row, entry, halpern_weight, next);
}

/// At most four blocks run on a multiprocessor. A fifth would hide more latency, but spilling registers would
/// cost more than that saves.
template <class Step, bool Cones>
__global__ void __launch_bounds__(tile_threads, 4)
    sweep_kernel(TiledView matrix, const double* x, Step step, int offset) {
  const DeviceTile tile = matrix.tiles[blockIdx.x];
  const RowShare share(tile);
  const int row = tile.first_row + share.local;
  typename Step::Entry entry{};
  if (share.owner) entry = step.load(row, 0);
  const Role role = Cones && share.owner && !tile.only_boxes ? matrix.roles[row] : Role::box;

  double product = 0;
  if (!reduce_tile<Product>(matrix, tile, share, x, product)) return;
  const double halpern_weight = step.halpern_weight(offset);
  double next = role == Role::box ? step.boxed(entry, halpern_weight, product)
                                  : step.before_projection(entry, halpern_weight, product);
  if constexpr (Cones) {
    __shared__ double points[tile_threads];
    if (tile.cones > 0) {
      if (role == Role::fused) points[share.local] = next;
      project_tile(matrix.cones + tile.first_cone, tile.cones, tile.thread_cones, points);
      if (role == Role::fused) next = step.after_projection(entry, points[share.local]);
    }
  }
  if (role == Role::deferred) {
    matrix.deferred[row] = next;
  } else if (share.owner) {
    finish_row(step, row, entry, halpern_weight, next);
  }
}

/// The rest of a sweep whose products cuSPARSE has made.
template <class Step>
__global__ void step_rows_kernel(TiledView matrix, int rows, const double* products, Step step, int offset) {
  const std::int64_t row = std::int64_t{blockIdx.x} * tile_threads + threadIdx.x;
  if (row >= rows) return;
  const auto entry = step.load(row, 0);
  const double halpern_weight = step.halpern_weight(offset);
  if (matrix.roles && matrix.roles[row] != Role::box) {
    matrix.deferred[row] = step.before_projection(entry, halpern_weight, products[row]);
  } else {
    finish_row(step, row, entry, halpern_weight, step.boxed(entry, halpern_weight, products[row]));
  }
}

template <class Step>
__global__ void finish_deferred_kernel(TiledView matrix, int begin, int end, Step step, int offset) {
  const std::int64_t row = begin + std::int64_t{blockIdx.x} * tile_threads + threadIdx.x;
  if (row >= end || matrix.roles[row] != Role::deferred) return;
  const auto entry = step.load(row, 0);
  finish_row(step, row, entry, step.halpern_weight(offset),
             step.after_projection(entry, matrix.deferred[row]));
}

}  // namespace halcone::kernels
