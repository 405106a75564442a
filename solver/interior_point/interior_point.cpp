#include "solver/interior_point/interior_point.hpp"

#include <algorithm>
#include <utility>

#include "kernels/layout.hpp"
#include "solver/core/parameters.hpp"
#include "solver/interior_point/vectors.hpp"

namespace halcone::interior {

InteriorPoint::InteriorPoint(const Problem& problem, Analysis& analysis, kernels::DenseAlgebra& algebra,
                             Units units)
    : problem_(problem),
      layout_(analysis.layout),
      scaled_(problem, layout_, std::move(units)),
      matrix_(scaled_, analysis, barriers_, algebra),
      degree_(layout_.bound_pairs + 1) {
  for (const ConeBlock& block : layout_.cones) {
    const ConeKind kind = block.point_is_slack() ? block.cone.kind : kernels::dual_kind(block.cone.kind);
    barriers_.push_back(kernels::make_barrier(kind, {block.cone.size, block.weights, algebra}));
    degree_ += barriers_.back()->degree();
  }
}

void InteriorPoint::start_near(const Point& point) {
  start_at(starting_iterate(problem_, scaled_, layout_, barriers_, point));
}

bool InteriorPoint::start_at(Iterate iterate) {
  if (std::ssize(iterate.values) != layout_.entries() || iterate.slacks.size() != layout_.pairs.size() ||
      iterate.multipliers.size() != layout_.pairs.size())
    return false;
  iterate_ = std::move(iterate);
  residuals_ = Residuals(scaled_, layout_, iterate_);
  return true;
}

double InteriorPoint::mu() const {
  return (iterate_.kappa + dot(iterate_.slacks, iterate_.multipliers)) / degree_;
}

double InteriorPoint::step() {
  const double mu_now = mu();
  if (!is_normal(mu_now)) return 0;
  for (std::size_t c = 0; c < barriers_.size(); ++c) {
    if (!barriers_[c]->scale(iterate_.pair_of(layout_.cones[c]))) return 0;
  }
  NewtonSteps steps(layout_, barriers_, matrix_, iterate_, residuals_, mu_now);
  Step predictor = steps.step_for(steps.predictor());
  const double reach = longest_step(predictor, 1);
  const double centring = std::pow(1 - reach, 3);
  const double least_share =
      barriers_.empty() ? Parameters::least_step_share : Parameters::least_conic_step_share;
  const double share = std::lerp(least_share, Parameters::step_share, reach);

  // A predictor that is blocked at once says little about a whole step.
  Aim aim = corrector(steps.predictor(), predictor, reach < Parameters::short_step ? reach : 1, centring);
  Step step = steps.step_for(aim);
  double length = longest_step(step, 1 / share);
  // A corrector would repeat a semidefinite cone's decompositions, and cannot centre it.
  const auto is_matrix = [](const ConeBlock& block) { return block.cone.kind == ConeKind::semidefinite; };
  if (std::ranges::none_of(layout_.cones, is_matrix))
    improve_centrality(steps, aim, centring * mu_now, step, length);
  if (length < Parameters::short_step) {
    Step safer = steps.step_for(
        corrector(steps.predictor(), predictor, 0, std::max(centring, Parameters::cautious_centring)));
    if (const double longer = longest_step(safer, 1 / share); longer > 2 * length) {
      step = std::move(safer);
      length = longer;
    }
  }
  length = std::min(1.0, length * share);
  if (!(length > 0) ||
      !std::isfinite(step.tau + dot(step.values, step.values) + dot(step.slacks, step.multipliers)))
    return 0;
  move(step, length);
  adapt_tilt();
  return length;
}

/// Regularising one side leaves errors in its own equations, and too little leaves rounding errors in the
/// other side's. So the regularisation moves away from the side whose errors were the larger.
void InteriorPoint::adapt_tilt() {
  const auto within = [](double limit, double factor) { return Interval{1 / limit, limit}.clamp(factor); };
  const auto [primal, dual] = matrix_.errors_left();
  const double change =
      within(Parameters::largest_tilt_change, std::sqrt(larger(dual, 1) / larger(primal, 1)));
  iterate_.tilt = within(Parameters::largest_tilt, iterate_.tilt * change);
}

double InteriorPoint::longest_step(Step& step, double limit) {
  double approach = std::max({1 / limit, -step.tau, -step.kappa / iterate_.kappa});
  for (std::int32_t k = 0; k < layout_.bound_pairs; ++k) {
    approach = larger(approach, -smaller(step.slacks[k] / iterate_.slacks[k],
                                         step.multipliers[k] / iterate_.multipliers[k]));
  }
  double length = 1 / approach;
  for (std::size_t c = 0; c < barriers_.size() && length > 0; ++c)
    length = barriers_[c]->longest_step(step.pair_of(layout_.cones[c]), length);
  return length;
}

Aim InteriorPoint::corrector(Aim aim, Step& predictor, double weight, double centring) {
  const double target = centring * mu();
  aim.reduction = 1 - centring;
  aim.kappa_target += weight * predictor.tau * predictor.kappa - target;
  for (std::int32_t k = 0; k < layout_.bound_pairs; ++k)
    aim.targets[k] +=
        (weight * predictor.slacks[k] * predictor.multipliers[k] - target) / iterate_.multipliers[k];
  for (std::size_t c = 0; c < barriers_.size(); ++c) {
    const ConeBlock& block = layout_.cones[c];
    barriers_[c]->aim(predictor.pair_of(block), weight, target, &aim.targets[block.first_pair]);
  }
  return aim;
}

/// Gondzio's correctors, which pull in the products that would stray from `mu` in a longer step.
void InteriorPoint::improve_centrality(NewtonSteps& steps, Aim& aim, double mu, Step& step, double& length) {
  for (int round = 0; round < Parameters::most_centrality_correctors && length < Parameters::long_step;
       ++round) {
    const double tried = std::min(1.0, 1.5 * length + 0.1);
    const auto stray = [&](double product) { return kernels::stray_from_centre(product, mu); };
    for (std::int32_t k = 0; k < layout_.bound_pairs; ++k) {
      const double slack = iterate_.slacks[k] + tried * step.slacks[k];
      aim.targets[k] +=
          stray(slack * (iterate_.multipliers[k] + tried * step.multipliers[k])) / iterate_.multipliers[k];
    }
    for (std::size_t c = 0; c < barriers_.size(); ++c) {
      const ConeBlock& block = layout_.cones[c];
      barriers_[c]->correct_centrality(step.pair_of(block), tried, mu, &aim.targets[block.first_pair]);
    }
    aim.kappa_target += stray((1 + tried * step.tau) * (iterate_.kappa + tried * step.kappa));
    Step better = steps.step_for(aim);
    const double longer = longest_step(better, 1.02);
    if (!(longer > 1.01 * length)) return;
    step = std::move(better);
    if (std::exchange(length, longer) > 0.9 * longer) return;
  }
}

void InteriorPoint::move(const Step& step, double length) {
  const double per_tau = 1 / (1 + length * step.tau);
  for (const auto part : {&Iterate::values, &Iterate::slacks, &Iterate::multipliers}) {
    std::vector<double>& values = iterate_.*part;
    for (std::size_t k = 0; k < values.size(); ++k)
      values[k] = (values[k] + length * (step.*part)[k]) * per_tau;
  }
  iterate_.kappa = (iterate_.kappa + length * step.kappa) * per_tau;
  iterate_.growth *= per_tau;
  residuals_ = Residuals(scaled_, layout_, iterate_);
}

Point InteriorPoint::point() const {
  const auto rows = residuals_.multipliers.begin() + layout_.variables;
  return scaled_.unscaled({{iterate_.values.begin(), iterate_.values.begin() + layout_.variables},
                           {rows, residuals_.multipliers.end()}});
}

Point InteriorPoint::point_units() const {
  return scaled_.unscaled(
      {std::vector<double>(layout_.variables, 1.0), std::vector<double>(problem_.rows.size(), 1.0)});
}

Point InteriorPoint::rounded_point() const {
  constexpr double faded = 1e-4;  // beside the other member of its pair
  Point rounded = point();
  for (std::int32_t k = 0; k < layout_.bound_pairs; ++k) {
    const auto [entry, sign, bound] = layout_.pairs[k];
    const double ratio = iterate_.slacks[k] / iterate_.multipliers[k];
    if (entry < layout_.variables) {
      if (ratio < faded) rounded.primal[entry] = bound;
    } else if (double& dual = rounded.dual[entry - layout_.variables]; sign * dual > 0 && 1 / ratio < faded) {
      dual = 0;
    }
  }
  return rounded;
}

PointTotals InteriorPoint::totals() const {
  const std::int32_t n = layout_.variables;
  std::vector<double> cone_excess(layout_.entries());
  for (std::size_t k = layout_.bound_pairs; k < layout_.pairs.size(); ++k)
    cone_excess[layout_.pairs[k].entry] = residuals_.pairs[k];
  PointTotals totals;
  for (std::int32_t e = 0; e < layout_.entries(); ++e) {
    const double unit = scaled_.units.entries[e];
    const double price = scaled_.units.objective / unit;
    const double activity = unit * residuals_.activities[e];
    const double multiplier = price * residuals_.multipliers[e];
    const bool in_cone = layout_.roles[e] == Role::conic;
    if (e < n) {
      const Interval bounds{problem_.variables.lower[e], problem_.variables.upper[e]};
      const double reduced_cost = multiplier + price * residuals_.entries[e];
      totals.add_column(bounds, in_cone, activity, price * scaled_.costs[e], price * residuals_.curvatures[e],
                        reduced_cost,
                        in_cone ? multiplier : bounds.seen_from(activity).multipliers().clamp(reduced_cost));
    } else if (layout_.roles[e] != Role::unused) {
      const Interval bounds{problem_.rows.lower[e - n], problem_.rows.upper[e - n]};
      totals.add_row(bounds, in_cone, activity,
                     in_cone ? unit * cone_excess[e] : activity - bounds.clamp(activity), multiplier);
    }
  }
  return totals;
}

/// At a solution κ is the gap, which vanishes. Along a ray it is the ray's value, which grows.
bool InteriorPoint::suggests_ray(Status claim) const {
  if (iterate_.growth < Parameters::growth_of_a_ray || iterate_.kappa < 1e-2) return false;
  const PointTotals sums = totals();
  return (claim == Status::primal_infeasible ? sums.support : -sums.linear) >
         0.1 * iterate_.kappa * scaled_.units.objective;
}

}  // namespace halcone::interior
