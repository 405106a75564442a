#include "solver/low_rank/augmented_lagrangian.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "kernels/cones/semidefinite.hpp"
#include "kernels/dense/spectrum.hpp"

namespace halcone::low_rank {
namespace {

constexpr double first_penalty = 1;
constexpr double nearly_empty = 1e-3;  // for `thinnest_direction`

int whole_strips(double columns) { return strip_width * static_cast<int>(std::ceil(columns / strip_width)); }

/// Some solution has a rank r with r(r + 1)/2 at most the number of constraints (Barvinok, Pataki).
int sufficient_rank(const FactoredForm& form) {
  return whole_strips(std::min<double>(std::sqrt(2.0 * form.constraints.rows) + 1, form.nodes));
}

/// The factor with further columns, which add about `length` to each row.
std::vector<double> widened(const std::vector<double>& factor, std::size_t nodes, int rank, double length) {
  // The standard fixes this generator's numbers, but not those of its distributions.
  std::mt19937_64 bits(rank);
  const auto old_rank = static_cast<int>(factor.size() / nodes);
  const double size = length * std::sqrt(12.0 / (rank - old_rank));
  std::vector<double> wider(nodes * rank);
  for (std::size_t node = 0; node < nodes; ++node) {
    for (int k = 0; k < rank; ++k)
      wider[node * rank + k] = k < old_rank ? factor[node * old_rank + k]
                                            : size * (static_cast<double>(bits() >> 11) * 0x1p-53 - 0.5);
  }
  return wider;
}

/// The least eigenvalue of RᵀR over their mean.
double thinnest_direction(const std::vector<double>& factor, int rank) {
  std::vector<double> gram(kernels::SemidefiniteCone::size(rank));
  double trace = 0;
  for (std::size_t first = 0; first < factor.size(); first += rank) {
    double* packed = gram.data();
    for (int j = 0; j < rank; ++j) {
      trace += factor[first + j] * factor[first + j];
      for (int i = j; i < rank; ++i)
        *packed++ += kernels::SemidefiniteCone::packing(i, j) * factor[first + i] * factor[first + j];
    }
  }
  return kernels::least_eigenvalue(gram.data(), rank, trace / rank) * rank / trace;
}

}  // namespace

int AugmentedLagrangian::first_rank(const FactoredForm& form) {
  return std::min(whole_strips(2 * std::log(form.constraints.rows + 2.0)), sufficient_rank(form));
}

void AugmentedLagrangian::start() {
  state_ = {};
  descent_.start_at(widened({}, form_.nodes, first_rank(form_), 1), std::vector<double>(form_.lower.size()),
                    first_penalty);
}

StoredScalars AugmentedLagrangian::scalars() {
  return {
      "low rank schedule",
      {&state_.steps, &state_.work, &state_.last_update, &state_.violation_at_update, &state_.gradient_target,
       &state_.milestone, &state_.last_progress, &state_.caution, &state_.raises}};
}

void AugmentedLagrangian::store(NamedVectors& state) {
  descent_.store(state);
  scalars().store(state);
}

bool AugmentedLagrangian::resume(const NamedVectors& state, bool same) {
  if (!descent_.load(state)) return false;
  if (same) {
    scalars().load(state);
  } else {
    descent_.update_multipliers(first_penalty);
  }
  return true;
}

/// This is weighted to be near the worst figure that verification would find.
double AugmentedLagrangian::error() const {
  constexpr double gradient_weight = 15;
  const Errors& errors = descent_.errors();
  const double worth = errors.worth / (std::fabs(descent_.objective()) + 1);
  return std::max({gradient_weight * errors.gradient, errors.largest_violation, 4 * worth});
}

bool AugmentedLagrangian::step() {
  if (!descent_.step()) return false;
  ++state_.steps;
  state_.work += Descent::step_work(form_, descent_.rank());
  if (update_is_due()) update_multipliers();
  if (error() < 0.5 * state_.milestone) {
    state_.milestone = error();
    state_.last_progress = state_.steps;
  }
  // A factor that is clearly full is widened at the first sign of a stall, and a doubtful one only at the
  // last.
  constexpr double first_sign = 50, last_sign = 1000, clearly_full = 0.03;
  constexpr double largest_penalty = 1e9;
  const double overdue = state_.steps - 2 * state_.last_progress;
  if (overdue == first_sign) widen_if_fuller_than(clearly_full);
  return descent_.penalty() <= largest_penalty && (overdue < last_sign || widen_if_fuller_than(nearly_empty));
}

/// The gradient must be small beside the jolt that an update would give it, and beside the one that the last
/// gave.
bool AugmentedLagrangian::update_is_due() const {
  constexpr double fewest_steps = 5, most_steps = 300, share_of_jolt = 0.3;
  const Errors& errors = descent_.errors();
  const double steps = state_.steps - state_.last_update;
  if (steps >= most_steps + 0.1 * state_.steps) return true;
  return steps >= fewest_steps && errors.gradient <= state_.gradient_target &&
         errors.gradient <= share_of_jolt * std::sqrt(descent_.penalty()) * errors.violation;
}

/// A larger penalty speeds the multipliers and slows the descent, so it moves towards whichever is behind.
void AugmentedLagrangian::update_multipliers() {
  constexpr double quick_descent = 30, slow_descent = 200, penalty_factor = 1.5;
  const Errors errors = descent_.errors();
  const double steps = state_.steps - std::exchange(state_.last_update, state_.steps);
  const bool lags = errors.violation > 0.5 * std::exchange(state_.violation_at_update, errors.violation);
  const bool raises = lags && steps < quick_descent;
  const bool lowers = steps > slow_descent && errors.violation < 0.3 * errors.gradient;
  descent_.update_multipliers(descent_.penalty() * (raises   ? penalty_factor
                                                    : lowers ? 1 / penalty_factor
                                                             : 1));
  // If raising it again and again does not help, the descents are too rough.
  state_.raises = raises ? state_.raises + 1 : 0;
  state_.gradient_target = 0.2 / std::max(state_.raises, 1.0) * descent_.errors().gradient;
}

bool AugmentedLagrangian::exceeds(double budget) const {
  constexpr double early_share = 0.3, early_error = 0.03;
  return state_.work > budget || (state_.work > early_share * budget && error() > early_error);
}

bool AugmentedLagrangian::is_worth_verifying(double tolerance) const {
  return error() * state_.caution <= tolerance;
}

void AugmentedLagrangian::note_rejection(double excess, double tolerance) {
  // A point that is nearly stationary and still far from optimal is held back by its rank.
  if (excess > 30 && widen_if_fuller_than(nearly_empty)) return;
  state_.caution = tolerance / error() * std::clamp(1.5 * excess, 2.0, 10.0);
}

/// A stationary factor with a column to spare is optimal (Burer and Monteiro), so only a full one needs more.
bool AugmentedLagrangian::widen_if_fuller_than(double share) {
  const std::vector<double> factor = descent_.factor();
  if (descent_.rank() >= sufficient_rank(form_) || thinnest_direction(factor, descent_.rank()) < share)
    return false;
  const int rank = std::min(whole_strips(1.5 * descent_.rank()), sufficient_rank(form_));
  descent_.start_at(widened(factor, form_.nodes, rank, 0.03), descent_.estimates(), descent_.penalty());
  state_.milestone = state_.violation_at_update = infinity;
  state_.last_update = state_.last_progress = state_.steps;
  return true;
}

}  // namespace halcone::low_rank
