#include "solver/finish/polishing.hpp"

namespace halcone {

Polisher::Polisher(const ProblemView& working, Acceptor& acceptor, Backend& backend, Pdhg& pdhg,
                   Controller& controller)
    : acceptor_(acceptor),
      tolerances_(acceptor.tolerances),
      applies_(tolerances_.feasibility <= tolerances_.gap && !working.has_quadratic()),
      backend_(backend),
      pdhg_(pdhg),
      controller_(controller) {}

bool Polisher::due(const Check& check) const {
  const double done = pdhg_.iteration.state.total_iterations;
  if (!applies_ || done < next_attempt || !(check.figures.gap <= tolerances_.gap)) return false;
  if (tolerances_.feasibility < tolerances_.gap) return !(check.componentwise.gap > tolerances_.gap);

  // The worst row often lags far behind the objective. Polishing widens the gap, so that must have room. A
  // long solve is badly conditioned, and there polishing can remove the only sign that the objective is still
  // far off. A large mesh takes long without that fault, because news crosses it one cell at a time.
  const double window = larger(Parameters::last_polish,
                               Parameters::last_polish_per_root_of_nonzeros * std::sqrt(acceptor_.nonzeros));
  const double earliest = Parameters::host_delays_before_polishing * acceptor_.host_delay;
  return check.componentwise.gap <= Parameters::polish_gap_share * tolerances_.gap && done >= earliest &&
         done < earliest + window;
}

std::optional<Point> Polisher::run() {
  next_attempt = 2 * pdhg_.iteration.state.total_iterations;
  std::optional<Point> primal, dual;
  backend_.make_detour([&] {
    Point current = backend_.download(Stored::latest);
    const std::size_t columns = current.primal.size(), rows = current.dual.size();
    primal =
        seek_feasibility(Goal::primal_feasibility, {std::move(current.primal), std::vector<double>(rows)});
    if (primal)
      dual =
          seek_feasibility(Goal::dual_feasibility, {std::vector<double>(columns), std::move(current.dual)});
    backend_.aim_at(Goal::optimality);
  });
  if (!dual) return std::nullopt;
  return Point{std::move(primal->primal), std::move(dual->dual)};
}

bool Polisher::is_feasible(Goal goal, Check check) {
  const auto residual_in = [&](const auto& figures) {
    return goal == Goal::primal_feasibility ? figures.primal_residual : figures.dual_residual;
  };
  const double limit = 0.5 * tolerances_.feasibility;
  if (!(residual_in(check.figures) <= limit)) return false;
  if (tolerances_.criterion == Criterion::normwise) return true;
  acceptor_.measure_componentwise(check);
  // If all of a row's terms fade to zero, its violation stays large relative to them, so it needs its floor.
  if (residual_in(check.componentwise) > Parameters::residual_that_needs_floors)
    acceptor_.state.start_using_floors(pdhg_.iteration.state.total_iterations);
  return residual_in(check.componentwise) <= limit;
}

std::optional<Point> Polisher::seek_feasibility(Goal goal, const Point& start) {
  backend_.aim_at(goal);
  backend_.start_at(start);
  const IterationState& main = pdhg_.iteration.state;
  Iteration phase = pdhg_.iteration;
  phase.state = {.primal_weight = main.primal_weight, .step_size_factor = main.step_size_factor};
  while (phase.state.total_iterations < Parameters::polish_share * main.total_iterations) {
    const Allowance allowed = controller_.poll();
    if (allowed.stop) break;
    const Check check = pdhg_.advance_other(phase, allowed);
    if (is_feasible(goal, check)) return backend_.download(Stored::latest);
    if (!std::isfinite(check.error)) break;
    phase.consider_restart(check);
    pdhg_.report({}, false);  // The figures are not the problem's, but the caller can still stop the solve.
  }
  return std::nullopt;
}

}  // namespace halcone
