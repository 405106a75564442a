// The low-rank method, which a large semidefinite program tries before anything else is set up.
#include "solver/core/parameters.hpp"
#include "solver/low_rank/attempt.hpp"
#include "solver/pipeline/pipeline.hpp"

namespace halcone {
namespace {

Gpu gpu_for(const low_rank::FactoredForm& form, const Options& options) {
  const double work = low_rank::Descent::step_work(form, low_rank::AugmentedLagrangian::first_rank(form));
  const bool wanted = options.device == Device::cuda || (options.device == Device::automatic &&
                                                         work >= Parameters::least_low_rank_work_for_gpu);
  return wanted ? find_gpu(options) : Gpu{};
}

}  // namespace

std::optional<Solution> Pipeline::try_low_rank(Controller& controller) {
  const bool asked = options_.method == Method::low_rank;
  if (!asked && options_.method != Method::automatic) return std::nullopt;
  // Another method's checkpoint, or its point from the last solve, is continued by that method.
  const bool resumes = checkpoint_ && low_rank::Attempt::is_in(checkpoint_->state);
  if ((checkpoint_ && !resumes) || (backend_ && !starts_at_origin() && !asked)) return std::nullopt;

  PhaseTimer timer(seconds_.presolve);
  const Formulation& formulation = platform_.formulation();
  std::unique_ptr<low_rank::Restatement> restated;
  if (formulation.original_view().is_whole())
    restated = low_rank::Restatement::of(formulation.original, options_, controller.deadline(),
                                         controller.set_up_poll(iterations_));
  if (!restated) {
    if (asked)
      controller.warn("the low-rank method does not apply to this problem, so the other methods solve it");
    return std::nullopt;
  }
  // The method cannot start from a point without a factor, but such a point may be an answer as it is.
  if (!checkpoint_ && low_rank_state_.empty() && !starts_at_origin()) {
    if (Solution start = judge_start(Status::iteration_limit, controller); start.status == Status::optimal)
      return start;
  }

  timer.switch_to(seconds_.iterate);
  const Gpu gpu = gpu_for(*restated->form, options_);
  const NamedVectors state = resumes ? std::move(checkpoint_->state) : std::move(low_rank_state_);
  checkpoint_.reset();
  low_rank_state_.clear();
  const auto run_on = [&](const Gpu& on) {
    const kernels::GpuScope scope(on.ordinal);
    const auto processor = on.usable() ? low_rank::make_cuda_processor(options_.stream)
                                       : low_rank::make_cpu_processor(options_.threads);
    controller.say(Severity::note, "Method: low rank, on " + (on.usable() ? on.description : "the CPU"));
    low_rank::Attempt attempt(*restated, *processor, options_, controller, iterations_);
    std::optional<Solution> found = attempt.run(state, resumes);
    seconds_.iterate -= attempt.verification_seconds();
    seconds_.verify += attempt.verification_seconds();
    if (!found) return found;
    low_rank_state_ = attempt.state();
    found->device = on.usable() ? "cuda" : "cpu";
    return found;
  };
  std::optional<Solution> solution;
  try {
    solution = run_on(gpu);
  } catch (const DeviceError&) {
    if (options_.device == Device::cuda) throw;
    solution = run_on({});
  }
  if (!solution) {
    controller.say(Severity::note, "Method: PDHG, as the low-rank method is too slow on this problem");
    return std::nullopt;
  }
  keep_as_start(*solution);
  start_ran_away_ = start_is_from_finish_ = false;
  drop_backend();
  return solution;
}

}  // namespace halcone
