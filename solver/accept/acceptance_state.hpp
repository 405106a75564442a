// When a solve keeps a point, has one verified, looks for a ray, or gives up.
#pragma once

#include "solver/accept/calibration.hpp"
#include "solver/accept/progress_watch.hpp"
#include "solver/core/parameters.hpp"
#include "solver/pdhg/iteration.hpp"
#include "solver/verify/tolerances.hpp"

namespace halcone {

/// The acceptor's scalars, which a batch keeps on the GPU. They are doubles so that a checkpoint can hold
/// them. An *excess* is the largest ratio of a figure to its tolerance.
struct AcceptanceState {
  double best_excess = infinity;
  Calibration normwise, componentwise;
  double measures_componentwise = 0;      ///< 1 once checks include the componentwise figures
  double uses_floors = 0;                 ///< 1 once those figures include the floors
  double first_normwise_pass = infinity;  ///< in iterations
  double rejections = 0;
  double last_rejection = 0;  ///< in iterations
  double next_ray_search = Parameters::first_ray_search;
  ProgressWatch progress;

  /// Whether this check needs the componentwise figures. They cost two more products, so where that is
  /// `costly` they wait until they can matter.
  HALCONE_HOST_DEVICE bool wants_componentwise(const Check& check, const Tolerances& tolerances,
                                               bool costly) {
    if (tolerances.criterion != Criterion::componentwise) return false;
    if (measures_componentwise == 0) {
      if (costly && check.iterations < Parameters::latest_componentwise_start &&
          !(check.scheduled && passes_normwise(check, tolerances)))
        return false;
      measures_componentwise = 1;
      best_excess = infinity;
      progress = {.last_progress = check.iterations};
      last_rejection = check.iterations;
    }
    return true;
  }

  /// Decides whether checks use the floors from now on, given this one's figures without them. Floors take a
  /// while to find, and most solves pass without them. A residual that is still large when the normwise
  /// figures pass shows that this one will not.
  HALCONE_HOST_DEVICE void consider_floors(const Check& check, const Tolerances& tolerances,
                                           double host_delay) {
    if (uses_floors != 0 || !check.scheduled) return;
    const bool passes = passes_normwise(check, tolerances);
    if (passes) first_normwise_pass = smaller(first_normwise_pass, check.iterations);
    const double residual = larger(check.componentwise.primal_residual, check.componentwise.dual_residual);
    const double costliness = host_delay / Parameters::longest_host_delay;
    const double patience =
        passes && residual > Parameters::residual_that_needs_floors
            ? 1
            : Parameters::floors_patience + costliness * Parameters::extra_floors_patience;
    const double latest =
        larger(Parameters::latest_floors, Parameters::host_delays_before_floors * host_delay);
    if (check.iterations >= smaller(patience * first_normwise_pass + host_delay, latest))
      start_using_floors(check.iterations);
  }

  /// Figures with the floors cannot be compared with earlier ones, so the records start again.
  HALCONE_HOST_DEVICE void start_using_floors(double iterations) {
    if (uses_floors != 0) return;
    uses_floors = 1;
    best_excess = infinity;
    progress = {.last_progress = iterations};
  }

  HALCONE_HOST_DEVICE double excess(const Check& check, const Tolerances& tolerances) const {
    return larger(tolerances.excess(check.figures),
                  measures_componentwise != 0 ? tolerances.excess(check.componentwise) : 0);
  }

  /// Whether this point is the best so far. While no point has a correct digit the figures cannot rank them,
  /// and would favour the origin. So the latest then counts as the best, unless it is diverging.
  HALCONE_HOST_DEVICE bool sets_record(const Check& check, const Tolerances& tolerances) {
    const double now = excess(check, tolerances);
    const double tolerance = smaller(tolerances.feasibility, tolerances.gap);
    const bool unranked = best_excess * tolerance >= 0.1 && now < infinity &&
                          larger(check.figures.primal_residual, check.figures.dual_residual) <= 1;
    if (!(now < best_excess) && !unranked) return false;
    best_excess = now;
    return true;
  }

  HALCONE_HOST_DEVICE bool passes_normwise(const Check& check, const Tolerances& tolerances) const {
    return smaller(tolerances.excess(normwise.predict(check.figures)), tolerances.excess(check.figures)) <= 1;
  }

  /// The predictions can be too pessimistic, so now and then a point that may pass is verified anyway.
  HALCONE_HOST_DEVICE bool worth_verifying(const Check& check, const Tolerances& tolerances) const {
    const bool predicted =
        tolerances.excess(normwise.predict(check.figures)) <= 1 &&
        (measures_componentwise == 0 || tolerances.excess(componentwise.predict(check.componentwise)) <= 1);
    const double growth = check.iterations / larger(last_rejection, 1);
    return predicted ||
           (excess(check, tolerances) <= 1 &&
            (rejections == 0 || growth >= Parameters::verification_spacing)) ||
           ((uses_floors != 0 || measures_componentwise == 0) && passes_normwise(check, tolerances) &&
            growth >= Parameters::longest_verification_spacing);
  }

  HALCONE_HOST_DEVICE void note_rejection(const Check& check, const Figures& verified,
                                          const ComponentwiseFigures& verified_componentwise,
                                          const Tolerances& tolerances) {
    const bool surprising = excess(check, tolerances) <= 1;
    normwise.learn(check.figures, verified, tolerances.excess(verified) > 1);
    componentwise.learn(check.componentwise, verified_componentwise,
                        surprising && tolerances.excess(verified) <= 1);
    last_rejection = check.iterations;
    if (surprising) ++rejections;
  }

  /// Whether a search is due after `done` iterations. If so, it sets the time of the next.
  HALCONE_HOST_DEVICE bool starts_ray_search(double done) {
    if (done < next_ray_search) return false;
    // A search costs about ten iterations, so we space searches out, and find a ray at worst a tenth late.
    const Interval wait{smaller(done, Parameters::shortest_ray_search_interval),
                        Parameters::longest_ray_search_interval};
    next_ray_search = done + wait.clamp(done * (Parameters::ray_search_spacing - 1));
    return true;
  }

  HALCONE_HOST_DEVICE bool has_stalled(const Check& check) const {
    return rejections >= Parameters::rejections_to_give_up || progress.has_stalled(check.iterations);
  }
};

}  // namespace halcone
