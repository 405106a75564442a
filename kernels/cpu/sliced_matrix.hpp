// The CPU's sparse matrix, laid out so that short rows cost no mispredicted branches.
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

#include <halcone/kernels/projection.hpp>

#include "kernels/cpu/dispatch.hpp"
#include "kernels/cpu/threads.hpp"
#include "kernels/cpu/tile_projection.hpp"
#include "kernels/sparse/rows.hpp"
#include "kernels/sparse/sweep.hpp"
#include "kernels/sparse/tiling.hpp"

namespace halcone::kernels {

class SlicedMatrix {
 public:
  /// `cones` lie over the rows, and are the ones that a sweep projects onto.
  SlicedMatrix(const RowsView& matrix, std::span<const Cone> cones, const PowerWeights& weights, int threads,
               const Poll& poll);

  /// One for each row, or null if there are no cones.
  const Role* roles() const { return tiling_.roles.empty() ? nullptr : tiling_.roles.data(); }

  /// results[i] = row i reduced against x.
  template <class Reduction>
  void reduce_rows(const double* x, double* results) const {
    for_each_tile([&](std::size_t index) {
      const Tile& tile = tiling_.tiles[index];
      TileBuffer sums;
      reduce_tile<Reduction>(index, x, sums.data());
      for (int i = 0; i < tile.rows; ++i) results[tile.first_row + i] = sums[i];
    });
  }

  /// See sparse/sweep.hpp.
  template <class Step>
  void sweep(const double* x, const Step& step, int offset) {
    if (step.records()) return sweep_as<true>(x, step, step.halpern_weight(offset));
    sweep_as<false>(x, step, step.halpern_weight(offset));
  }

  void forget_warm_starts() { projector_.forget(); }

 private:
  static constexpr int lanes = 8;
  static constexpr int tile_rows = 512;
  using TileBuffer = std::array<double, tile_rows + 1>;  // The last place takes the sums of unused lanes.

  struct Slice {
    std::int32_t depth;
    bool one_row;
    std::array<std::uint16_t, lanes> rows;
  };

  struct TileStart {
    std::int64_t entry;
    std::int64_t slice;
  };

  void plan_slices(const RowsView& matrix, const Poll& poll);
  template <class Value>
  void fill(const RowsView& matrix, std::vector<Value>& values, const Poll& poll);
  void share_tiles(int threads);

  template <class Work>
  void for_each_tile(const Work& work) const {
    for_each_share(static_cast<int>(shares_.size()) - 1, [&](int share) {
      run_vectorised([&] {
        for (std::size_t tile = shares_[share]; tile < shares_[share + 1]; ++tile) work(tile);
      });
    });
  }

  template <class Reduction>
  void reduce_tile(std::size_t tile, const double* x, double* sums) const {
    if (doubles_.empty()) return reduce_slices<Reduction>(tile, floats_.data(), x, sums);
    reduce_slices<Reduction>(tile, doubles_.data(), x, sums);
  }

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

  /// Stores the outcome for a tile's rows, whose next points `next_point(entry, local)` gives.
  /// The arguments are copies, so that the compiler knows that no store changes them.
  template <bool Record, class Step, class Next>
  static void finish_rows(const Step step, double halpern_weight, const Tile tile, const Next next_point) {
    double* state = step.state + tile.first_row;
#pragma omp simd
    for (int i = 0; i < tile.rows; ++i)
      finish_row<Record>(step, halpern_weight, state, tile.first_row, i, next_point);
  }

  // A vector loop's body is a function of its own, or OpenMP would keep its local structs in memory.
  template <bool Record, class Step, class Next>
  static void finish_row(const Step& step, double halpern_weight, double* state, int first, int i,
                         const Next& next_point) {
    const auto entry = step.load(first, i);
    const double next = next_point(entry, i);
    state[i] = step.new_state(entry, halpern_weight, next);
    if constexpr (Record) step.record(first + i, entry, halpern_weight, next);
  }

  template <bool Record, class Step>
  void sweep_as(const double* x, const Step& step, double halpern_weight) {
    for_each_tile([&](std::size_t index) {
      const Tile& tile = tiling_.tiles[index];
      TileBuffer buffer;
      double* sums = buffer.data();
      reduce_tile<Product>(index, x, sums);
      if (tile.only_boxes) {
        return finish_rows<Record>(step, halpern_weight, tile, [=](const auto& entry, int i) {
          return Step::boxed(entry, halpern_weight, sums[i]);
        });
      }
      // If a tile holds part of a deferred cone, all its rows wait for the projector, so that no loop needs a
      // branch.
      double* points = tile.defers ? deferred_.data() + tile.first_row : sums;
      start_rows(step, halpern_weight, tile, sums, points);
      project_tile(std::span(tiling_.fused).subspan(tile.first_cone, tile.cones), points);
      if (!tile.defers) finish_projected<Record>(step, halpern_weight, tile, points);
    });
    if (deferred_.empty()) return;
    // A recorded point may become the answer, so it must lie in the cones.
    projector_.project_iterate(deferred_.data(), Record);
    for_each_tile([&](std::size_t index) {
      const Tile& tile = tiling_.tiles[index];
      if (tile.defers)
        finish_projected<Record>(step, halpern_weight, tile, deferred_.data() + tile.first_row);
    });
  }

  /// Sets `points` to the next point of each box, and to what each cone must project.
  template <class Step>
  void start_rows(const Step step, double halpern_weight, const Tile tile, const double* sums,
                  double* points) const {
    const Role* role = roles() + tile.first_row;
#pragma omp simd
    for (int i = 0; i < tile.rows; ++i)
      points[i] = start_row(step, halpern_weight, tile.first_row, i, role[i], sums[i]);
  }

  template <class Step>
  static double start_row(const Step& step, double halpern_weight, int first, int i, Role role, double sum) {
    const auto entry = step.load(first, i);
    const double boxed = Step::boxed(entry, halpern_weight, sum);
    const double unprojected = Step::before_projection(entry, halpern_weight, sum);
    return role == Role::box ? boxed : unprojected;
  }

  template <bool Record, class Step>
  void finish_projected(const Step& step, double halpern_weight, const Tile& tile,
                        const double* points) const {
    const Role* role = roles() + tile.first_row;
    finish_rows<Record>(step, halpern_weight, tile, [=](const auto& entry, int i) {
      const double projected = Step::after_projection(entry, points[i]);
      return role[i] == Role::box ? points[i] : projected;
    });
  }

  Tiling tiling_;
  CpuProjector projector_;
  std::vector<double>
      deferred_;  ///< Points on their way through the projector; empty if no cone is deferred.
  std::vector<Slice> slices_;
  std::vector<TileStart> starts_;
  std::vector<std::size_t> shares_;  ///< Each thread's first tile.
  std::vector<std::int32_t> indices_;
  std::vector<float> floats_;  ///< Holds the values if that loses nothing; otherwise `doubles_` does.
  std::vector<double> doubles_;
};

}  // namespace halcone::kernels
