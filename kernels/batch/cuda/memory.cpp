#include "kernels/batch/cuda/memory.hpp"

namespace halcone::kernels {

std::unique_ptr<StreamMemory> make_cuda_memory(Stream stream) {
  return std::make_unique<CudaMemory<StreamMemory>>(stream);
}

}  // namespace halcone::kernels
