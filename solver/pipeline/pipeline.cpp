// Where a solve starts, and what it leaves for the next one.
#include "solver/pipeline/pipeline.hpp"

#include <utility>

#include "kernels/long_work.hpp"
#include "solver/core/refuse.hpp"
#include "solver/core/validate.hpp"

namespace halcone {

Solution Pipeline::solve() {
  require_idle();
  Controller controller(options_, reserved_seconds_, platform_.ranks());
  seconds_ = std::exchange(unreported_, {});
  iterations_ = 0;
  abandoned_.reset();
  may_rescale_ = !has_sparse_matrices(platform_.formulation().original);  // It would lose their factors.
  const bool inherits = std::exchange(new_matrix_, false) && !starts_at_origin();
  finish_schedule_ = {.inherited_work = inherits ? work_before_finish_ : 0};

  Solution solution;
  solving_ = true;
  try {
    platform_.collectively([&] {
      solution = best_of_all_runs(find_answer(controller));
      for (std::string& warning : solution.warnings) controller.warn(std::move(warning));
    });
  } catch (...) {
    solving_ = false;
    drop_backend();  // The exception may have left it in any state.
    throw;
  }
  solving_ = false;
  if (std::exchange(backend_is_spoilt_, false)) drop_backend();
  solution.criterion = Tolerances::from(options_).criterion;
  solution.warnings = controller.warnings();
  solution.iterations = iterations_;
  if (solution.device.empty()) solution.device = platform_.gpu() >= 0 ? "cuda" : "cpu";
  solution.seconds = seconds_;
  solution.seconds.total += controller.seconds();
  return solution;
}

void Pipeline::require_idle() const {
  if (solving_) refuse("a solver cannot be changed while it solves, not even by its own callbacks");
}

void Pipeline::warm_start(std::span<const double> primal, std::span<const double> dual) {
  require_idle();
  Point start;
  platform_.collectively([&] {
    if (!primal.empty() || !dual.empty())
      start = starting_point(platform_.formulation().original, primal, dual);
  });
  start_ = std::move(start);
  low_rank_state_.clear();
  start_ran_away_ = start_is_from_finish_ = false;
  checkpoint_.reset();
  warm_start_budget_.stop_counting();
}

void Pipeline::resume(Checkpoint checkpoint) {
  warm_start(checkpoint.primal, checkpoint.dual);
  checkpoint_ = std::move(checkpoint);
}

void Pipeline::reserve_time(double validation_seconds) {
  // Verification makes a few passes over the data like those of validation. On a huge problem that would
  // overrun the time limit noticeably, so the iteration ends that much sooner.
  reserved_seconds_ = std::max(0.0, 4 * validation_seconds - 0.3);
}

void Pipeline::note_new_data() {
  new_data_ = true;
  start_is_from_finish_ = false;
  platform_.formulation().original_floors.forget();
  platform_.formulation().transformed_floors.forget();
  checkpoint_.reset();
  if (std::exchange(start_ran_away_, false)) start_ = {};
}

void Pipeline::note_new_matrix(Point start) {
  drop_presolve();
  follow_reformulation(Reformulation::new_matrix);
  start_ = std::move(start);
  low_rank_state_.clear();
  new_matrix_ = true;
  note_new_data();
}

void Pipeline::drop_backend() {
  backend_.reset();
  primal_weight_.reset();
}

void Pipeline::drop_presolve() {
  if (!platform_.formulation().is_transformed()) return;
  follow_reformulation(Reformulation::new_matrix);
  if (platform_.formulation().presolved) platform_.drop_presolve();
}

bool Pipeline::starts_at_origin() const {
  return platform_.ranks().all(start_.primal.empty() && start_.dual.empty()) && !checkpoint_;
}

void Pipeline::begin(Run& run) {
  const bool new_data = std::exchange(new_data_, false);
  if (primal_weight_) run.pdhg.iteration.state.primal_weight = *primal_weight_;
  if (checkpoint_) return run.resume(*std::exchange(checkpoint_, std::nullopt));
  run.start_at(start_, iterations_);
  if (starts_at_origin()) {
    warm_start_budget_.start_from_origin();
  } else if (new_data) {
    warm_start_budget_.start_from_other_data();
    run.pdhg.warm_start.may_rescale = 1;
  }
}

/// A large matrix takes so long to get new memory for that a solve would be late in stopping. So the memory
/// for the next start is touched before the iteration begins.
void Pipeline::make_room_for_start() {
  const Problem& problem = platform_.formulation().original;
  if (!has_large_matrices(problem) || !start_.primal.empty() || !start_.dual.empty()) return;
  start_.primal.resize(problem.variables.size());
  start_.dual.resize(problem.rows.size());
  start_.primal.clear();
  start_.dual.clear();
}

void Pipeline::keep_as_start(const Solution& solution) {
  start_.primal = solution.primal;
  start_.dual = solution.dual;
  start_.factors = solution.factors;
}

/// Keeps the point and the scales for the next solve. A run that ends in a certificate or an overflow has
/// followed a ray, so its scales are of no use.
void Pipeline::remember(const Solution& solution, const Run& run) {
  const Status status = solution.status;
  primal_weight_.reset();
  if (status == Status::optimal) warm_start_budget_.reach_optimum();
  start_is_from_finish_ = status == Status::optimal && solution.method == Method::interior_point;
  work_before_finish_ = start_is_from_finish_ ? finish_schedule_.spent_work : 0;
  if (is_certificate(status)) return;
  if (status != Status::numerical_error) primal_weight_ = run.pdhg.lasting_primal_weight();
  keep_as_start(solution);
  start_ran_away_ = !primal_weight_ && status != Status::optimal;
}

/// The answer of a solve that was stopped before it could iterate.
Solution Pipeline::judge_start(Status otherwise, const Controller& controller) const {
  const Formulation& formulation = platform_.formulation();
  Point point = checkpoint_ ? starting_point(formulation.original, checkpoint_->primal, checkpoint_->dual)
                            : starting_point(formulation.original, start_.primal, start_.dual);
  if (!checkpoint_) point.factors = start_.factors;
  const kernels::Poll poll = controller.grace_poll(otherwise);
  const kernels::PollScope polled(&poll);
  return formulation.judge_in_haste(std::move(point), options_, otherwise, controller.grace(otherwise));
}

/// The finish's last answer, if it still passes. PDHG's steps were never tuned to that point, so even one of
/// them could lose it.
std::optional<Solution> Pipeline::repeat_last_answer(const Controller& controller) const {
  if (!start_is_from_finish_) return std::nullopt;
  Solution solution = judge_start(Status::iteration_limit, controller);
  solution.method = Method::interior_point;
  return solution.status == Status::optimal ? std::optional(std::move(solution)) : std::nullopt;
}

/// If we abandoned a run and then hit a limit, this returns the better of the two points.
Solution Pipeline::best_of_all_runs(Solution solution) {
  const Tolerances tolerances = Tolerances::from(options_);
  if (!abandoned_ || solution.status == Status::optimal || is_certificate(solution.status) ||
      tolerances.excess_of(solution) <= tolerances.excess_of(*abandoned_))
    return solution;
  if (abandoned_->status != Status::optimal) {
    abandoned_->status = solution.status;
    abandoned_->warnings = std::move(solution.warnings);
  }
  return std::move(*abandoned_);
}

}  // namespace halcone
