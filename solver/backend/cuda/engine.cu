#include "kernels/cuda/executor.cuh"
#include "solver/backend/cuda/engine.hpp"
#include "solver/backend/engine.hpp"

namespace halcone {

std::unique_ptr<Backend> make_cuda_engine(const Problem& problem, kernels::ProductPath path,
                                          kernels::Stream stream, int threads) {
  return std::make_unique<Engine<kernels::CudaExecutor>>(problem, split_quadratic(problem),
                                                         Noise::find({problem, threads}), path, stream);
}

}  // namespace halcone
