#include "solver/finish/interior_finish.hpp"

#include <fmt/format.h>

#include <new>

#include "kernels/cpu/machine.hpp"
#include "kernels/long_work.hpp"
#include "solver/core/validate.hpp"

namespace halcone {

InteriorFinish::InteriorFinish(const FinishContext& context, FinishSchedule& schedule)
    : context_(context),
      schedule_(schedule),
      applies_(context.options.method != Method::pdhg && context.formulation.working_view().is_whole()),
      poll_([this] {
        if (!context_.controller.may_go_on(context_.pdhg.iterations())) throw kernels::WorkAbandoned{};
      }) {}

void InteriorFinish::consider_start() {
  if (context_.options.method != Method::interior_point || schedule_.failures > 0 ||
      schedule_.step_work == infinity)
    return;
  if (applies_) {
    stage_ = warm;
  } else {
    schedule_.step_work = infinity;
    context_.controller.warn(
        "the interior-point method does not run on MPI ranks, so PDHG solves the problem");
  }
}

void InteriorFinish::consider(const Check& check) {
  if (!applies_ || schedule_.step_work == infinity) return;
  const Problem& problem = context_.formulation.working();
  if (!iteration_work_) iteration_work_ = pdhg_iteration_work(problem, context_.backend.is_on_gpu());
  const auto iterations = static_cast<double>(context_.pdhg.iterations());
  const PdhgWork pdhg = schedule_.follow(
      iterations, context_.acceptor.state.excess(check, context_.acceptor.tolerances), *iteration_work_);
  if (iterations < schedule_.next_attempt) return;
  // Sheared cones suit PDHG, and not the finish.
  if (context_.formulation.is_sheared() && iterations < Parameters::end_of_shearing_trial) return;
  if (schedule_.step_work == 0) {
    if (!schedule_.repays_analysis(pdhg, problem)) return;
    if (!completes([&] { analyse(); })) return;
  }
  if (schedule_.step_work < infinity &&
      (context_.options.method == Method::interior_point || schedule_.repays_finish(pdhg)))
    stage_ = warm;
}

std::optional<Solution> InteriorFinish::step() {
  std::optional<Solution> answer;
  completes([&] {
    if (!analysis_) analyse();
    if (!analysis_) return;
    if (!attempt_) begin_attempt();
    answer = attempt_->step();
    if (!answer && attempt_->has_failed()) end_attempt();
  });
  return answer;
}

bool InteriorFinish::completes(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const kernels::WorkAbandoned&) {
  } catch (const std::bad_alloc&) {
    release();
    schedule_.step_work = infinity;
    context_.controller.say(Severity::note, "Method: PDHG, as the interior-point method ran out of memory");
  }
  return false;
}

void InteriorFinish::analyse() {
  const bool asked = context_.options.method == Method::interior_point;
  const double share = context_.formulation.in_batch ? Parameters::finish_memory_share_in_batch
                       : asked                       ? Parameters::finish_memory_share_if_asked
                                                     : Parameters::finish_memory_share;
  analysis_ = std::make_unique<interior::Analysis>(context_.formulation.working_view(),
                                                   share * kernels::usable_bytes(),
                                                   context_.backend.is_on_gpu(), poll_);
  schedule_.step_work = analysis_->step_work;
  if (analysis_->factorization) return;
  release();
  constexpr const char* too_large =
      "the problem is too large to factorize in the memory that it may use, so PDHG solves it";
  asked ? context_.controller.warn(too_large)
        : context_.controller.say(Severity::note, fmt::format("Method: {}", too_large));
}

void InteriorFinish::begin_attempt() {
  const Options& options = context_.options;
  if (!algebra_) {
    algebra_ = context_.backend.is_on_gpu()
                   ? kernels::make_cuda_algebra(context_.formulation.threads, poll_, options.stream)
                   : std::make_unique<kernels::DenseAlgebra>(context_.formulation.threads, poll_);
  }
  if (InteriorAttempt::is_in(resumed_))
    attempt_ = InteriorAttempt::load(resumed_, context_, *analysis_, *algebra_);
  resumed_.clear();
  if (attempt_) return;

  const Problem& problem = context_.formulation.working();
  const Point origin = starting_point(problem, {}, {});
  const Point near = stage_ == warm ? context_.backend.download(Stored::best) : origin;
  if (near.primal == origin.primal && near.dual == origin.dual) stage_ = cold;
  auto attempt = std::make_unique<InteriorAttempt>(
      context_, *analysis_, *algebra_,
      interior::choose_units(problem, *analysis_, context_.backend.download(Stored::scales),
                             stage_ == warm ? near : Point{}));
  attempt->start_near(near);
  attempt_ = std::move(attempt);
  context_.controller.say(Severity::note,
                          fmt::format("Method: interior point, from {}, with {:.0f} entries in its factor",
                                      stage_ == warm ? "the best point so far" : "a cold start",
                                      analysis_->factorization->size().entries));
}

void InteriorFinish::end_attempt() {
  offer_best();
  if (context_.formulation.can_drop_transforms() && attempt_->solves_working_problem()) {
    context_.acceptor.state.rejections = Parameters::rejections_to_drop_presolve;
    schedule_.step_work = 0;
    return release();
  }
  attempt_.reset();
  if (stage_ == warm && schedule_.failures == 0) {
    stage_ = cold;
    return;
  }
  release();
  schedule_.note_failure(static_cast<double>(context_.pdhg.iterations()));
  context_.controller.say(Severity::note,
                          "Method: PDHG again, as the interior-point method can get no further");
}

void InteriorFinish::release() {
  stage_ = idle;
  attempt_.reset();
  algebra_.reset();
  analysis_.reset();
}

void InteriorFinish::offer_best() {
  if (!attempt_) return;
  if (const std::optional<Solution> best = attempt_->best()) context_.acceptor.offer(*best);
}

StoredScalars InteriorFinish::scalars() {
  return {"finish",
          {&stage_, &schedule_.extra_ordering_work, &schedule_.step_work, &schedule_.failures,
           &schedule_.next_attempt, &schedule_.least_excess, &schedule_.old_iterations, &schedule_.old_excess,
           &schedule_.recent_iterations, &schedule_.recent_excess, &schedule_.inherited_work}};
}

void InteriorFinish::store(NamedVectors& state) {
  if (!applies_) return;
  state.insert(resumed_.begin(), resumed_.end());
  scalars().store(state);
  if (attempt_) attempt_->store(state);
}

void InteriorFinish::load(const NamedVectors& state) {
  if (!applies_) return;
  scalars().load(state);
  if (schedule_.step_work == infinity) schedule_.step_work = 0;  // There may be more memory now.
  if (!is_active()) return consider_start();
  for (const auto& [key, values] : state) {
    if (key.starts_with("interior ")) resumed_[key] = values;
  }
}

}  // namespace halcone
