#include "solver/transform/presolve_cache.hpp"

#include <utility>

#include "solver/core/parameters.hpp"
#include "solver/transform/network/cycle_form.hpp"
#include "solver/transform/reduce.hpp"

namespace halcone {

void PresolveCache::note_new_costs() {
  if (seen_ == Seen::present_data) seen_ = Seen::other_costs;
}

void PresolveCache::note_new_bounds() {
  if (seen_ != Seen::nothing) seen_ = Seen::other_bounds;
}

Reformulation PresolveCache::refresh(Occasion occasion, const Options& options, Deadline deadline,
                                     const kernels::Poll& poll) {
  std::unique_ptr<Presolved>& current = formulation_.presolved;
  if (occasion.is_long && formulation_.presolve_is_deferred) forget();
  if (occasion.from_origin && !occasion.is_long && was_late_) forget();  // A new solver would defer it.
  if (seen_ == Seen::present_data) return Reformulation::untouched;
  const bool re_solve = seen_ != Seen::nothing && !occasion.from_origin;
  if (re_solve && !current) return Reformulation::untouched;  // Looking again would seldom repay its time.
  if (re_solve && (seen_ == Seen::other_costs ? current->take_new_costs() : current->take_new_data()))
    return Reformulation::untouched;

  // On a GPU, if an update invalidates the presolved matrix, we keep only the cycle form from then on,
  // because repeated presolves and uploads cost more than the iterations that they save.
  const bool must_last = re_solve && occasion.on_gpu && !current->splits_matrices();
  std::unique_ptr<Presolved> newer;
  Deferral deferral;
  if (!must_last ||
      formulation_.original.constraints.nonzeros() <= Parameters::most_nonzeros_to_presolve_again) {
    newer = reduce_problem(formulation_.original, options, deadline, poll,
                           occasion.may_defer && !occasion.is_long ? &deferral : nullptr);
    if (!newer && has_passed(deadline)) return Reformulation::out_of_time;
  }
  std::unique_ptr<Presolved> lasting;
  if (must_last) {
    lasting = cycle_form(formulation_.original, deadline, poll, options.threads);
    if (!lasting && has_passed(deadline)) return Reformulation::out_of_time;
  }
  formulation_.transformed_floors.forget();
  Reformulation outcome = current || newer ? Reformulation::new_matrix : Reformulation::untouched;
  seen_ = Seen::present_data;
  formulation_.presolve_is_deferred = deferral.is_taken;
  was_late_ = occasion.is_long;
  if (current && newer && current->absorb(*newer)) {
    outcome = Reformulation::new_data;
  } else if (must_last) {
    current = std::move(lasting);
    seen_ = Seen::other_bounds;
  } else {
    current = std::move(newer);
  }
  if (options.on_message) options.on_message(Severity::note, formulation_.describe_presolve());
  return outcome;
}

}  // namespace halcone
