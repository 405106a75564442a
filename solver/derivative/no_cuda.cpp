#include "solver/derivative/task.hpp"

namespace halcone::implicit {

void launch(const GpuTask& /*task*/, const kernels::TeamLaunch& /*shape*/, kernels::Stream /*stream*/) {
  throw DeviceError(kernels::probe_cuda().description);
}

}  // namespace halcone::implicit
