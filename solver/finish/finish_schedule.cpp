#include "solver/finish/finish_schedule.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/cones/semidefinite.hpp"
#include "solver/core/parameters.hpp"
#include "solver/core/residuals.hpp"
#include "solver/core/work.hpp"
#include "solver/interior_point/ordering_work.hpp"

namespace halcone {

double pdhg_iteration_work(const Problem& problem, bool on_gpu) {
  double sweeps = 0.7 * static_cast<double>(problem.constraints.nonzeros() + problem.quadratic.nonzeros());
  double decompositions = 0, largest_order = 0;
  for (const Domain* domain : {&problem.variables, &problem.rows}) {
    sweeps += 2.0 * domain->size();
    for (const Cone& cone : domain->cones) {
      if (cone.kind != ConeKind::semidefinite) {
        sweeps += 0.6 * projection_work(cone);
        continue;
      }
      const double order = kernels::SemidefiniteCone::order(cone.size);
      decompositions += matrix_projection_time(order);
      largest_order = std::max(largest_order, order);
    }
  }
  if (!on_gpu) return 500 + sweeps + decompositions;
  return 4000 + (sweeps + decompositions) / 40 + 5000 * largest_order;
}

PdhgWork FinishSchedule::follow(double iterations, double excess, double iteration_work) {
  least_excess = std::min(least_excess, excess);
  if (iterations >= 1.5 * recent_iterations) {
    old_iterations = std::exchange(recent_iterations, iterations);
    old_excess = std::exchange(recent_excess, least_excess);
  }
  // The forecast is that the error keeps falling at its recent rate.
  const double rate = std::log(old_excess / least_excess) / (iterations - old_iterations);
  const double remaining =
      rate > 0 && rate < infinity ? std::log(std::max(least_excess, 2.0)) / rate : infinity;
  spent_work = inherited_work + iterations * iteration_work;
  return {spent_work, remaining * iteration_work};
}

/// A large matrix is likely to prove too large. So the larger it is, the smaller the share of the solve that
/// the question may take.
bool FinishSchedule::repays_analysis(PdhgWork pdhg, const Problem& problem) {
  const double usual = interior::usual_ordering_work(problem);
  const double patience =
      Parameters::least_analysis_patience +
      smaller(Parameters::most_analysis_patience, usual / Parameters::analysis_work_per_patience);
  const double at_stake = smaller(pdhg.done, pdhg.remaining);
  if (at_stake < patience * usual) return false;
  if (extra_ordering_work < 0) extra_ordering_work = interior::extra_ordering_work(problem);
  return at_stake >= Parameters::extra_ordering_patience * extra_ordering_work;
}

/// Changing once PDHG has cost as much as the finish will is never worse than twice the better choice. A
/// clear forecast moves that point either way.
bool FinishSchedule::repays_finish(PdhgWork pdhg) const {
  const double finish = Parameters::usual_finish_steps * step_work;
  if (pdhg.remaining > 2 * finish) return pdhg.done >= 0.25 * finish;
  return pdhg.done >= (pdhg.remaining < 0.5 * finish ? 2 : 1) * finish;
}

void FinishSchedule::note_failure(double iterations) {
  ++failures;
  next_attempt = larger(Parameters::finish_retry_spacing * iterations, Parameters::earliest_finish_retry);
}

}  // namespace halcone
