// The parts of a sweep (kernels/sparse/sweep.hpp) that Path::blocks and Path::multivectors share.
#pragma once

#include "solver/backend/step.hpp"
#include "solver/batch/plan.hpp"

namespace halcone::batch {

/// One side's cones and matrix, for one scenario.
struct ThreadGroupProjector {
  const MatrixPlan* side;
  kernels::WarmStarts warm;
  const double* entries;  ///< the values of the side's lanes

  template <class ThreadGroup>
  HALCONE_HOST_DEVICE void project(const ThreadGroup& thread_group, double* values) const {
    side->cones.project(thread_group, warm, values);
    thread_group.sync();
  }
};

/// Stores row i's new state, and returns it.
template <class Step>
HALCONE_HOST_DEVICE double finish_row(const Step& step, int i, const StepEntry& entry, double halpern_weight,
                                      double next) {
  if (step.records()) step.record(i, entry, halpern_weight, next);
  return step.state[i] = step.new_state(entry, halpern_weight, next);
}

/// Finishes a row outside the cones, and gives its new state to `copy`. A cone's row waits in `points`.
template <class Step>
HALCONE_HOST_DEVICE void start_row(const Step& step, int i, double halpern_weight, double product,
                                   double* points, double* copy) {
  const StepEntry entry = step.load(i, 0);
  if (step.in_cone(i)) {
    points[i] = step.before_projection(entry, halpern_weight, product);
  } else {
    *copy = finish_row(step, i, entry, halpern_weight, step.boxed(entry, halpern_weight, product));
  }
}

/// Projects the rows that wait in `points` and finishes them. `copies` may be the step's own state.
template <class ThreadGroup, class Step>
HALCONE_HOST_DEVICE void finish_cones(const ThreadGroup& thread_group, const Step& step,
                                      const ThreadGroupProjector& projector, double halpern_weight,
                                      double* points, double* copies) {
  if (!step.roles) return;
  projector.project(thread_group, points);
  thread_group.for_each(0, projector.side->size, [&](int i) {
    if (!step.in_cone(i)) return;
    const StepEntry entry = step.load(i, 0);
    copies[i] = finish_row(step, i, entry, halpern_weight, step.after_projection(entry, points[i]));
  });
  thread_group.sync();
}

/// A thread group's iterations on one scenario.
template <class Primal>
struct Sweeps {
  Primal primal;
  DualStep dual;
  ThreadGroupProjector of_variables, of_rows;

  /// `iterate_offset` is the ThreadGroupShape's.
  template <class ThreadGroup>
  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE void run(int iterate_offset, int first_offset, int count) const {
    const ThreadGroup thread_group;
    const bool staged = iterate_offset >= 0;
    double* x = staged ? thread_group.scratch() + iterate_offset : primal.state;
    double* y = staged ? x + of_variables.side->size : dual.state;
    double* products = staged ? y + of_rows.side->size : nullptr;
    if (staged) {
      thread_group.for_each(0, of_rows.side->size, [&](int i) { y[i] = dual.state[i]; });
      thread_group.sync();
    }
    for (int offset = first_offset; offset < first_offset + count; ++offset) {
      sweep(thread_group, primal, of_variables, offset, y, staged ? products : primal.work, x);
      sweep(thread_group, dual, of_rows, offset, x, staged ? products : dual.work, y);
    }
  }

  template <class ThreadGroup, class Step>
  HALCONE_HOST_DEVICE static void sweep(const ThreadGroup& thread_group, const Step& step,
                                        const ThreadGroupProjector& projector, int offset,
                                        const double* input, double* points, double* output) {
    kernels::LaneMatrix matrix = projector.side->lanes;
    matrix.values = projector.entries;
    matrix.reduce_rows<kernels::Product>(thread_group, input, points);
    const double halpern_weight = step.halpern_weight(offset);
    thread_group.sync();
    thread_group.for_each(0, projector.side->size,
                          [&](int i) { start_row(step, i, halpern_weight, points[i], points, output + i); });
    thread_group.sync();
    finish_cones(thread_group, step, projector, halpern_weight, points, output);
  }
};

}  // namespace halcone::batch
