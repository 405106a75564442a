#include <halcone/error.hpp>

#include "kernels/batch/stream_memory.hpp"

namespace halcone::kernels {

std::unique_ptr<StreamMemory> make_cuda_memory(Stream /*stream*/) {
  throw DeviceError(probe_cuda().description);
}

}  // namespace halcone::kernels
