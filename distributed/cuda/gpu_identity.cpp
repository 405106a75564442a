#include <bit>

#include "distributed/engines.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/gpu_scope.hpp"

namespace halcone::distributed {

std::array<char, 16> gpu_identity() {
  cudaDeviceProp properties{};
  kernels::check(cudaGetDeviceProperties(&properties, kernels::current_gpu()), "identifying the GPU");
  return std::bit_cast<std::array<char, 16>>(properties.uuid);
}

}  // namespace halcone::distributed
