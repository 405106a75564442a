#include <halcone/error.hpp>

#include "solver/low_rank/processor.hpp"

namespace halcone::low_rank {

std::unique_ptr<Processor> make_cuda_processor(kernels::Stream /*stream*/) {
  throw DeviceError(kernels::probe_cuda().description);
}

}  // namespace halcone::low_rank
