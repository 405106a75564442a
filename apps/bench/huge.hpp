#pragma once

#include <cstdint>

#include <halcone/options.hpp>

namespace halcone::bench {

struct HugeBenchOptions {
  std::int64_t nonzeros = 0;
  Options solver;
};

/// Generates an LP with a planted optimum and solves it. Prints the residuals as they fall, each phase's
/// time, and the objective's error.
Status run_huge(const HugeBenchOptions& options);

}  // namespace halcone::bench
