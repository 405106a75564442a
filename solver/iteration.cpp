#include "solver/iteration.hpp"

namespace halcone {

Iteration::Iteration(const Problem& problem, Backend& backend, Norm norm, Deadline deadline)
    : problem_(problem), backend_(backend), norm_(norm), deadline_(deadline) {
  state.weight = first_weight();
}

double Iteration::first_weight() const {
  const double ratio = (1 + backend_.norms().cost) / (1 + backend_.norms().bounds);
  return std::isnormal(ratio) ? ratio : 1;
}

Check Iteration::advance(std::int64_t most_steps) {
  const auto count = static_cast<int>(std::min<std::int64_t>(steps_per_check(state.total_steps), most_steps));
  const Steps taken = steps_for(backend_.norms(), state.weight, state.step_share);
  Check check{.measurement = backend_.advance(taken, static_cast<std::int64_t>(state.epoch.steps), count)};
  const auto error_of = [&](const Motion& motion) {
    const double square = squared_fixed_point_error(motion, taken);
    return std::copysign(std::sqrt(std::fabs(square)), square);
  };
  if (state.epoch.steps == 0) state.epoch.first_error = error_of(check.measurement.first);
  state.epoch.steps += count;
  state.total_steps += count;
  check.error = error_of(check.measurement.last);
  check.figures =
      check.measurement.point.figures(minimising_sign(problem_), problem_.objective_constant, norm_);
  return check;
}

bool Iteration::consider_restart(const Check& check) {
  if (state.epoch.steps < 2) return false;
  const bool too_long = check.error < 0;
  if (too_long && backend_.norms().matrix < 1) state.step_share *= 0.95;
  if (!too_long && !should_restart(state.epoch, check.error, state.total_steps)) {
    state.epoch.last_error = check.error;
    return false;
  }
  const Motion& motion = check.measurement.last;
  state.runaway = next_runaway(state.runaway, state.epoch, check.error, motion);
  if (!should_hold_steps(state.runaway, state.total_steps, state.last_adapted)) adapt_steps(check);
  backend_.restart();
  state.epoch = {};
  return true;
}

void Iteration::adapt_steps(const Check& check) {
  const Motion& motion = check.measurement.last;
  const double weight = next_weight(state.weight, motion, backend_.norms());
  if (!would_worsen(weight / state.weight, state.epoch, check.error, check.figures)) state.weight = weight;
  if (!should_adapt_scales(state.total_steps - state.last_adapted, backend_.norms())) return;
  state.last_adapted = state.total_steps;

  // The weight is a ratio of scaled lengths, so it is carried over to the new scales.
  const double before = dual_over_primal(motion.drift, backend_.norms());
  const Lengths drift = backend_.adapt_scales(motion.drift, deadline_);
  const double factor = dual_over_primal(drift, backend_.norms()) / before;
  if (std::isnormal(factor)) state.weight *= factor;
}

bool Iteration::recover() {
  constexpr double least_share = 0.1;
  state.step_share /= 2;
  state.weight = first_weight();
  state.epoch = {};
  backend_.start_at_best();
  return state.step_share >= least_share;
}

}  // namespace halcone
