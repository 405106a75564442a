#pragma once

#include <string>

struct CUstream_st;

namespace halcone::kernels {

/// The same type as cudaStream_t, named here so that no CUDA header is needed.
using Stream = CUstream_st*;

struct CudaProbe {
  bool usable = false;
  std::string description;  ///< The GPU's name, or why none can be used.
};

/// Looks at the calling thread's current GPU. Safe in a build without CUDA and on a machine with no driver.
CudaProbe probe_cuda();

}  // namespace halcone::kernels
