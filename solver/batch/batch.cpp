#include <fmt/core.h>

#include <algorithm>

#include <halcone/batch.hpp>
#include <halcone/solver.hpp>

#include "solver/deadline.hpp"
#include "solver/validate.hpp"

namespace halcone {
namespace {

Solver solver_for(Problem problem, const Scenario& scenario, const Options& options) {
  const auto replace = [](const char* what, const std::vector<double>& given, std::vector<double>& shared) {
    if (given.empty()) return;
    require_size(what, given.size(), shared.size());
    shared = given;
  };
  replace("objective", scenario.objective, problem.objective);
  replace("variable_lower", scenario.variable_lower, problem.variables.lower);
  replace("variable_upper", scenario.variable_upper, problem.variables.upper);
  replace("row_lower", scenario.row_lower, problem.rows.lower);
  replace("row_upper", scenario.row_upper, problem.rows.upper);
  Solver solver(std::move(problem), options);
  solver.warm_start(scenario.primal_start, scenario.dual_start);
  return solver;
}

}  // namespace

std::vector<Solution> solve_batch(const Problem& problem, std::span<const Scenario> scenarios,
                                  const Options& options) {
  const auto start = Clock::now();
  validate(options);
  validate(problem);
  for (std::size_t k = 0; k < scenarios.size(); ++k) {
    try {
      solver_for(problem, scenarios[k], options);
    } catch (const InvalidInput& error) {
      throw InvalidInput(fmt::format("scenario {}: {}", k, error.what()));
    }
  }

  std::vector<Solution> solutions;
  std::int64_t finished_steps = 0;
  bool going = true;
  Options each = options;
  each.presolve = false;
  each.on_checkpoint = nullptr;
  each.on_message = nullptr;
  each.on_progress = [&](const Progress& own) {
    const Progress all{{}, finished_steps + own.iterations, seconds_since(start)};
    return going = going && (!options.on_progress || options.on_progress(all));
  };
  for (const Scenario& scenario : scenarios) {
    each.time_limit = std::max(0.0, options.time_limit - seconds_since(start));
    solutions.push_back(solver_for(problem, scenario, each).solve());
    finished_steps += solutions.back().iterations;
  }
  for (Solution& solution : solutions) solution.seconds = {.total = seconds_since(start)};
  return solutions;
}

}  // namespace halcone
