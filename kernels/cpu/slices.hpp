// The entries of the CPU's sparse matrix, laid out so that short rows cost no mispredicted branches.
//
// Within a tile, rows are sorted by length and stored eight abreast in slices, padded with zeros. A long row
// fills all eight lanes of a slice of its own.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "kernels/cpu/dispatch.hpp"
#include "kernels/cpu/threads.hpp"
#include "kernels/sparse/rows.hpp"
#include "kernels/sparse/tiling.hpp"

namespace halcone::kernels {

/// Some of a matrix's rows, with their numbers.
struct PickedRows {
  std::vector<std::int32_t> numbers;
  OwnedRows rows;
};

class Slices {
 public:
  static constexpr int tile_rows = 512;
  using TileBuffer = std::array<double, tile_rows + 1>;  // The last place takes the sums of unused lanes.

  Slices() = default;
  Slices(const RowsView& matrix, std::span<const Tile> tiles, int threads, const Poll& poll);

  /// Becomes a copy of `whole` without the entries of the `dropped` columns. It reuses its memory.
  void copy_without_columns(const Slices& whole, std::span<const Tile> tiles, const std::uint8_t* dropped);

  /// The rows that are not `dropped`, tile by tile.
  void pick_rows(std::span<const Tile> tiles, const std::uint8_t* dropped, PickedRows& picked) const;

  int threads() const { return static_cast<int>(shares_.size()) - 1; }

  /// Calls `work(tile)` for each tile, on threads that have about equal work.
  template <class Work>
  void for_each_tile(const Work& work) const {
    for_each_share(threads(), [&](int share) {
      run_vectorised([&] {
        for (std::size_t tile = shares_[share]; tile < shares_[share + 1]; ++tile) work(tile);
      });
    });
  }

  /// Reduces each of a tile's rows against x, into a TileBuffer.
  template <class Reduction>
  void reduce_tile(std::size_t tile, const double* x, double* sums) const {
    if (doubles_.empty()) return reduce_slices<Reduction>(tile, floats_.data(), x, sums);
    reduce_slices<Reduction>(tile, doubles_.data(), x, sums);
  }

 private:
  static constexpr int lanes = 8;

  struct Slice {
    std::int32_t depth;
    bool one_row;
    std::array<std::uint16_t, lanes> rows;
  };

  struct TileStart {
    std::int64_t entry;
    std::int64_t slice;
  };

  void plan_slices(const RowsView& matrix, std::span<const Tile> tiles, const Poll& poll);
  template <class Value>
  void fill(const RowsView& matrix, std::span<const Tile> tiles, std::vector<Value>& values,
            const Poll& poll);
  void share_tiles(std::span<const Tile> tiles, int threads);
  template <class Value>
  void copy_kept(const Slices& whole, const std::vector<Value>& from, const std::uint8_t* dropped,
                 std::vector<Value>& values);
  double value_at(std::int64_t k) const { return doubles_.empty() ? floats_[k] : doubles_[k]; }

  template <class Reduction, class Value>
  static std::array<double, lanes> reduce_lanes(Reduction /*kind*/, std::int32_t depth,
                                                const std::int32_t* index, const Value* value,
                                                const double* x) {
    std::array<double, lanes> partial{};
    for (std::int32_t level = 0; level < depth; ++level, index += lanes, value += lanes) {
      for (int lane = 0; lane < lanes; ++lane) {
        partial[lane] = Reduction::combine(partial[lane], Reduction::term(value[lane], x[index[lane]]));
      }
    }
    return partial;
  }

  /// Memory loads limit the product's speed. Loading indices two at a time and values four at a time halves
  /// the loads, and is faster than the gather instructions.
  template <class Value>
  static std::array<double, lanes> reduce_lanes(Product /*kind*/, std::int32_t depth,
                                                const std::int32_t* index, const Value* value,
                                                const double* x) {
    static_assert(std::endian::native == std::endian::little);
    using Four = double __attribute__((vector_size(4 * sizeof(double))));
    const auto add_four = [&](Four& sums, int lane) {
      std::uint64_t low = 0;
      std::uint64_t high = 0;
      std::memcpy(&low, index + lane, sizeof low);
      std::memcpy(&high, index + lane + 2, sizeof high);
      sums += Four{value[lane], value[lane + 1], value[lane + 2], value[lane + 3]} *
              Four{x[low & 0xFFFFFFFF], x[low >> 32], x[high & 0xFFFFFFFF], x[high >> 32]};
    };
    Four first{};
    Four second{};
    for (std::int32_t level = 0; level < depth; ++level, index += lanes, value += lanes) {
      add_four(first, 0);
      add_four(second, 4);
    }
    return {first[0], first[1], first[2], first[3], second[0], second[1], second[2], second[3]};
  }

  template <class Reduction, class Value>
  void reduce_slices(std::size_t tile, const Value* values, const double* x, double* sums) const {
    const std::int32_t* index = indices_.data() + starts_[tile].entry;
    const Value* value = values + starts_[tile].entry;
    for (std::int64_t s = starts_[tile].slice; s < starts_[tile + 1].slice; ++s) {
      const Slice& slice = slices_[s];
      const std::array<double, lanes> partial = reduce_lanes(Reduction{}, slice.depth, index, value, x);
      index += std::int64_t{slice.depth} * lanes;
      value += std::int64_t{slice.depth} * lanes;
      if (slice.one_row) {
        double total = partial[0];
        for (int lane = 1; lane < lanes; ++lane) total = Reduction::combine(total, partial[lane]);
        sums[slice.rows[0]] = total;
      } else {
        for (int lane = 0; lane < lanes; ++lane) sums[slice.rows[lane]] = partial[lane];
      }
    }
  }

  std::vector<Slice> slices_;
  std::vector<TileStart> starts_;
  std::vector<std::size_t> shares_;  ///< Each thread's first tile.
  std::vector<std::int32_t> indices_;
  std::vector<float> floats_;  ///< Holds the values if that loses nothing; otherwise `doubles_` does.
  std::vector<double> doubles_;
};

}  // namespace halcone::kernels
