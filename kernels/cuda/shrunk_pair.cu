#include <algorithm>
#include <cub/block/block_scan.cuh>

#include "kernels/cuda/shrunk_pair.hpp"

namespace halcone::kernels {
namespace {

constexpr const char* what = "shrinking the matrix";

enum Count { short_rows, long_rows, kept_entries, counts };

/// Reserves `wanted` places for each thread of a block, in the threads' order, and returns this thread's
/// first. `before` and `total` count within the block.
__device__ int reserve(std::int32_t* count, int wanted, int& before, int& total) {
  using Scan = cub::BlockScan<int, tile_threads>;
  __shared__ Scan::TempStorage storage;
  __shared__ int first;
  Scan(storage).ExclusiveSum(wanted, before, total);
  if (threadIdx.x == 0) first = total > 0 ? atomicAdd(count, total) : 0;
  __syncthreads();
  return first + before;
}

__global__ void __launch_bounds__(tile_threads)
    list_rows_kernel(const std::int32_t* starts, std::int32_t rows, const std::uint8_t* dropped,
                     std::int32_t* list, std::int32_t* count) {
  const std::int64_t row = std::int64_t{blockIdx.x} * tile_threads + threadIdx.x;
  const bool kept = row < rows && !dropped[row];
  const bool is_short = kept && starts[row + 1] - starts[row] <= ListedRows::longest_short_row;
  int before = 0, total = 0;
  const int place = reserve(count + short_rows, is_short, before, total);
  if (kept) list[is_short ? place : rows - 1 - atomicAdd(count + long_rows, 1)] = row;
}

struct FilteredTiles {
  DeviceTile* tiles;
  std::uint16_t* row_ends;
  std::int32_t* indices;
  void* values;
};

/// A block takes a tile, and each of its threads a run of at most 32 entries.
template <class Stored>
__global__ void __launch_bounds__(tile_threads)
    filter_tiles_kernel(TiledView whole, const std::uint8_t* dropped, FilteredTiles kept,
                        std::int32_t* count) {
  __shared__ unsigned masks[tile_threads];
  __shared__ int befores[tile_threads];
  DeviceTile tile = whole.tiles[blockIdx.x];
  const int run = tile.entries / tile_threads + 1;  // so that even the tile's end lies in some thread's run
  const int begin = threadIdx.x * run;
  const std::int32_t* indices = whole.indices + tile.first_entry + begin;
  const Stored* values = static_cast<const Stored*>(whole.values) + tile.first_entry + begin;
  unsigned mask = 0;
#pragma unroll 5
  for (int k = 0; k < run; ++k) {
    if (begin + k < tile.entries && !dropped[indices[k]]) mask |= 1U << k;
  }
  int before = 0, total = 0;
  int place = reserve(count + kept_entries, __popc(mask), before, total);
  masks[threadIdx.x] = mask;
  befores[threadIdx.x] = before;
  __syncthreads();
  if (tile.parts == 0 && threadIdx.x < tile.rows) {
    const int row = tile.first_row + threadIdx.x, end = whole.row_ends[row];
    kept.row_ends[row] = befores[end / run] + __popc(masks[end / run] & ((1U << end % run) - 1));
  }
  if (threadIdx.x == 0) {
    tile.first_entry = place;
    tile.entries = total;
    kept.tiles[blockIdx.x] = tile;
  }
  for (; mask != 0; mask &= mask - 1, ++place) {
    kept.indices[place] = indices[__ffs(mask) - 1];
    static_cast<Stored*>(kept.values)[place] = values[__ffs(mask) - 1];
  }
}

template <class T>
void make_room(DeviceArray<T>& array, std::size_t needed, std::size_t spare = 0) {
  if (array.size() >= needed) return;
  array = {};  // The old memory is freed first.
  array = DeviceArray<T>(needed + spare);
}

}  // namespace

void ShrunkPair::rebuild(const TiledMatrix& matrix, const TiledMatrix& transposed,
                         const std::uint8_t* dropped, std::int64_t entries, cudaStream_t stream) {
  const std::int32_t rows = matrix.rows.rows;
  const PackedValues& values = transposed.rows.values;
  make_room(list_, rows);
  make_room(counts_, counts);
  make_room(tiles_, transposed.tiles.size());
  make_room(row_ends_, transposed.row_ends.size());
  make_room(indices_, entries, entries / 8);
  make_room(values_, indices_.size() * values.width());

  check(cudaMemsetAsync(counts_.data(), 0, counts * sizeof(std::int32_t), stream), what);
  list_rows_kernel<<<(rows - 1) / tile_threads + 1, tile_threads, 0, stream>>>(
      matrix.rows.starts.data(), rows, dropped, list_.data(), counts_.data());
  const auto filter = values.packing == Packing::codes    ? filter_tiles_kernel<std::uint8_t>
                      : values.packing == Packing::floats ? filter_tiles_kernel<float>
                                                          : filter_tiles_kernel<double>;
  filter<<<tiles_.size(), tile_threads, 0, stream>>>(
      transposed.view(), dropped, {tiles_.data(), row_ends_.data(), indices_.data(), values_.data()},
      counts_.data());
  check_launch(what);
  const std::vector<std::int32_t> found = counts_.to_host(stream);
  listed_ = {list_.data(), list_.data() + rows - found[long_rows], found[short_rows], found[long_rows],
             matrix.rows.starts.data()};
}

TiledView ShrunkPair::view(const TiledMatrix& transposed) const {
  TiledView view = transposed.view();
  view.tiles = tiles_.data();
  view.row_ends = row_ends_.data();
  view.indices = indices_.data();
  view.values = values_.data();
  return view;
}

}  // namespace halcone::kernels
