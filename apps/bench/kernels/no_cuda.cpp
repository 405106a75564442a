#include <halcone/error.hpp>

#include "apps/bench/kernels/suites.hpp"

void halcone::bench::print_gpu_tables(const KernelBenchOptions& /*options*/, Verdict& /*verdict*/) {
  throw DeviceError(kernels::probe_cuda().description);
}
