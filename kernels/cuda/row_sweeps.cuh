// Sweeps that give each row a thread or a warp, so that there are no tiles to look up, no shared memory and
// no barriers. None of the rows is in a cone.
#pragma once

#include "kernels/cuda/shrunk_pair.hpp"
#include "kernels/cuda/tiled_sweep.cuh"

namespace halcone::kernels {

template <Spread How, class Step>
__device__ void sweep_row(const TiledView& matrix, int row, int begin, int length, const double* x,
                          const Step& step, int offset) {
  constexpr int lanes = How == Spread::across_warp ? warp_lanes : 1;
  const auto entry = step.load(row, 0);
  double product = 0;
  for (int done = 0; done == 0 || done < length; done += lanes * entries_per_thread) {
    ThreadEntries<How> entries(matrix, begin + done, length - done);
    if (done == 0) wait_for_input();
    entries.template gather<Product>(x);
#pragma unroll
    for (const double term : entries.value) product += term;
  }
  product = combine_lanes<lanes>(product, Combine<Product>{});
  if (threadIdx.x % lanes != 0) return;
  const double halpern_weight = step.halpern_weight(offset);
  finish_row(step, row, entry, halpern_weight, step.boxed(entry, halpern_weight, product));
}

/// For a matrix whose rows are all short, as the columns of network and assignment problems are.
template <class Step>
__global__ void __launch_bounds__(tile_threads, 6)
    short_row_sweep_kernel(TiledView matrix, ShortRows shape, const double* x, Step step, int offset) {
  const std::int64_t row = std::int64_t{blockIdx.x} * tile_threads + threadIdx.x;
  if (row >= shape.rows) return;
  const int begin = shape.starts ? __ldg(shape.starts + row) : row * shape.longest;
  const int length = shape.starts ? __ldg(shape.starts + row + 1) - begin : shape.longest;
  sweep_row<Spread::own_row>(matrix, row, begin, length, x, step, offset);
}

/// The long rows take the first blocks, so that they start soonest.
template <class Step>
__global__ void __launch_bounds__(tile_threads, 5)
    listed_row_sweep_kernel(TiledView matrix, ListedRows list, const double* x, Step step, int offset) {
  const std::int64_t thread = std::int64_t{blockIdx.x} * tile_threads + threadIdx.x;
  const std::int64_t place = thread - std::int64_t{list.long_blocks()} * tile_threads;
  const bool is_long = thread / warp_lanes < list.long_count;
  if (!is_long && (place < 0 || place >= list.short_count)) return;
  const int row = is_long ? list.long_rows[thread / warp_lanes] : list.short_rows[place];
  const int begin = __ldg(list.starts + row), length = __ldg(list.starts + row + 1) - begin;
  if (is_long) return sweep_row<Spread::across_warp>(matrix, row, begin, length, x, step, offset);
  sweep_row<Spread::own_row>(matrix, row, begin, length, x, step, offset);
}

}  // namespace halcone::kernels
