// A sweep (kernels/sparse/sweep.hpp) in the pieces that both of a batch's paths are made of.
#pragma once

#include "solver/backend/step.hpp"
#include "solver/batch/plan.hpp"

namespace halcone::batch {

/// One side's cones, for one scenario.
struct CrewProjector {
  const MatrixPlan* side;
  kernels::WarmStarts warm;

  template <class Crew>
  HALCONE_HOST_DEVICE void project(const Crew& crew, double* values) const {
    side->cones.project(crew, warm, values);
    crew.sync();
  }
};

/// Stores row i's new state, and returns it.
template <class Step>
HALCONE_HOST_DEVICE double finish_row(const Step& step, int i, const StepEntry& entry, double weight,
                                      double next) {
  if (step.records()) step.record(i, entry, weight, next);
  return step.state[i] = step.new_state(entry, weight, next);
}

/// Finishes a row outside the cones, and gives its new state to `copy`. A cone's row waits in `points`.
template <class Step>
HALCONE_HOST_DEVICE void start_row(const Step& step, int i, double weight, double product, double* points,
                                   double* copy) {
  const StepEntry entry = step.load(i, 0);
  if (step.in_cone(i)) {
    points[i] = step.before_projection(entry, weight, product);
  } else {
    *copy = finish_row(step, i, entry, weight, step.boxed(entry, weight, product));
  }
}

/// Projects the rows that wait in `points` and finishes them. `copies` may be the step's own state.
template <class Crew, class Step>
HALCONE_HOST_DEVICE void finish_cones(const Crew& crew, const Step& step, const CrewProjector& projector,
                                      double weight, double* points, double* copies) {
  if (!step.roles) return;
  projector.project(crew, points);
  crew.for_each(0, projector.side->size, [&](int i) {
    if (!step.in_cone(i)) return;
    const StepEntry entry = step.load(i, 0);
    copies[i] = finish_row(step, i, entry, weight, step.after_projection(entry, points[i]));
  });
  crew.sync();
}

/// A crew's steps on one scenario.
template <class Primal>
struct Sweeps {
  Primal primal;
  DualStep dual;
  CrewProjector of_variables, of_rows;

  /// `iterate_offset` is the CrewShape's.
  template <class Crew>
  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE void run(int iterate_offset, int first_offset, int count) const {
    const Crew crew;
    const bool staged = iterate_offset >= 0;
    double* x = staged ? crew.scratch() + iterate_offset : primal.state;
    double* y = staged ? x + of_variables.side->size : dual.state;
    double* products = staged ? y + of_rows.side->size : nullptr;
    if (staged) {
      crew.for_each(0, of_rows.side->size, [&](int i) { y[i] = dual.state[i]; });
      crew.sync();
    }
    for (int offset = first_offset; offset < first_offset + count; ++offset) {
      sweep(crew, primal, of_variables, offset, y, staged ? products : primal.work, x);
      sweep(crew, dual, of_rows, offset, x, staged ? products : dual.work, y);
    }
  }

  template <class Crew, class Step>
  HALCONE_HOST_DEVICE static void sweep(const Crew& crew, const Step& step, const CrewProjector& projector,
                                        int offset, const double* input, double* points, double* output) {
    const kernels::LaneMatrix matrix = projector.side->lanes;
    matrix.reduce_rows<kernels::Product>(crew, input, points);
    const double weight = step.weight(offset);
    crew.sync();
    crew.for_each(0, projector.side->size,
                  [&](int i) { start_row(step, i, weight, points[i], points, output + i); });
    crew.sync();
    finish_cones(crew, step, projector, weight, points, output);
  }
};

}  // namespace halcone::batch
