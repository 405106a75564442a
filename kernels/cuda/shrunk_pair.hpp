// A matrix and its transpose without some of the matrix's rows. Vectors keep their numbering.
#pragma once

#include "kernels/cuda/tiled_matrix.hpp"

namespace halcone::kernels {

/// The rows of a matrix that a sweep visits. A short row gets a thread, and a long one a warp.
struct ListedRows {
  static constexpr int longest_short_row = 32;

  const std::int32_t* short_rows;
  const std::int32_t* long_rows;
  std::int32_t short_count, long_count;
  const std::int32_t* starts;  ///< of all the rows

  HALCONE_HOST_DEVICE int long_blocks() const { return (long_count + rows_per_block - 1) / rows_per_block; }
  int blocks() const { return long_blocks() + (short_count + tile_threads - 1) / tile_threads; }

  static constexpr int rows_per_block = tile_threads / 32;
};

/// It keeps its memory from one use to the next. Where things lie in it varies from run to run, but no sum
/// depends on that.
class ShrunkPair {
 public:
  /// Keeps the rows of `matrix` that are not `dropped`, which have at most `entries` entries. Both matrices
  /// must have one section. It waits for the stream.
  void rebuild(const TiledMatrix& matrix, const TiledMatrix& transposed, const std::uint8_t* dropped,
               std::int64_t entries, cudaStream_t stream);

  const ListedRows& listed() const { return listed_; }

  /// The transpose's own tiles, with only the entries that are kept.
  TiledView view(const TiledMatrix& transposed) const;

 private:
  ListedRows listed_{};
  DeviceArray<std::int32_t> list_;  ///< the short rows from its start, and the long ones from its end
  DeviceArray<std::int32_t> counts_;
  DeviceArray<DeviceTile> tiles_;
  DeviceArray<std::uint16_t> row_ends_;
  DeviceArray<std::int32_t> indices_;
  DeviceArray<std::byte> values_;
};

}  // namespace halcone::kernels
