#include "solver/transform/presolve/presolve.hpp"

#include "solver/core/parameters.hpp"
#include "solver/transform/presolve/reduced.hpp"
#include "solver/transform/presolve/rules.hpp"
#include "solver/transform/presolve/survey.hpp"

namespace halcone {
namespace {

using namespace presolving;

/// The largest problems need more to gain: on a GPU, presolving one takes as long as thousands of iterations.
bool looks_worthwhile(const Problem& problem, Watch& watch) {
  const std::int64_t cost = iteration_work(problem);
  return cost <= Parameters::presolve_small_cost ||
         removable_share(problem, watch) >=
             Parameters::presolve_worthwhile_share * std::clamp(cost / 4e6, 1.0, 5.0);
}

void apply_rules(Workspace& work) {
  const auto stalled_since = [&](std::int64_t before) {
    const std::int64_t saved = before - work.cost_of_iteration();
    return before > Parameters::presolve_small_cost ? saved < Parameters::presolve_worthwhile_share * before
                                                    : saved == 0;
  };
  for (int round = 1; round <= Parameters::most_presolve_rounds; ++round) {
    const std::int64_t before = work.cost_of_iteration();
    reduce_rows(work);
    reduce_columns(work);
    trim_cones(work);
    move_cones_to_columns(work);
    absorb_slacks(work);
    substitute_doubletons(work);
    // The search for parallel lines costs the most, so it runs only when the other rules stall, or every
    // tenth round.
    if (!stalled_since(before) && round % 10 != 0) continue;
    merge_parallel_rows(work);
    merge_parallel_columns(work);
    // This comes last, because substituting a free variable by the slack that copies it leaves a smaller
    // problem.
    if (stalled_since(before)) move_cones_to_rows(work);
    if (stalled_since(before)) break;
  }
  reduce_rows(work);
}

}  // namespace

std::unique_ptr<Presolved> presolve(const Problem& problem, std::chrono::steady_clock::time_point deadline,
                                    const kernels::Poll& poll, int threads) {
  try {
    Watch watch(deadline, poll, threads);
    watch.spend(0);
    if (!looks_worthwhile(problem, watch)) return nullptr;

    Workspace work(problem, watch);
    try {
      apply_rules(work);
    } catch (Contradiction& contradiction) {
      return contradiction_alone(problem, work, contradiction);
    }
    if (work.history.steps.empty()) return nullptr;
    const std::int64_t cost = iteration_work(problem);
    if (cost > Parameters::presolve_small_cost &&
        cost - work.cost_of_iteration() < Parameters::presolve_worthwhile_share * cost)
      return nullptr;
    return remaining_problem(problem, work);
  } catch (const Watch::Expired&) {
    return nullptr;
  }
}

}  // namespace halcone
