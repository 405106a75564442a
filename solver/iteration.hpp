// Restarted, reflected Halpern PDHG, one block of steps at a time. It leaves stopping to its caller.
#pragma once

#include <cstdint>

#include <halcone/options.hpp>

#include "solver/backend/backend.hpp"
#include "solver/policy.hpp"

namespace halcone {

/// With the back end's vectors, all that the method remembers. It holds only doubles, so that it can be
/// stored.
struct IterationState {
  double total_steps = 0;
  Epoch epoch;
  double weight = 1;
  double runaway = 0;
  double last_adapted = 0;
  double step_share = 0.998;
};

struct Check {
  Figures figures;
  double error = 0;  ///< the fixed-point error
  Measurement measurement;
};

/// What turns a point's totals into its figures.
struct Reading {
  double sign = 1;
  double constant = 0;
  Norm norm = Norm::l2;

  static Reading of(const Problem& problem, Norm norm) {
    return {minimising_sign(problem), problem.objective_constant, norm};
  }
};

/// A block of steps that is about to be taken.
struct Stride {
  Steps steps;
  std::int64_t epoch_steps = 0;
  int count = 0;
};

/// `Vectors` is a Backend, or the Method of a batch's scenario.
template <class Vectors>
class BasicIteration {
 public:
  HALCONE_CONTROL BasicIteration(Vectors& vectors, const Reading& reading, Deadline deadline)
      : vectors_(vectors), reading_(reading), deadline_(deadline) {
    state.weight = first_weight();
  }

  // The caller has a block of steps taken, between these two.

  HALCONE_CONTROL Stride next_stride(std::int64_t most_steps) const {
    return {steps_for(vectors_.norms(), state.weight, state.step_share),
            static_cast<std::int64_t>(state.epoch.steps),
            static_cast<int>(std::min<std::int64_t>(steps_per_check(state.total_steps), most_steps))};
  }

  HALCONE_CONTROL Check account_for(const Stride& taken, const Measurement& measurement) {
    const auto error_of = [&](const Motion& motion) {
      const double square = squared_fixed_point_error(motion, taken.steps);
      return std::copysign(std::sqrt(std::fabs(square)), square);
    };
    if (state.epoch.steps == 0) state.epoch.first_error = error_of(measurement.first);
    state.epoch.steps += taken.count;
    state.total_steps += taken.count;
    return {measurement.point.figures(reading_.sign, reading_.constant, reading_.norm),
            error_of(measurement.last), measurement};
  }

  /// Restarts if the check calls for it, and says whether it did.
  HALCONE_CONTROL bool consider_restart(const Check& check) {
    if (state.epoch.steps < 2) return false;
    const bool too_long = check.error < 0;
    if (too_long && vectors_.norms().matrix < 1) state.step_share *= 0.95;
    if (!too_long && !should_restart(state.epoch, check.error, state.total_steps)) {
      state.epoch.last_error = check.error;
      return false;
    }
    const Motion& motion = check.measurement.last;
    state.runaway = next_runaway(state.runaway, state.epoch, check.error, motion);
    if (!should_hold_steps(state.runaway, state.total_steps, state.last_adapted)) adapt_steps(check);
    vectors_.restart();
    state.epoch = {};
    return true;
  }

  /// After an overflow: starts again from the best point, with shorter steps. Returns false if that has been
  /// tried enough.
  HALCONE_CONTROL bool recover() {
    constexpr double least_share = 0.1;
    state.step_share /= 2;
    state.weight = first_weight();
    state.epoch = {};
    vectors_.start_at_best();
    return state.step_share >= least_share;
  }

  IterationState state;

 private:
  HALCONE_CONTROL double first_weight() const {
    const double ratio = (1 + vectors_.norms().cost) / (1 + vectors_.norms().bounds);
    return is_normal(ratio) ? ratio : 1;
  }

  HALCONE_CONTROL void adapt_steps(const Check& check) {
    const Motion& motion = check.measurement.last;
    const double weight = next_weight(state.weight, motion, vectors_.norms());
    if (!would_worsen(weight / state.weight, state.epoch, check.error, check.figures)) state.weight = weight;
    if (!should_adapt_scales(state.total_steps - state.last_adapted, vectors_.norms())) return;
    state.last_adapted = state.total_steps;

    // The weight is a ratio of scaled lengths, so it is carried over to the new scales.
    const double before = dual_over_primal(motion.drift, vectors_.norms());
    const Lengths drift = vectors_.adapt_scales(motion.drift, deadline_);
    const double factor = dual_over_primal(drift, vectors_.norms()) / before;
    if (is_normal(factor)) state.weight *= factor;
  }

  Vectors& vectors_;
  Reading reading_;
  Deadline deadline_;
};

using Iteration = BasicIteration<Backend>;

}  // namespace halcone
