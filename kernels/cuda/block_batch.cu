#include "kernels/cuda/block_batch.hpp"

#include <vector>

#include "kernels/cones/euclidean_norm.hpp"
#include "kernels/cones/semidefinite.hpp"
#include "kernels/cuda/teams.cuh"

namespace halcone::kernels {

/// A kernel's grid has a row of blocks for each matrix, and in it a block for each column.
struct BlockBatch::View {
  const SemidefiniteBlock* blocks;
  BlockMeasures* measures;
  double* column_norms;  ///< For each matrix, its packed columns' and then their changes'.
  int order;

  __device__ double* norms_of_columns() const { return column_norms + std::int64_t{2} * order * blockIdx.x; }
  __device__ std::int64_t column_start() const {
    return (std::int64_t{order} * blockIdx.x + blockIdx.y) * order;
  }
};

namespace {

constexpr int column_threads = 128;
using ColumnTeam = BlockTeam<column_threads>;

struct EntryChanges {
  const double* now;
  const double* before;

  __device__ double operator[](int i) const { return now[i] - before[i]; }
};

/// `last_iterates` is null unless these are iterates.
__global__ void __launch_bounds__(column_threads)
    measure_columns(BlockBatch::View batch, const double* values, double* last_iterates) {
  const SemidefiniteBlock block = batch.blocks[blockIdx.x];
  const int column = blockIdx.y;
  if (column >= block.order) return;
  const int size = block.order - column;
  const std::int64_t start = SemidefiniteCone::position(block.order, column, column);
  const double* const entries = values + block.start + start;
  const double norm = euclidean_norm(ColumnTeam{}, entries, 0, size);
  if (threadIdx.x == 0) batch.norms_of_columns()[column] = norm;
  if (!last_iterates) return;
  double* const last = last_iterates + SemidefiniteCone::size(batch.order) * blockIdx.x + start;
  const double change = euclidean_norm(ColumnTeam{}, EntryChanges{entries, last}, 0, size);
  if (threadIdx.x == 0) batch.norms_of_columns()[batch.order + column] = change;
  for (int i = threadIdx.x; i < size; i += column_threads) last[i] = entries[i];
}

/// `has_iterate` is null unless these are iterates.
__global__ void __launch_bounds__(column_threads) measure_blocks(BlockBatch::View batch, int* has_iterate) {
  const int order = batch.blocks[blockIdx.x].order;
  const double norm = euclidean_norm(ColumnTeam{}, batch.norms_of_columns(), 0, order);
  double change = 0;
  if (has_iterate && has_iterate[blockIdx.x])
    change = euclidean_norm(ColumnTeam{}, batch.norms_of_columns() + batch.order, 0, order) / norm;
  __syncthreads();
  if (threadIdx.x > 0) return;
  batch.measures[blockIdx.x] = {norm, isfinite(change) ? change : 0.0};
  if (has_iterate) has_iterate[blockIdx.x] = 1;
}

__global__ void unpack_blocks(BlockBatch::View batch, const double* values, double* matrices) {
  const SemidefiniteBlock block = batch.blocks[blockIdx.x];
  const double norm = batch.measures[blockIdx.x].norm;
  const int column = blockIdx.y;
  const bool usable = norm > 0.0 && isfinite(norm) && column < block.order;
  double* const out = matrices + batch.column_start();
  for (int row = threadIdx.x; row < batch.order; row += column_threads) {
    out[row] = usable && row < block.order
                   ? values[block.start + SemidefiniteCone::position(block.order, row, column)] / norm *
                         SemidefiniteCone::unpacking(row, column)
                   : 0.0;
  }
}

__global__ void pack_blocks(BlockBatch::View batch, const double* matrices, double shift, double* values) {
  const SemidefiniteBlock block = batch.blocks[blockIdx.x];
  const double norm = batch.measures[blockIdx.x].norm;
  const int column = blockIdx.y;
  const double* const in = matrices + batch.column_start();
  for (int row = column + threadIdx.x; row < block.order; row += column_threads) {
    values[block.start + SemidefiniteCone::position(block.order, row, column)] =
        (in[row] + (row == column ? shift : 0.0)) * SemidefiniteCone::packing(row, column) * norm;
  }
}

}  // namespace

BlockBatch::BlockBatch(std::span<const SemidefiniteBlock> blocks)
    : order_((blocks.front().order + 3) / 4 * 4),  // Each column then begins on a sector of memory.
      blocks_(blocks),
      measures_(blocks.size()),
      column_norms_(2 * blocks.size() * order_),
      last_iterates_(blocks.size() * SemidefiniteCone::size(order_)),
      has_iterate_(std::vector<int>(blocks.size())) {}

BlockBatch::View BlockBatch::view() const {
  return {blocks_.data(), measures_.data(), column_norms_.data(), order_};
}

void BlockBatch::measure(const double* values, bool is_iterate, cudaStream_t stream) const {
  measure_columns<<<dim3(count(), order_), column_threads, 0, stream>>>(
      view(), values, is_iterate ? last_iterates_.data() : nullptr);
  measure_blocks<<<count(), column_threads, 0, stream>>>(view(), is_iterate ? has_iterate_.data() : nullptr);
  check_launch("measuring semidefinite blocks");
}

void BlockBatch::forget(cudaStream_t stream) const {
  check(cudaMemsetAsync(has_iterate_.data(), 0, count() * sizeof(int), stream), "dropping the last iterate");
}

void BlockBatch::unpack(const double* values, double* matrices, cudaStream_t stream) const {
  unpack_blocks<<<dim3(count(), order_), column_threads, 0, stream>>>(view(), values, matrices);
  check_launch("unpacking semidefinite blocks");
}

void BlockBatch::pack(const double* matrices, double shift, double* values, cudaStream_t stream) const {
  pack_blocks<<<dim3(count(), order_), column_threads, 0, stream>>>(view(), matrices, shift, values);
  check_launch("packing semidefinite blocks");
}

}  // namespace halcone::kernels
