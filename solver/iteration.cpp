#include "solver/iteration.hpp"

#include <cstdio>

namespace halcone {

Iteration::Iteration(const Problem& problem, Backend& backend, const ScaledNorms& norms, Norm norm)
    : problem_(problem), backend_(backend), norms_(norms), norm_(norm) {
  const double ratio = (1 + norms.cost) / (1 + norms.bounds);
  state.weight.value = state.weight.best = std::isnormal(ratio) ? ratio : 1;
  state.quadratic_weight.value = state.quadratic_weight.best = norms.quadratic * 0.3;
}

Steps Iteration::steps() const {
  return steps_for(norms_, state.weight.value, state.quadratic_weight.value, state.step_share);
}

Check Iteration::advance(std::int64_t most_steps) {
  const auto count = static_cast<int>(std::min<std::int64_t>(steps_per_check(state.total_steps), most_steps));
  const Steps taken = steps();
  Check check{.measurement = backend_.advance(taken, static_cast<std::int64_t>(state.epoch.steps), count)};
  const auto error_of = [&](const Motion& motion) {
    const double square = squared_fixed_point_error(motion, taken);
    return std::copysign(std::sqrt(std::fabs(square)), square);
  };
  if (state.epoch.steps == 0) state.epoch.first_error = error_of(check.measurement.first);
  state.epoch.steps += count;
  state.total_steps += count;
  check.error = error_of(check.measurement.last);
  check.figures = check.measurement.point.totals.figures(minimising_sign(problem_), problem_.objective_constant, norm_);
  return check;
}

bool Iteration::consider_restart(const Check& check) {
  if (state.epoch.steps < 2) return false;
  const bool too_long = check.error < 0;
  if (too_long) state.step_share *= 0.95;
  if (!too_long && !should_restart(state.epoch, check.error, state.total_steps)) {
    state.epoch.last_error = check.error;
    return false;
  }
  const Lengths& drift = check.measurement.last.drift;
  const PointMeasure& point = check.measurement.point;
  const double dual_residual = std::sqrt(point.unexplained) / (1 + point.totals.cost[Norm::l2]);
  const double ratio = dual_residual / check.figures.primal_residual;
  state.weight.update(std::sqrt(drift.primal), std::sqrt(drift.dual), ratio);
  if (norms_.quadratic > 0) state.quadratic_weight.update(std::sqrt(drift.primal), std::sqrt(std::fabs(drift.quadratic)), 1);
  backend_.restart();
  state.epoch = {};
  return true;
}

bool Iteration::recover() {
  constexpr double least_share = 0.1;
  state.step_share /= 2;
  state.weight.value = state.weight.best;
  state.epoch = {};
  backend_.start_at_best();
  return state.step_share >= least_share;
}

}  // namespace halcone
