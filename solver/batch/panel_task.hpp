// The plain steps of 16 scenarios at once, on one tile of a matrix.
//
// Products run across a panel. The rest of a step runs along each scenario's own
// vectors, a row to a lane. The tile is turned between the two in the block's fast memory.
#pragma once

#include "solver/batch/tasks.hpp"

namespace halcone::batch {

template <class Crew>
class PanelWork {
 public:
  HALCONE_HOST_DEVICE PanelWork(const PanelTask& task, int pair)
      : task_(task),
        matrix_(task.slots.plan->matrix_of(task.factor).panels),
        first_scenario_(pair * width),
        variables_(task.slots.panels + pair * task.slots.plan->panel_pair_size()),
        rows_(variables_ + task.slots.plan->variable_panel_size()) {}

  HALCONE_HOST_DEVICE void multiply_pieces(int block) const {
    const int first = block * PanelTask::pieces_per_block;
    const int count =
        std::min(static_cast<int>(matrix_.pieces.size()) - first, int{PanelTask::pieces_per_block});
    Crew{}.for_each(0, count * shares,
                    [&](int k) { matrix_.multiply_piece(first + k / shares, input(), k % shares); });
  }

  HALCONE_HOST_DEVICE void sweep(int block) const {
    const kernels::PanelTile tile = matrix_.tiles[block];
    Crew{}.for_each(0, tile.rows * shares, [&](int k) {
      const int row = k / shares;
      matrix_.multiply(matrix_.rows[tile.first_row + row], input(), k % shares,
                       [&](int lane, double product) { turned(row, lane) = product; });
    });
    Crew{}.sync();
    for_each_scenario([&](const auto& warp, const AwaitedSteps& awaited, int lane) {
      const int offset = awaited.first_offset + task_.step;
      const auto start_rows = [&](const auto step) {
        const double weight = step.weight(offset);
        warp.for_each(0, tile.rows, [&](int row) {
          start_row(step, tile.first_row + row, weight, turned(row, lane), step.work, &turned(row, lane));
        });
      };
      if (task_.factor == Factor::transposed) return start_rows(awaited.sweeps.primal);
      if (task_.factor == Factor::constraints) return start_rows(awaited.sweeps.dual);
      warp.for_each(0, tile.rows, [&](int row) {
        const int i = tile.first_row + row;
        awaited.quadratic(i, awaited.sweeps.primal.state[i], turned(row, lane), offset);
      });
    });
    if (task_.factor != Factor::quadratic) write_panel(tile);
  }

  HALCONE_HOST_DEVICE void gather(int block) const {
    const kernels::PanelTile tile =
        (task_.kind == PanelTask::Kind::gather ? matrix_.tiles : matrix_.tiles_with_cones)[block];
    for_each_scenario([&](const auto& warp, const AwaitedSteps& awaited, int lane) {
      const double* state =
          task_.factor == Factor::transposed ? awaited.sweeps.primal.state : awaited.sweeps.dual.state;
      warp.for_each(0, tile.rows, [&](int row) { turned(row, lane) = state[tile.first_row + row]; });
    });
    write_panel(tile);
  }

 private:
  static constexpr int width = kernels::panel_width;
  static constexpr int shares = kernels::threads_per_panel_row;

  HALCONE_HOST_DEVICE double* input() const {
    return task_.factor == Factor::transposed ? rows_ : variables_;
  }
  HALCONE_HOST_DEVICE int lanes() const { return std::min(task_.scenarios - first_scenario_, int{width}); }
  HALCONE_HOST_DEVICE static double& turned(int row, int lane) {
    return Crew{}.scratch()[row * PanelTask::tile_pitch + lane];
  }

  template <class Work>
  HALCONE_HOST_DEVICE void for_each_scenario(const Work& work) const {
    Crew{}.for_each_warp(lanes(), [&](const auto& warp, int lane) {
      work(warp, task_.slots.awaited[task_.slots.orders[first_scenario_ + lane].slot], lane);
    });
  }

  /// Lanes with no scenario get zeros, so that every store fills its cache line.
  HALCONE_HOST_DEVICE void write_panel(kernels::PanelTile tile) const {
    double* output =
        (task_.factor == Factor::transposed ? variables_ : rows_) + matrix_.place(tile.first_row, 0);
    Crew{}.sync();
    Crew{}.for_each(0, tile.rows * width,
                    [&](int k) { output[k] = k % width < lanes() ? turned(k / width, k % width) : 0; });
  }

  const PanelTask& task_;
  kernels::PanelMatrix matrix_;
  int first_scenario_;
  double* variables_;
  double* rows_;
};

template <class Crew>
HALCONE_HOST_DEVICE void perform(const PanelTask& task, const Crew& /*crew*/, int block, int pair) {
  const PanelWork<Crew> work(task, pair);
  if (task.kind == PanelTask::Kind::pieces) return work.multiply_pieces(block);
  task.kind == PanelTask::Kind::sweep ? work.sweep(block) : work.gather(block);
}

}  // namespace halcone::batch
