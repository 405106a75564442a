#include "solver/low_rank/attempt.hpp"

#include "kernels/long_work.hpp"
#include "solver/verify/tolerances.hpp"

namespace halcone::low_rank {

Attempt::Attempt(const Restatement& restated, Processor& processor, const Options& options,
                 Controller& controller, std::int64_t& iterations)
    : restated_(restated),
      options_(options),
      controller_(controller),
      iterations_(iterations),
      sparse_{restated.formulation.working(), nullptr, options.threads},
      method_(*restated.form, processor) {}

std::optional<Solution> Attempt::run(const NamedVectors& state, bool same_data) {
  if (!method_.resume(state, same_data)) method_.start();
  std::optional<Solution> solution;
  try {
    solution = iterate();
  } catch (const kernels::WorkAbandoned&) {
    solution = stop(controller_.reason_to_abandon());
  }
  if (solution) solution->method = Method::low_rank;
  return solution;
}

std::optional<Solution> Attempt::iterate() {
  constexpr int steps_between_reports = 64;
  const Tolerances tolerances = Tolerances::from(options_);
  while (true) {
    if (method_.is_worth_verifying(std::min(tolerances.feasibility, tolerances.gap))) {
      if (std::optional<Solution> answer = verify()) return answer;
    }
    const Allowance allowed = controller_.poll();
    if (allowed.stop) return stop(*allowed.stop);
    if (allowed.checkpoint_due) deliver_checkpoint();
    if (method_.exceeds(restated_.budget) || !method_.step()) return std::nullopt;
    controller_.spend(1, controller_.seconds_per_iteration());
    if (++iterations_ % steps_between_reports == 0) report();
    controller_.may_go_on(iterations_);
  }
}

std::optional<Solution> Attempt::verify() {
  const PhaseTimer timer(verification_seconds_);
  const Point point = sparse_.tidy(method_.point());
  Solution solution = sparse_.judge(point, options_, Status::iteration_limit);
  if (solution.status == Status::optimal) {
    const Formulation& whole = restated_.formulation;
    Point undone = whole.presolved->undo(point);
    if (restated_.is_presolved) undone = whole.tidy(std::move(undone));
    solution = whole.judge(std::move(undone), options_, Status::iteration_limit);
  }
  if (solution.status == Status::optimal) return solution;
  const Tolerances tolerances = Tolerances::from(options_);
  method_.note_rejection(tolerances.excess_of(solution), std::min(tolerances.feasibility, tolerances.gap));
  return std::nullopt;
}

Solution Attempt::stop(Status reason) {
  if (controller_.takes_checkpoints()) deliver_checkpoint();
  const PhaseTimer timer(verification_seconds_);
  const kernels::Poll poll = controller_.grace_poll(reason);
  const kernels::PollScope scope(&poll);
  const Formulation& whole = restated_.formulation;
  return whole.judge_in_haste(whole.presolved->undo(sparse_.tidy(method_.point())), options_, reason,
                              controller_.grace(reason));
}

NamedVectors Attempt::state() {
  NamedVectors state;
  method_.store(state);
  return state;
}

void Attempt::deliver_checkpoint() {
  const Formulation& whole = restated_.formulation;
  Point point = whole.presolved->undo(sparse_.tidy(method_.point()));
  controller_.deliver({whole.original_view().fingerprint(), iterations_, std::move(point.primal),
                       std::move(point.dual), state()});
}

/// The method has one objective and its own measures of error, which stand in for the figures.
void Attempt::report() {
  const Descent& descent = method_.descent();
  const FactoredForm& form = *restated_.form;
  Progress progress{{}, iterations_, controller_.seconds()};
  progress.primal_objective = progress.dual_objective = form.objective_of(descent.objective());
  progress.primal_residual = descent.errors().largest_violation;
  progress.dual_residual = descent.errors().gradient;
  progress.gap = descent.errors().worth / (1 + std::fabs(descent.objective()));
  progress.method = Method::low_rank;
  controller_.report(progress);
}

}  // namespace halcone::low_rank
