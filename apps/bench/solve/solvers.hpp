// Every solver, Halcone included, runs as a process, so that all are timed alike and a crash costs one run.
#pragma once

#include <string>
#include <vector>

#include "apps/bench/solve/benchmark.hpp"
#include "apps/bench/solve/run.hpp"

namespace halcone::bench {

struct SolverCommand {
  std::string name;
  std::vector<std::string> arguments;  ///< The file follows these.
};

/// Halcone, then the user's. Throws InvalidInput for one that is not NAME=COMMAND with a new name and {file}.
std::vector<SolverCommand> solver_commands(const SolveBenchOptions& options);

Run run_solver(const SolverCommand& solver, const std::string& file, double time_limit);

}  // namespace halcone::bench
