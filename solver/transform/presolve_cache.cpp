#include "solver/transform/presolve_cache.hpp"

#include <utility>

#include "solver/core/parameters.hpp"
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
  if (seen_ == Seen::present_data) return Reformulation::untouched;
  const bool re_solve = seen_ != Seen::nothing && !occasion.from_origin;
  if (re_solve && !current) return Reformulation::untouched;  // Looking again would seldom repay its time.
  if (re_solve && seen_ == Seen::other_costs && current->take_new_costs()) return Reformulation::untouched;

  // On a GPU, if an update invalidates the presolved matrix, we solve the original from then on, because
  // repeated presolves and uploads cost more than the iterations that they save.
  const bool must_last = re_solve && occasion.on_gpu && !current->splits_matrices();
  std::unique_ptr<Presolved> newer;
  if (!must_last ||
      formulation_.original.constraints.nonzeros() <= Parameters::most_nonzeros_to_presolve_again) {
    newer = reduce_problem(formulation_.original, options, deadline, poll);
    if (!newer && has_passed(deadline)) return Reformulation::out_of_time;
  }
  formulation_.transformed_floors.forget();
  Reformulation outcome = current || newer ? Reformulation::new_matrix : Reformulation::untouched;
  if (current && newer && current->absorb(*newer)) {
    outcome = Reformulation::new_data;
  } else {
    current = must_last ? nullptr : std::move(newer);
  }
  seen_ = must_last && !current ? Seen::other_bounds : Seen::present_data;
  if (options.on_message) options.on_message(Severity::note, formulation_.describe_presolve());
  return outcome;
}

}  // namespace halcone
