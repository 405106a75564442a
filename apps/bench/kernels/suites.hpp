#pragma once

#include "apps/bench/kernels.hpp"
#include "apps/bench/kernels/batch.hpp"

namespace halcone::bench {

void print_cpu_table(const KernelBenchOptions& options, Verdict& verdict);

/// Needs a usable GPU.
void print_gpu_tables(const KernelBenchOptions& options, Verdict& verdict);

}  // namespace halcone::bench
