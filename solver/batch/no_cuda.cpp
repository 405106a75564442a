#include <halcone/kernels/cuda.hpp>

#include "solver/batch/tasks.hpp"

namespace halcone::batch {

std::unique_ptr<BatchDevice> make_cuda_device(kernels::Stream /*stream*/) {
  throw DeviceError(kernels::probe_cuda().description);
}

}  // namespace halcone::batch
