// `halcone-bench kernels`: projection and segmented norms beside their baselines.
#pragma once

#include <cstdint>
#include <vector>

namespace halcone::bench {

struct KernelBenchOptions {
  std::int32_t entries = 100'000'000;  ///< About how many entries a GPU batch has.
  std::vector<std::int32_t> sizes;     ///< Cone sizes for the GPU tables; empty for the standard ones.
  int repeats = 9;                     ///< Each time is the median of this many runs.
  bool cpu = true;                     ///< Whether to run the CPU tables.
  bool gpu = true;                     ///< Whether to run the GPU tables, if there is a GPU.
};

/// Prints the tables on standard output. Returns 0, or 1 if any result failed its check.
int run_kernels(const KernelBenchOptions& options);

}  // namespace halcone::bench
