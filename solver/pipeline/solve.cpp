// A whole solve, from top to bottom.
#include "kernels/long_work.hpp"
#include "solver/pipeline/pipeline.hpp"
#include "solver/verify/certificate.hpp"

namespace halcone {

Solution Pipeline::find_answer(Controller& controller) {
  platform_.begin_solve(controller);
  if (const auto crossed = platform_.crossed_bounds()) {
    controller.say(Severity::note, "Infeasible: " + *crossed);
    return crossed_bounds_certificate(platform_.formulation().original);
  }
  if (std::optional<Solution> repeated = repeat_last_answer(controller)) return std::move(*repeated);
  if (checkpoint_) iterations_ = checkpoint_->iterations;
  make_room_for_start();
  const kernels::Poll poll = controller.long_work_poll([&] { return iterations_; });
  const kernels::PollScope polled(&poll);
  try {
    if (std::optional<Solution> solution = try_low_rank(controller)) return std::move(*solution);
    while (set_up(controller)) {
      if (std::optional<Solution> solution = run_on_backend(controller)) return std::move(*solution);
    }
  } catch (const Controller::Interrupted&) {
    return judge_start(Status::interrupted, controller);
  } catch (const kernels::WorkAbandoned&) {
    drop_backend();
    return judge_start(controller.reason_to_abandon(), controller);
  }
  return judge_start(Status::time_limit, controller);
}

/// Presolves, makes a back end and chooses its scales, skipping what is still valid. False if time runs out.
bool Pipeline::set_up(const Controller& controller) {
  const kernels::Poll poll = controller.set_up_poll(iterations_);
  const Occasion occasion{
      .from_origin = starts_at_origin(), .on_gpu = backend_ && platform_.gpu() >= 0, .is_long = is_long()};
  PhaseTimer timer(seconds_.presolve);
  const Reformulation change = platform_.formulate(occasion, controller, poll);
  const bool shears = occasion.is_long && cone_sizes_.sheared;  // A late presolve does not change that plan.
  follow_reformulation(change);
  if (shears) cone_sizes_.sheared = true;
  if (change == Reformulation::out_of_time || controller.out_of_time()) return false;

  timer.switch_to(seconds_.setup);
  follow_scaling_plan(occasion.from_origin);
  const bool kept = backend_ != nullptr;
  if (!kept) backend_ = platform_.make_backend(iterations_, controller, poll);
  if (!backend_) return false;
  poll();
  const kernels::GpuScope scope(platform_.gpu());
  if (kept && new_data_) {
    backend_->aim_at(Goal::optimality);
    backend_->measure_data();
  }
  if (occasion.from_origin) primal_weight_.reset();
  if (primal_weight_) return true;
  const Scaling scaling = platform_.formulation().is_sheared() ? Scaling::ruiz_only : scaling_;
  if (!backend_->choose_scales(controller.deadline(), scaling)) return false;
  for (const int count : block_lengths()) backend_->prepare(count);
  return true;
}

/// Returns nothing if the plan has changed, and the solve must be set up again.
std::optional<Solution> Pipeline::run_on_backend(Controller& controller) {
  PhaseTimer timer(seconds_.setup);
  const kernels::GpuScope scope(platform_.gpu());
  Run run(platform_.formulation(), *backend_, options_, controller, finish_schedule_, scaling_);
  begin(run);
  timer.switch_to(seconds_.iterate);
  const std::int64_t give_up_at = warm_start_budget_.ends_at(iterations_);
  std::optional<Solution> solution;
  std::optional<Replan> change;
  try {
    const kernels::Poll poll = controller.long_work_poll([&] { return run.pdhg.iterations(); });
    const kernels::PollScope polled(&poll);
    while (!solution && !change) {
      solution = iterate(run, next_pause(run, give_up_at));
      if (!solution) change = replan_due(run, give_up_at);
    }
  } catch (const kernels::WorkAbandoned&) {
    solution = run.abandon();
    backend_is_spoilt_ = true;
  }

  warm_start_budget_.spend(run.pdhg.iterations() - iterations_);
  iterations_ = run.pdhg.iterations();
  if (solution) remember(*solution, run);
  if (change) replan(*change, run);
  seconds_.iterate -= run.acceptor.seconds();
  seconds_.verify += run.acceptor.seconds();
  return solution;
}

std::optional<Solution> iterate(Run& run, std::int64_t pause_at) {
  Pdhg& pdhg = run.pdhg;
  Acceptor& acceptor = run.acceptor;
  while (true) {
    const Allowance allowed = run.controller.poll();
    if (allowed.stop) return run.stop(*allowed.stop);
    if (allowed.checkpoint_due) run.controller.deliver(run.checkpoint());
    if (run.finish.is_active()) {
      if (std::optional<Solution> answer = run.finish.step()) return answer;
      continue;
    }
    if (pdhg.iterations() >= pause_at || acceptor.transforms_failed()) return std::nullopt;

    Check check = pdhg.advance(allowed);
    acceptor.record(check);
    if (!check.scheduled) {  // We decide nothing here, so that a resumed solve goes as an unbroken one does.
      pdhg.report(check, false);
      continue;
    }
    std::optional<Solution> answer = acceptor.try_point(check);
    if (!answer && !std::isfinite(check.error)) {
      if (pdhg.iteration.recover()) continue;
      return run.stop(Status::numerical_error);
    }
    if (!answer) answer = acceptor.try_rays(check);
    pdhg.report(check,
                !answer && pdhg.consider_restart(check, acceptor.state.excess(check, acceptor.tolerances)));
    if (!answer && run.polisher.due(check)) {
      if (std::optional<Point> polished = run.polisher.run()) answer = acceptor.verify(std::move(*polished));
    }
    if (answer) return answer;
    run.finish.consider(check);
    if (acceptor.state.has_stalled(check) && !run.finish.is_active()) return run.stop(Status::stalled);
  }
}

}  // namespace halcone
