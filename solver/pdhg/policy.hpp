// When to restart, and with which steps: small functions of scalars, which know nothing of vectors or
// devices.
#pragma once

#include <algorithm>
#include <cmath>
#include <set>

#include "solver/backend/backend.hpp"
#include "solver/core/parameters.hpp"

namespace halcone {

/// The square of the distance between a point and its image, in the norm in which a step is non-expansive.
/// Negative only if the steps are too long.
HALCONE_HOST_DEVICE inline double squared_fixed_point_error(const Motion& motion,
                                                            const StepSizes& step_sizes) {
  const double of_quadratic = step_sizes.quadratic > 0 ? motion.step.quadratic / step_sizes.quadratic : 0;
  return motion.step.primal / step_sizes.primal + motion.step.dual / step_sizes.dual + of_quadratic +
         2 * motion.coupling;
}

/// The longest steps that are safe, times `factor`, in the proportion that the primal weight sets.
HALCONE_HOST_DEVICE inline StepSizes step_sizes_for(const ScaledNorms& norms, double primal_weight,
                                                    double factor) {
  const double size = factor / norms.matrix;
  return {size / primal_weight, size * primal_weight, size * primal_weight * norms.quadratic};
}

struct Epoch {
  double iterations = 0;
  double first_error = infinity;
  double last_error = infinity;  ///< at the check before this one
};

HALCONE_HOST_DEVICE inline bool should_restart(const Epoch& epoch, double error, double total_iterations) {
  return error <= Parameters::sufficient_decay * epoch.first_error ||
         (error <= Parameters::necessary_decay * epoch.first_error && error > epoch.last_error) ||
         epoch.iterations >= Parameters::longest_epoch_share * total_iterations;
}

/// The dual length over the primal one, where Q's multiplier counts among the duals.
HALCONE_HOST_DEVICE inline double dual_over_primal(const Lengths& squares, const ScaledNorms& norms) {
  const double of_quadratic = norms.quadratic > 0 ? std::fabs(squares.quadratic) / norms.quadratic : 0;
  return std::sqrt((squares.dual + of_quadratic) / squares.primal);
}

/// The primal weight, which is the ratio of the dual step to the primal, follows the ratio of the distances
/// moved.
HALCONE_HOST_DEVICE inline double next_primal_weight(double primal_weight, const Motion& motion,
                                                     const ScaledNorms& norms) {
  // A side that has stopped must not drive the weight by its rounding errors.
  constexpr double rounding = 1e-28;
  // A side that is drifting moves in proportion to its own step, which would feed back without a limit.
  constexpr double largest_change = Parameters::largest_weight_change;
  const Lengths distances{motion.drift.primal + rounding * motion.size.primal,
                          motion.drift.dual + rounding * motion.size.dual,
                          motion.drift.quadratic + rounding * motion.size.quadratic};
  const double target = dual_over_primal(distances, norms);
  if (std::isnan(target)) return primal_weight;
  return std::clamp(std::clamp(target, primal_weight / largest_change, primal_weight * largest_change), 1e-60,
                    1e60);
}

/// A larger weight trades dual residual for primal. Where the optimum is far off or not attained, following
/// the drift goes on making that trade against the figure that is already the worst.
HALCONE_HOST_DEVICE inline bool would_worsen(double weight_change, const Epoch& epoch, double error,
                                             const Figures& figures) {
  const bool stalled = epoch.iterations >= Parameters::slow_epoch_iterations &&
                       error > Parameters::sufficient_decay * epoch.first_error;
  const double worsened = weight_change < 1 ? figures.primal_residual : figures.dual_residual;
  return stalled && worsened >= std::max({figures.primal_residual, figures.dual_residual, figures.gap});
}

/// Counts the epochs that have multiplied the size of the point, since one last reduced the error.
HALCONE_HOST_DEVICE inline double next_runaway(double runaway, const Epoch& epoch, double error,
                                               const Motion& motion) {
  if (error < 0.8 * epoch.first_error) return 0;
  const bool multiplied =
      motion.drift.primal > 0.25 * motion.size.primal || motion.drift.dual > 0.25 * motion.size.dual;
  return runaway + multiplied;
}

HALCONE_HOST_DEVICE inline bool has_run_away(double runaway) { return runaway >= Parameters::runaway_epochs; }

/// On an infeasible problem, steps that follow the drift grow without end, and the iterates never settle on a
/// ray. So once they have run away, the steps change only rarely: enough to reach a solution that is merely
/// far off.
HALCONE_HOST_DEVICE inline bool should_hold_step_sizes(double runaway, double total_iterations,
                                                       double last_adapted) {
  return has_run_away(runaway) && total_iterations < 4 * last_adapted;
}

/// New scales cost a few steps, or a few dozen if the norm must be estimated again.
HALCONE_HOST_DEVICE inline bool should_adapt_scales(double iterations_since_last, const ScaledNorms& norms) {
  return iterations_since_last >=
         (norms.matrix < 1 ? Parameters::scaling_interval_with_lanczos : Parameters::scaling_interval);
}

/// A check costs several iterations, and a restart can only come at one.
HALCONE_HOST_DEVICE inline int check_interval(double total_iterations) {
  int count = Parameters::shortest_check_interval;
  while (count < Parameters::longest_check_interval && count * 16 <= total_iterations) count *= 2;
  return count;
}

/// The iterations that are left until the next check.
HALCONE_HOST_DEVICE inline int iterations_per_check(double total_iterations) {
  if (total_iterations == 0)
    return 1;  // shows how long a step takes, and whether a warm start is already optimal
  const int count = check_interval(total_iterations);
  return count - static_cast<int>(std::fmod(total_iterations, count));
}

/// Every length that iterations_per_check gives a solve which no limit cuts short.
inline std::set<int> block_lengths() {
  std::set<int> lengths;
  for (double total = 0; total < 1e4; total += iterations_per_check(total))
    lengths.insert(iterations_per_check(total));
  return lengths;
}

}  // namespace halcone
