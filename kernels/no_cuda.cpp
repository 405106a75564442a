#include <halcone/kernels/cuda.hpp>

namespace halcone::kernels {

CudaProbe probe_cuda() { return {false, "this build of Halcone has no CUDA support"}; }

}  // namespace halcone::kernels
