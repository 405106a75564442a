#include "distributed/engines.hpp"

namespace halcone::distributed {

std::unique_ptr<Backend> make_cuda_engine(const Shard& /*shard*/, GpuLink /*link*/,
                                          kernels::Stream /*stream*/) {
  throw DeviceError(kernels::probe_cuda().description);
}

std::array<char, 16> gpu_identity() { throw DeviceError(kernels::probe_cuda().description); }

}  // namespace halcone::distributed
