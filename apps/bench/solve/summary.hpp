#pragma once

#include <span>
#include <string>
#include <vector>

#include "apps/bench/solve/run.hpp"

namespace halcone::bench {

struct SolverSummary {
  std::string name;
  double mean_seconds = no_value;
  double microseconds_per_iteration = no_value;
  double gigabytes_per_second = no_value;

  /// For each file that it solved, its time over the best solver's, in increasing order.
  std::vector<double> ratios;
};

/// Means are geometric. So that they compare like with like, a file counts only if every solver ran on it,
/// and per iteration only if every solver that ever gives such a time gave one for it.
struct Summary {
  std::vector<SolverSummary> solvers;
  std::size_t files = 0;
  std::size_t incomplete_files = 0;
  std::size_t timed_files = 0;
  double shift = 0;
};

/// Throws InvalidInput if no file was run by every solver.
Summary summarize_runs(std::span<const Run> runs, double shift);

std::string as_table(const Summary& summary);

/// The Dolan–Moré performance profile.
std::string as_svg(const Summary& summary);

}  // namespace halcone::bench
