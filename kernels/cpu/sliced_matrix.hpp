// The CPU's sparse matrix, and its fused sweep.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <halcone/kernels/projection.hpp>

#include "kernels/cpu/dispatch.hpp"
#include "kernels/cpu/slices.hpp"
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
    slices_.for_each_tile([&](std::size_t index) {
      const Tile& tile = tiling_.tiles[index];
      Slices::TileBuffer sums;
      slices_.reduce_tile<Reduction>(index, x, sums.data());
      for (int i = 0; i < tile.rows; ++i) results[tile.first_row + i] = sums[i];
    });
  }

  /// See sparse/sweep.hpp.
  template <class Step>
  void sweep(const double* x, const Step& step, int offset) {
    sweep(slices_, x, step, offset);
  }

  /// The same with other entries, from `drop_columns`.
  template <class Step>
  void sweep(const Slices& slices, const double* x, const Step& step, int offset) {
    if (step.records()) return sweep_as<true>(slices, x, step, step.halpern_weight(offset));
    sweep_as<false>(slices, x, step, step.halpern_weight(offset));
  }

  /// The same for the rows from `drop_rows`, none of which is in a cone.
  template <class Step>
  void sweep(const PickedRows& picked, const double* x, const Step& step, int offset) const {
    const RowsView rows = picked.rows.view();
    const double halpern_weight = step.halpern_weight(offset);
    constexpr std::int64_t least_entries = 8192;  // for a thread
    const auto threads = static_cast<int>(
        std::clamp<std::int64_t>(std::ssize(rows.indices) / least_entries, 1, slices_.threads()));
    for_each_in_runs(rows.rows(), threads, [&, step](std::int64_t place) {
      double product = 0;
      for (std::int64_t k = rows.starts[place]; k < rows.starts[place + 1]; ++k)
        product += rows.values[k] * x[rows.indices[k]];
      const std::int32_t row = picked.numbers[place];
      const auto entry = step.load(row, 0);
      const double next = Step::boxed(entry, halpern_weight, product);
      step.state[row] = step.new_state(entry, halpern_weight, next);
      if (step.records()) step.record(row, entry, halpern_weight, next);
    });
  }

  void drop_columns(const std::uint8_t* dropped, Slices& kept) const {
    kept.copy_without_columns(slices_, tiling_.tiles, dropped);
  }
  void drop_rows(const std::uint8_t* dropped, PickedRows& kept) const {
    slices_.pick_rows(tiling_.tiles, dropped, kept);
  }

  void forget_warm_starts() { projector_.forget(); }

 private:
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
  void sweep_as(const Slices& slices, const double* x, const Step& step, double halpern_weight) {
    slices.for_each_tile([&](std::size_t index) {
      const Tile& tile = tiling_.tiles[index];
      Slices::TileBuffer buffer;
      double* sums = buffer.data();
      slices.reduce_tile<Product>(index, x, sums);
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
    slices.for_each_tile([&](std::size_t index) {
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
  Slices slices_;
};

}  // namespace halcone::kernels
