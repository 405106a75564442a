// A step is written as Δτ times the iterate, plus a part that solves the equations of the problem itself.
// That keeps the bounds and costs out of every right-hand side, where they would cancel near a solution.
#include "solver/interior_point/newton_steps.hpp"

#include <algorithm>

#include "solver/core/parameters.hpp"
#include "solver/interior_point/vectors.hpp"

namespace halcone::interior {

NewtonSteps::NewtonSteps(const Layout& layout, const Barriers& barriers, NewtonMatrix& matrix,
                         Iterate& iterate, const Residuals& residuals, double mu)
    : layout_(layout),
      barriers_(barriers),
      matrix_(matrix),
      iterate_(iterate),
      residuals_(residuals),
      points_(iterate.multipliers),
      duals_(iterate.slacks),
      stiffness_(layout.entries()),
      scaled_residuals_(residuals.pairs),
      complementarity_(iterate.kappa + dot(points_, duals_)) {
  for (std::size_t c = 0; c < barriers.size(); ++c) {
    const ConeBlock& block = layout.cones[c];
    const std::int32_t first = block.first_pair;
    if (block.point_is_slack()) {
      std::swap_ranges(&points_[first], &points_[first] + block.cone.size, &duals_[first]);
      barriers[c]->multiply(&residuals.pairs[first], &scaled_residuals_[first]);
    } else if (block.eliminated) {
      barriers[c]->multiply(&residuals.entries[block.cone.start], &scaled_residuals_[first]);
      for (std::int32_t k = first; k < first + block.cone.size; ++k)
        scaled_residuals_[k] += residuals.pairs[k];
    }
  }
  // A cone's tiny pivots can make rounding errors grow without limit. Then every unknown is regularised.
  for (const double least : {0.0, Parameters::rescuing_regularisation, Parameters::last_regularisation}) {
    factor(mu, least);
    per_tau_ = solve(1, times(2, duals_));
    const auto [primal, dual] = matrix_.errors_left();
    if (barriers.empty() || primal + dual < Parameters::error_of_a_breakdown) break;
  }
  tau_divisor_ = larger(iterate.kappa, complementarity_ - along_residuals(per_tau_));
}

void NewtonSteps::factor(double mu, double least_regularisation) {
  std::vector<double> errors = residuals_.entries;
  std::vector<double> room(layout_.entries(), infinity);  // the distance to the nearer bound
  for (std::size_t k = 0; k < layout_.pairs.size(); ++k) {
    const std::int32_t entry = layout_.pairs[k].entry;
    if (entry >= layout_.variables) errors[entry] = residuals_.pairs[k];
    if (std::cmp_greater_equal(k, layout_.bound_pairs)) continue;
    stiffness_[entry] += points_[k] / duals_[k];
    room[entry] = smaller(room[entry], duals_[k]);
  }
  std::vector<double> diagonal(layout_.unknowns()), added(layout_.unknowns(), least_regularisation),
      allowed(layout_.unknowns(), 1.0);
  for (std::int32_t e = 0; e < layout_.entries(); ++e) {
    const std::int32_t k = layout_.unknown_of[e];
    if (k < 0) continue;
    const bool is_row = e >= layout_.variables;
    if (layout_.roles[e] == Role::bounded) diagonal[k] = is_row ? 1 / stiffness_[e] : stiffness_[e];
    const double own = std::fabs(is_row ? residuals_.multipliers[e] : residuals_.activities[e]);
    const double size = iterate_.growth + own;
    // A variable with only distant bounds counts as free, or it would drift to the middle of them.
    const bool empty = is_row
                           ? layout_.roles[e] == Role::equation
                           : layout_.roles[e] == Role::bounded && room[e] > Parameters::distant_bound * size;
    if (empty) added[k] += Parameters::regularisation * (is_row ? iterate_.tilt : 1 / iterate_.tilt);
    // An error does no harm if it is small beside the residual, or beside μ once the entry multiplies it.
    allowed[k] = Parameters::refinement_share * (std::fabs(errors[e]) + mu / size);
  }
  matrix_.factor(diagonal, added, allowed);
}

Step NewtonSteps::step_for(const Aim& aim) {
  Step step{solve(aim.reduction, aim.targets)};
  step.tau = (aim.reduction * complementarity_ - aim.kappa_target - dot(points_, aim.targets) +
              along_residuals(step)) /
             tau_divisor_;
  step.kappa = -aim.kappa_target - iterate_.kappa * step.tau;
  for (const auto part : {&Iterate::values, &Iterate::slacks, &Iterate::multipliers}) {
    add_multiple(step.*part, step.tau, per_tau_.*part);
    add_multiple(step.*part, step.tau, iterate_.*part);
  }
  return step;
}

double NewtonSteps::along_residuals(const Iterate& step) const {
  return dot(residuals_.entries, step.values) + dot(residuals_.pairs, step.multipliers);
}

Iterate NewtonSteps::solve(double reduction, const std::vector<double>& targets) {
  std::vector<double> offsets(layout_.entries());
  const std::vector<double> solution = matrix_.solve(right_side(reduction, targets, offsets));
  Iterate step{std::vector<double>(layout_.entries()), std::vector<double>(targets.size()),
               std::vector<double>(targets.size())};
  for (std::int32_t j = 0; j < layout_.variables; ++j) {
    if (layout_.unknown_of[j] >= 0) step.values[j] = solution[layout_.unknown_of[j]];
  }
  for (const Pair& equation : layout_.equations)
    step.values[equation.entry] = -solution[layout_.unknown_of[equation.entry]];
  recover_bounds(reduction, targets, offsets, solution, step);
  recover_cones(reduction, offsets, solution, step);
  return step;
}

/// An entry's offset is the step of its multiplier if its activity stays, or in some cones the reverse.
std::vector<double> NewtonSteps::right_side(double reduction, const std::vector<double>& targets,
                                            std::vector<double>& offsets) const {
  for (std::int32_t k = 0; k < std::ssize(targets); ++k) {
    const Pair& pair = layout_.pairs[k];
    const double weight = k < layout_.bound_pairs ? pair.sign * points_[k] / duals_[k] : 1;
    offsets[pair.entry] -= weight * (targets[k] + reduction * scaled_residuals_[k]);
  }
  std::vector<double> side(layout_.unknowns());
  for (std::int32_t e = 0; e < layout_.entries(); ++e) {
    const std::int32_t k = layout_.unknown_of[e];
    if (k < 0) continue;
    const bool is_bounded_row = e >= layout_.variables && layout_.roles[e] == Role::bounded;
    side[k] = (is_bounded_row ? offsets[e] / stiffness_[e] : offsets[e]) - reduction * residuals_.entries[e];
  }
  for (const SchurComplement& complement : matrix_.complements()) {
    const ConeBlock& block = layout_.cones[complement.coupling.cone];
    complement.coupling.add_transposed(-block.sign(), &offsets[block.cone.start], side);
  }
  return side;
}

void NewtonSteps::recover_bounds(double reduction, const std::vector<double>& targets,
                                 const std::vector<double>& offsets, const std::vector<double>& solution,
                                 Iterate& step) const {
  for (std::int32_t k = 0; k < layout_.bound_pairs; ++k) {
    const Pair& pair = layout_.pairs[k];
    const double unknown = solution[layout_.unknown_of[pair.entry]];
    const double activity =
        pair.entry < layout_.variables ? unknown : (offsets[pair.entry] + unknown) / stiffness_[pair.entry];
    step.slacks[k] = pair.sign * activity + reduction * residuals_.pairs[k];
    step.multipliers[k] = -(targets[k] + step.slacks[k]) * points_[k] / duals_[k];
  }
}

/// A cone's dual step follows from the problem's equations, and not from its scaling, whose rounding errors
/// would grow in the residuals as μ falls.
void NewtonSteps::recover_cones(double reduction, const std::vector<double>& offsets,
                                const std::vector<double>& solution, Iterate& step) const {
  if (barriers_.empty()) return;
  std::vector<double> products = matrix_.multiply_by_data(solution);
  for (const SchurComplement& complement : matrix_.complements()) {
    const ConeBlock& block = layout_.cones[complement.coupling.cone];
    complement.coupling.add_transposed(block.sign(), &offsets[block.cone.start], products);
  }
  for (std::size_t c = 0; c < barriers_.size(); ++c) {
    const ConeBlock& block = layout_.cones[c];
    if (block.eliminated) continue;
    const kernels::ConePair change = step.pair_of(block);
    const double* const unknowns = &solution[layout_.unknown_of[block.cone.start]];
    const double* const own_products = &products[layout_.unknown_of[block.cone.start]];
    for (std::int32_t i = 0; i < block.cone.size; ++i) {
      const double residual = reduction * residuals_.pairs[block.first_pair + i];
      change.point[i] = block.in_rows ? -unknowns[i] : unknowns[i] + residual;
      change.dual[i] =
          own_products[i] + (block.in_rows ? residual : reduction * residuals_.entries[block.cone.start + i]);
    }
  }

  const double* image = solution.data() + layout_.unknowns();
  for (const SchurComplement& complement : matrix_.complements()) {
    const ConeBlock& block = layout_.cones[complement.coupling.cone];
    const kernels::ConePair change = step.pair_of(block);
    const std::vector<double> coupled = complement.coupling.multiply(solution);
    for (std::int32_t i = 0; i < block.cone.size; ++i) {
      const std::int32_t entry = block.cone.start + i;
      const double residual = reduction * residuals_.pairs[block.first_pair + i];
      change.point[i] = coupled[i] + (block.in_rows ? residual : reduction * residuals_.entries[entry]);
      change.dual[i] = offsets[entry] - *image++;
      if (block.in_rows) continue;
      step.values[entry] = change.dual[i];
      change.dual[i] += residual;
    }
  }
}

}  // namespace halcone::interior
