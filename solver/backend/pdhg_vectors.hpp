// What the loop does to the vectors, once they are laid out. It neither allocates nor copies to or from the
// host, so a GPU's own threads can run it too.
#pragma once

#include "solver/backend/componentwise_gauge.hpp"
#include "solver/backend/measure.hpp"
#include "solver/backend/scaling.hpp"

namespace halcone {

/// A block's steps. Its last is recorded and measured, and so is its first if that opens an epoch.
struct BlockShape {
  int count = 0;
  bool opens_epoch = false;

  HALCONE_HOST_DEVICE static BlockShape of(std::int64_t epoch_iterations, int count) {
    return {count, epoch_iterations == 0 && count > 1};
  }
  HALCONE_HOST_DEVICE int first_plain() const { return opens_epoch; }
  HALCONE_HOST_DEVICE int plain_iterations() const { return count - 1 - opens_epoch; }
};

/// Members that share a name with one of Backend's do what that says.
template <class Executor>
struct PdhgVectors {
  HALCONE_CONTROL PdhgVectors(Executor& on, typename Executor::MatrixPair& pair, Scaler<Executor>& scales)
      : executor(on),
        matrices(pair),
        scaler(scales),
        variables(scales.columns.side),
        rows(scales.rows.side),
        objective(scales.objective),
        schedule(executor.template zeros<Schedule>(1)) {}

  HALCONE_CONTROL const ScaledNorms& norms() const { return scaler.norms; }

  HALCONE_CONTROL Lengths adapt_scales(const Lengths& before, Deadline deadline) {
    scaler.adapt(before.quadratic, deadline);
    gauge().scaled_drift(drift);
    executor.wait();
    return {(*drift).primal, (*drift).dual, before.quadratic};
  }

  HALCONE_CONTROL void restart() {
    for (Side<Executor>* side : {&variables, &rows}) {
      const SideView z = side->view();
      executor.for_each(side->size,
                        [=] HALCONE_HOST_DEVICE(std::int64_t i) { z.state[i] = z.anchor[i] = z.next[i]; });
    }
    if (objective.coupled) objective.coupled->restart(executor, objective.cost.view());
  }

  /// From the point that the caller has put in the sides' `next`.
  HALCONE_CONTROL void start_at_latest() {
    if (auto& coupled = objective.coupled) {
      copy_on(executor, variables.size, variables.next.data(), coupled->follower.next.data());
      coupled->multiply(executor, variables.next.data(), coupled->gradient.next.data());
    }
    restart();
  }

  HALCONE_CONTROL void start_at_best() {
    for (Side<Executor>* side : {&variables, &rows})
      copy_on(executor, side->size, side->best.data(), side->next.data());
    start_at_latest();
  }

  HALCONE_CONTROL void keep_as_best() {
    for (Side<Executor>* side : {&variables, &rows})
      copy_on(executor, side->size, side->next.data(), side->best.data());
  }

  HALCONE_CONTROL RayMeasure try_ray(RayCandidate candidate) {
    gauge().ray(candidate, ray);
    executor.wait();
    return *ray;
  }

  HALCONE_CONTROL ComponentwiseTotals measure_componentwise(bool uses_floors) {
    return ComponentwiseGauge<Executor>{executor, scaler.columns, scaler.rows, objective, uses_floors}
        .measure(violations, terms, shares);
  }

  /// One side's part of what is stored. The scales overwrite its `work`.
  HALCONE_CONTROL const ArrayOn<Executor>& stored(Side<Executor>& side, Stored which) {
    if (which == Stored::latest) return side.next;
    if (which == Stored::best) return side.best;
    if (which == Stored::ray) return side.change;
    copy_on(executor, side.size, side.scale.data(), side.work.data());
    return side.work;
  }

  HALCONE_CONTROL void set_schedule(const StepSizes& step_sizes, std::int64_t epoch_iterations) {
    fill_on(executor, 1, schedule.data(), Schedule{step_sizes, static_cast<double>(epoch_iterations)});
  }

  // A block is `open_block`, its plain iterations and `close_block`, which only queue their work. The
  // `stepper` takes the iterations: it is this object, or a Shrinking of it.

  template <class Stepper>
  HALCONE_CONTROL void open_block(BlockShape block, Stepper& stepper) {
    // A block then depends on nothing that a checkpoint lacks.
    for (Side<Executor>* side : {&variables, &rows}) {
      executor.forget(side->matrix);
      executor.forget(side->projector);
    }
    if (!block.opens_epoch) return;
    stepper.take_iterations(0, 1, true);
    gauge().motion(first_motion);
  }

  template <class Stepper>
  HALCONE_CONTROL void close_block(BlockShape block, Stepper& stepper) {
    stepper.take_iterations(block.count - 1, 1, true);
    gauge().motion(last_motion);
    gauge().point(point);
  }

  template <class Stepper>
  HALCONE_CONTROL void take_block(BlockShape block, Stepper& stepper) {
    open_block(block, stepper);
    stepper.take_iterations(block.first_plain(), block.plain_iterations(), false);
    close_block(block, stepper);
  }

  /// Once the executor has done the block.
  HALCONE_CONTROL Measurement measurement(BlockShape block) const {
    return {block.opens_epoch ? *first_motion : *last_motion, *last_motion, *point};
  }

  template <bool Curved>
  HALCONE_CONTROL PrimalStep<Curved> primal_step(bool recording) {
    PrimalStep<Curved> step{
        {variables.view(), schedule.data(), recording}, objective.cost.view(), objective.curvature.view()};
    if (objective.coupled) step.cost = {objective.coupled->full_cost.data()};
    return step;
  }

  HALCONE_CONTROL DualStep dual_step(bool recording) { return {{rows.view(), schedule.data(), recording}}; }

  /// Only if the objective has a coupled part.
  HALCONE_CONTROL QuadraticStep quadratic_step(bool recording) {
    return objective.coupled->step(objective.cost.view(), schedule.data(), recording);
  }

  HALCONE_CONTROL void take_iterations(int first_offset, int count, bool recording) {
    if (objective.curved) return take_iterations_with(primal_step<true>(recording), first_offset, count);
    take_iterations_with(primal_step<false>(recording), first_offset, count);
  }

  template <bool Curved>
  HALCONE_CONTROL void take_iterations_with(const PrimalStep<Curved>& primal, int first_offset, int count) {
    const DualStep dual = dual_step(primal.recording);
    if (!objective.coupled) return executor.alternate(matrices, primal, dual, first_offset, count);
    for (int offset = first_offset; offset < first_offset + count; ++offset) {
      executor.alternate(matrices, primal, dual, offset, 1);
      objective.coupled->take(executor, quadratic_step(primal.recording), primal.state, offset);
    }
  }

  HALCONE_CONTROL Gauge<Executor> gauge() { return {executor, variables, rows, objective}; }

  Executor& executor;
  typename Executor::MatrixPair& matrices;  ///< Aᵀ and A
  Scaler<Executor>& scaler;
  Side<Executor>& variables;
  Side<Executor>& rows;
  Objective<Executor>& objective;
  ArrayOn<Executor, Schedule> schedule;
  typename Executor::template Mailbox<Motion> first_motion, last_motion;
  typename Executor::template Mailbox<Lengths> drift;
  typename Executor::template Mailbox<PointTotals> point;
  typename Executor::template Mailbox<RayMeasure> ray;
  typename Executor::template Mailbox<ComponentwiseTotals> violations, terms, shares;
};

}  // namespace halcone
