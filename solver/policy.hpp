// When to restart, and with which steps: small functions of scalars, which know nothing of vectors or devices.
#pragma once

#include <algorithm>
#include <cmath>
#include <set>

#include "solver/backend/backend.hpp"

namespace halcone {

/// The square of the distance between a point and its image, in the norm in which a step is non-expansive.
/// Negative only if the steps are too long.
inline double squared_fixed_point_error(const Motion& motion, const Steps& steps) {
  const double of_quadratic = steps.quadratic > 0 ? motion.step.quadratic / steps.quadratic : 0;
  return motion.step.primal / steps.primal + motion.step.dual / steps.dual + of_quadratic + 2 * motion.coupling;
}

/// The longest steps that are safe, times `share`, in the proportions that the weights set.
inline Steps steps_for(const ScaledNorms& norms, double weight, double quadratic_weight, double share) {
  const double matrix = norms.matrix > 0 ? norms.matrix : 1;
  return {share / (weight * matrix + quadratic_weight * norms.quadratic), share * weight / matrix,
          norms.quadratic > 0 ? share * quadratic_weight / norms.quadratic : 0};
}

struct Epoch {
  double steps = 0;
  double first_error = infinity;
  double last_error = infinity;  ///< at the check before this one
};

inline bool should_restart(const Epoch& epoch, double error, double total_steps) {
  const double sufficient_decay = 0.2;
  const double necessary_decay = 0.5;
  const double longest_share = 0.36;
  return error <= sufficient_decay * epoch.first_error ||
         (error <= necessary_decay * epoch.first_error && error > epoch.last_error) ||
         epoch.steps >= longest_share * total_steps;
}

/// The ratio of a dual step to the primal one, which follows the ratio of the distances that the two have moved.
struct Weight {
  double value = 1;
  double integral = 0;
  double best = 1;
  double best_imbalance = infinity;

  void update(double primal_distance, double dual_distance, double residual_ratio) {
    const bool sound = primal_distance > 1e-16 && dual_distance > 1e-16 && primal_distance < 1e12 && dual_distance < 1e12 &&
                       residual_ratio > 1e-8 && residual_ratio < 1e8;
    if (sound) {
      const double error = std::log(dual_distance / primal_distance / value);
      integral = 0.3 * integral + error;
      value *= std::exp(0.99 * error + 0.01 * integral);
    } else {
      value = best;
      integral = 0;
    }
    const double imbalance = std::fabs(std::log(residual_ratio));
    if (imbalance < best_imbalance) {
      best_imbalance = imbalance;
      best = value;
    }
  }
};

/// Steps between checks. A check costs several steps, and a restart can only come at one.
inline int steps_per_check(double total_steps) {
  if (total_steps == 0) return 1;  // shows how long a step takes, and whether a warm start is already optimal
  int count = 32;
  while (count < 256 && count * 16 <= total_steps) count *= 2;
  return count - static_cast<int>(std::fmod(total_steps, count));
}

/// Every length that steps_per_check gives a solve which no limit cuts short.
inline std::set<int> block_lengths() {
  std::set<int> lengths;
  for (double total = 0; total < 1e4; total += steps_per_check(total)) lengths.insert(steps_per_check(total));
  return lengths;
}

}  // namespace halcone
