#include "solver/accept/acceptor.hpp"

#include "kernels/cpu/threads.hpp"
#include "solver/accept/diagnosis.hpp"
#include "solver/accept/ray_search.hpp"

namespace halcone {

Acceptor::Acceptor(const Formulation& formulation, Backend& backend, const Options& options)
    : tolerances(Tolerances::from(options)),
      nonzeros(static_cast<double>(formulation.ranks().sum(formulation.original_view().block().nonzeros()))),
      host_delay(backend.is_on_gpu() ? std::min(Parameters::longest_host_delay,
                                                nonzeros / Parameters::nonzeros_per_host_delay)
                                     : 0),
      formulation_(formulation),
      backend_(backend),
      options_(options),
      floors_are_costly_(floors_are_costly(formulation.original_view())) {
  // Presolve can shrink the norms that residuals are relative to, so the first try comes early.
  if (formulation.presolved) {
    state.normwise = {.primal = 1e-3, .dual = 1e-3};
    if (!floors_are_costly_) state.componentwise = {.primal = 0.3, .dual = 0.3};
  }
}

Acceptor::~Acceptor() {
  formulation_.original_floors.stop_search();
  formulation_.transformed_floors.stop_search();
}

/// The host's cores are idle while a GPU iterates. A solve will probably need the floors if it has lasted a
/// while, or if an earlier one did. The original problem's come first, since once found they stay valid
/// through a change of plan.
void Acceptor::find_floors_ahead(double iterations) {
  if (tolerances.criterion != Criterion::componentwise || !formulation_.original_view().is_whole() ||
      host_delay < Parameters::least_host_delay_to_overlap)
    return;
  if (iterations < host_delay && !formulation_.original_floors.has_been_needed()) return;
  const int spare_threads = kernels::resolve_threads(formulation_.threads) - 1;
  if (spare_threads == 0) return;
  formulation_.original_floors.start_search({formulation_.original, spare_threads});
  if (!formulation_.original_floors.is_searching())
    formulation_.working_floors().start_search({formulation_.working(), spare_threads});
}

void Acceptor::record(Check& check) {
  find_floors_ahead(check.iterations);
  if (state.wants_componentwise(check, tolerances, floors_are_costly_)) {
    measure_componentwise(check);
    // Measuring overwrites what it reads, so the floors first count at the next check.
    state.consider_floors(check, tolerances, host_delay);
  }
  if (check.scheduled) state.progress.follow(check, tolerances);
  if (state.sets_record(check, tolerances)) backend_.keep_as_best();
}

void Acceptor::measure_componentwise(Check& check) {
  const bool uses_floors = state.uses_floors != 0;
  if (uses_floors && !objective_floor_) {
    const PhaseTimer timer(seconds_);
    const Floors& floors = formulation_.working_floors().get(formulation_.working_view());
    backend_.load_floors(floors);
    objective_floor_ = floors.objective;
    if (formulation_.is_transformed())
      objective_floor_ = formulation_.original_floors.get(formulation_.original_view()).objective;
  }
  const double sign = minimising_sign(formulation_.original);
  const double constant = sign * formulation_.original.objective_constant;
  const ComponentwiseTotals totals = backend_.measure_componentwise(uses_floors);
  check.size = totals.size;
  check.componentwise = totals.figures(sign * formulation_.working().objective_constant - constant, constant,
                                       uses_floors ? *objective_floor_ : 0);
}

std::optional<Solution> Acceptor::try_point(const Check& check) {
  if (!state.worth_verifying(check, tolerances)) return std::nullopt;
  const PhaseTimer timer(seconds_);
  Solution solution = judged(backend_.download(Stored::latest));
  if (solution.status == Status::optimal) return solution;
  state.note_rejection(check, solution, solution.componentwise, tolerances);
  return std::nullopt;
}

std::optional<Solution> Acceptor::try_rays(const Check& check) {
  if (!state.starts_ray_search(check.iterations)) return std::nullopt;
  const PhaseTimer timer(seconds_);
  RaySearch search = search_for_ray(formulation_, backend_);
  if (search.lost_in_postsolve) ++state.rejections;
  return std::move(search.certificate);
}

std::optional<Solution> Acceptor::verify(Point point) const {
  const PhaseTimer timer(seconds_);
  Solution solution = judged(std::move(point));
  if (solution.status != Status::optimal) return std::nullopt;
  return solution;
}

void Acceptor::offer(const Solution& solution) {
  if (!offered_ || tolerances.excess_of(solution) < tolerances.excess_of(*offered_)) offered_ = solution;
}

Solution Acceptor::best(Status reason, double seconds) {
  const PhaseTimer timer(seconds_);
  Solution solution = formulation_.judge_in_haste(
      formulation_.undo_transforms(backend_.download(Stored::best)), options_, reason, seconds);
  if (offered_ && solution.status != Status::optimal) {
    Solution other = *offered_;
    if (!formulation_.is_slow_to_judge()) {
      other = formulation_.judge({other.primal, other.dual}, options_, reason);
      other.method = offered_->method;
    }
    if (other.status != Status::optimal) other.status = reason;
    if (other.status == Status::optimal || tolerances.excess_of(other) < tolerances.excess_of(solution))
      solution = std::move(other);
  }
  return diagnosed(std::move(solution), state.progress.symptoms());
}

Point Acceptor::best_point() {
  if (!offered_) return best_point_of_pdhg();
  Solution solution = best(Status::iteration_limit);
  return {std::move(solution.primal), std::move(solution.dual), std::move(solution.factors)};
}

Solution Acceptor::judged(Point working_point) const {
  return formulation_.judge(formulation_.to_original(std::move(working_point)), options_,
                            Status::numerical_error);
}

}  // namespace halcone
