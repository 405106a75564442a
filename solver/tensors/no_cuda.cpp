#include "solver/tensors/task.hpp"

namespace halcone::tensors {

void launch_on_gpu(const Task& /*task*/, const kernels::TeamLaunch& /*shape*/, kernels::Stream /*stream*/) {
  throw DeviceError(kernels::probe_cuda().description);
}

}  // namespace halcone::tensors
