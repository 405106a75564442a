#pragma once

#include <cstdint>
#include <vector>

#include <halcone/options.hpp>

#include "apps/bench/planted_lp.hpp"

namespace halcone::bench {

struct HugeBenchOptions {
  std::int64_t nonzeros = 0;
  int per_column = 0;
  bool distributed = false;
  Options solver;
};

/// Generates an LP with a planted optimum and solves it. Prints the residuals as they fall, each phase's
/// time, the objective's error and the peak memory.
Status run_huge(const HugeBenchOptions& options);

/// The same under an MPI launcher, where each rank generates its own columns.
Status run_huge_on_ranks(const HugeBenchOptions& options);

// What the two share.

/// Prints the problem's size, and returns options that print the solve's progress.
Options announce(const PlantedLp& planted, std::int64_t nonzeros, Options options);

/// Of this process, as it has been resident.
std::int64_t peak_bytes();

struct HugeResult {
  Solution solution;
  double optimum = 0;
  double generating = 0;  ///< seconds
  double validating = 0;
  std::vector<std::int64_t> peak_bytes;  ///< of each rank
};

void print_result(const HugeResult& result);

}  // namespace halcone::bench
