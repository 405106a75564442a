#include "solver/pipeline/run.hpp"

#include "kernels/long_work.hpp"
#include "solver/core/validate.hpp"

namespace halcone {
namespace {

/// Raise this only if a stored value changes its meaning. Older checkpoints then continue from their point.
constexpr double state_version = 1;

constexpr const char* pace_key = "seconds per step";
constexpr const char* variable_sizes_key = "x cone sizes";
constexpr const char* row_sizes_key = "y cone sizes";
constexpr const char* sheared_key = "sheared cones";
constexpr const char* thorough_key = "thorough scaling";
constexpr const char* deferred_key = "presolve deferred";
constexpr const char* latest_primal_key = "x latest";
constexpr const char* latest_dual_key = "y latest";
constexpr const char* offer_key = "offered best";

}  // namespace

Run::Run(const Formulation& formulation, Backend& backend, const Options& options, Controller& limits,
         FinishSchedule& schedule, Scaling scaling)
    : tried_thorough_scaling(scaling == Scaling::thorough),
      may_have_thin_cones(options.method != Method::interior_point && formulation.working_view().is_whole()),
      controller(limits),
      pdhg(backend, Reading::of(formulation.working(), options.norm), controller),
      acceptor(formulation, backend, options),
      polisher(formulation.working_view(), acceptor, backend, pdhg, controller),
      finish({formulation, options, backend, controller, pdhg, acceptor}, schedule),
      formulation_(formulation),
      backend_(backend),
      options_(options),
      scaling_(scaling) {
  controller.restart_checkpoint_timer();
}

void Run::start_at(const Point& point, std::int64_t iterations_before) {
  if (formulation_.ranks().all(point.primal.empty() && point.dual.empty())) {
    backend_.start_at(starting_point(formulation_.working(), {}, {}));
  } else {
    Point start = starting_point(formulation_.original, point.primal, point.dual);
    start.factors = point.factors;
    backend_.start_at(formulation_.to_working(std::move(start)));
  }
  backend_.keep_as_best();
  pdhg.other_iterations = static_cast<double>(iterations_before);
  schedule_rescaling(iterations_before == 0);
  finish.consider_start();
}

void Run::schedule_rescaling(bool is_first) {
  const auto done = static_cast<double>(pdhg.iterations());
  double wait = larger(Parameters::first_cone_rescaling,
                       Parameters::host_delays_between_cone_rescalings * acceptor.host_delay);
  if (is_first) wait = smaller(wait, Parameters::latest_first_cone_rescaling);
  next_rescaling = larger(done + wait, Parameters::cone_rescaling_spacing * done);
  if (next_rescaling > Parameters::last_cone_rescaling) next_rescaling = infinity;
}

Solution Run::stop(Status reason) {
  if (reason != Status::numerical_error && controller.takes_checkpoints()) controller.deliver(checkpoint());
  return best_in_time(reason);
}

Solution Run::abandon() {
  Solution solution = best_in_time(controller.reason_to_abandon());
  if (controller.takes_checkpoints())
    controller.deliver(
        {formulation_.original_view().fingerprint(), pdhg.iterations(), solution.primal, solution.dual});
  return solution;
}

Solution Run::best_in_time(Status reason) {
  // Completing a split matrix is not worth the wait if there will be no time to measure it.
  const kernels::Poll poll = formulation_.may_judge_within(controller.grace(reason))
                                 ? controller.grace_poll(reason)
                                 : kernels::Poll([] { throw kernels::WorkAbandoned{}; });
  const kernels::PollScope scope(&poll);
  try {
    finish.offer_best();
  } catch (const kernels::WorkAbandoned&) {
    // The finish's point cannot be compared with the others, so it is left out.
  }
  return acceptor.best(reason, controller.grace(reason));
}

std::vector<StoredScalars> Run::required_scalars() {
  IterationState& iteration = pdhg.iteration.state;
  AcceptanceState& acceptance = acceptor.state;
  Calibration& calibration = acceptance.normwise;
  return {{"iteration",
           {&iteration.total_iterations, &iteration.epoch.iterations, &iteration.epoch.first_error,
            &iteration.epoch.last_error, &iteration.primal_weight, &iteration.runaway,
            &iteration.last_adapted, &iteration.step_size_factor}},
          {"run",
           {&pdhg.other_iterations, &acceptance.best_excess, &calibration.primal, &calibration.dual,
            &calibration.gap, &calibration.caution, &acceptance.rejections, &acceptance.next_ray_search,
            &polisher.next_attempt}}};
}

std::vector<StoredScalars> Run::optional_scalars() {
  AcceptanceState& acceptance = acceptor.state;
  Calibration& calibration = acceptance.componentwise;
  ProgressWatch& progress = acceptance.progress;
  return {{"reprise", {&pdhg.warm_start.may_rescale, &pdhg.warm_start.rescaled}},
          {"overflows", {&pdhg.iteration.state.overflows}},
          {"last rejection", {&acceptance.last_rejection}},
          {"componentwise",
           {&acceptance.measures_componentwise, &calibration.primal, &calibration.dual, &calibration.gap,
            &calibration.caution}},
          {"floors", {&acceptance.uses_floors, &acceptance.first_normwise_pass}},
          {"progress",
           {&progress.milestone, &progress.last_progress, &progress.size_at_milestone, &progress.size,
            &progress.least_error}},
          {"rescaling", {&next_rescaling, &tried_thorough_scaling}}};
}

/// Identifies the working problem, which depends on presolve and on the release.
const std::vector<double>& Run::state_label() {
  if (state_label_.empty()) {
    const std::uint64_t working = formulation_.working_view().fingerprint();
    state_label_ = {state_version, static_cast<double>(working >> 32),
                    static_cast<double>(working & 0xFFFFFFFF)};
  }
  return state_label_;
}

std::vector<double> Run::rule() const {
  return {static_cast<double>(options_.norm), static_cast<double>(acceptor.tolerances.criterion)};
}

ConeSizes cone_sizes_in(const Checkpoint& checkpoint) {
  const NamedVectors& state = checkpoint.state;
  if (state.contains(sheared_key)) return {.sheared = true};
  if (!state.contains(variable_sizes_key) || !state.contains(row_sizes_key)) return {};
  return {state.at(variable_sizes_key), state.at(row_sizes_key)};
}

Scaling scaling_in(const Checkpoint& checkpoint) {
  return checkpoint.state.contains(thorough_key) ? Scaling::thorough : Scaling::usual;
}

bool has_deferred_presolve(const Checkpoint& checkpoint) { return checkpoint.state.contains(deferred_key); }

/// A change of plan reads the latest point, which a resumed run otherwise has only after an iteration.
bool Run::may_replan_at_once() const {
  const std::int64_t done = pdhg.iterations();
  return formulation_.working_view().is_whole() &&
         (static_cast<double>(done) >= next_rescaling || formulation_.late_presolve_is_due(done));
}

Checkpoint Run::checkpoint() {
  const kernels::PollScope unpolled(nullptr);
  if (!original_fingerprint_) original_fingerprint_ = formulation_.original_view().fingerprint();
  finish.offer_best();
  Point best = acceptor.best_point();
  Checkpoint made{*original_fingerprint_, pdhg.iterations(), std::move(best.primal), std::move(best.dual),
                  backend_.save()};
  for (const StoredScalars& scalars : required_scalars()) scalars.store(made.state);
  for (const StoredScalars& scalars : optional_scalars()) scalars.store(made.state);
  finish.store(made.state);
  if (acceptor.has_offer()) made.state[offer_key] = {1};
  if (formulation_.presolve_is_deferred) made.state[deferred_key] = {1};
  if (may_replan_at_once()) {
    Point latest = backend_.download(Stored::latest);
    made.state[latest_primal_key] = std::move(latest.primal);
    made.state[latest_dual_key] = std::move(latest.dual);
  }
  made.state["label"] = state_label();
  made.state["tolerances"] = {acceptor.tolerances.feasibility, acceptor.tolerances.gap};
  made.state["rule"] = rule();
  if (scaling_ == Scaling::thorough) made.state[thorough_key] = {1};
  if (formulation_.is_sheared()) {
    made.state[sheared_key] = {1};
  } else if (formulation_.rescaled) {
    made.state[variable_sizes_key] = formulation_.rescaled->sizes().variables;
    made.state[row_sizes_key] = formulation_.rescaled->sizes().rows;
  }
  made.state[pace_key] = {controller.seconds_per_iteration()};
  return made;
}

void Run::resume(const Checkpoint& checkpoint) {
  const NamedVectors& stored = checkpoint.state;
  const auto holds = [&](const char* key, const std::vector<double>& values) {
    return stored.contains(key) && stored.at(key) == values;
  };
  const std::vector<StoredScalars> required = required_scalars();
  // Labelling reads the whole problem. Ranks do it together, so only a lone process may skip it.
  const bool has_state = !stored.empty() || formulation_.ranks().count() > 1;
  const bool fits = has_state && holds("label", state_label()) &&
                    std::ranges::all_of(required, [&](const auto& scalars) { return scalars.is_in(stored); });
  const auto has = [&](const char* key, const Domain& domain) {
    return stored.contains(key) && std::ssize(stored.at(key)) == domain.size();
  };
  const Problem& working = formulation_.working();
  if (fits && formulation_.working_view().is_whole() && has(latest_primal_key, working.variables) &&
      has(latest_dual_key, working.rows))
    backend_.start_at({stored.at(latest_primal_key), stored.at(latest_dual_key)});
  if (!formulation_.ranks().all(fits) || !backend_.restore(stored))
    return start_at({checkpoint.primal, checkpoint.dual}, checkpoint.iterations);

  for (const StoredScalars& scalars : required) scalars.load(stored);
  schedule_rescaling();
  for (const StoredScalars& scalars : optional_scalars()) scalars.load(stored);
  if (stored.contains(offer_key)) {
    Solution best = formulation_.judge(formulation_.tidy({checkpoint.primal, checkpoint.dual}), options_,
                                       Status::iteration_limit);
    best.method = Method::interior_point;
    acceptor.offer(best);
  }
  double pace = 0;
  StoredScalars{pace_key, {&pace}}.load(stored);
  controller.expect_seconds_per_iteration(pace);

  // The best point's record and the calibration mean nothing under another stopping rule.
  if (!holds("tolerances", {acceptor.tolerances.feasibility, acceptor.tolerances.gap}) ||
      !holds("rule", rule())) {
    acceptor.state = {.progress = {.last_progress = pdhg.iteration.state.total_iterations}};
    polisher.next_attempt = Parameters::first_polish;
    return finish.consider_start();
  }
  finish.load(stored);
}

}  // namespace halcone
