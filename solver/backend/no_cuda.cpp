#include <halcone/kernels/cuda.hpp>
#include <halcone/solver.hpp>

#include "solver/backend/backend.hpp"

namespace halcone {

std::unique_ptr<Backend> make_cuda_backend(const Problem& /*problem*/, kernels::ProductPath /*path*/,
                                           kernels::Stream /*stream*/, int /*threads*/) {
  throw DeviceError(kernels::probe_cuda().description);
}

void prepare_gpu(int /*gpu*/) noexcept {}

}  // namespace halcone
