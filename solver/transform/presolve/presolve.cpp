#include "solver/transform/presolve/presolve.hpp"

#include "solver/core/parameters.hpp"
#include "solver/transform/presolve/reduced.hpp"
#include "solver/transform/presolve/rules.hpp"
#include "solver/transform/presolve/survey.hpp"

namespace halcone {
namespace {

using namespace presolving;

/// Larger problems need more to gain.
bool looks_worthwhile(const Problem& problem, Deferral* deferral, Watch& watch) {
  const auto cost = static_cast<double>(iteration_work(problem));
  if (cost <= Parameters::presolve_small_cost) return true;
  const double share = removable_share(problem, watch);
  if (share < Parameters::presolve_worthwhile_share * std::clamp(cost / 4e6, 1.0, 5.0)) return false;
  if (!deferral) return true;
  deferral->is_taken = share < Parameters::presolve_worthwhile_share_on_gpu *
                                   std::min(1.0, cost / Parameters::presolve_large_cost_on_gpu);
  return !deferral->is_taken;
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
                                    const kernels::Poll& poll, int threads, Deferral* deferral) {
  try {
    Watch watch(deadline, poll, threads);
    watch.spend(0);
    if (!looks_worthwhile(problem, deferral, watch)) return nullptr;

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
