#include "kernels/cuda/runtime.hpp"

#include <cuda.h>
#include <fmt/format.h>

#include <halcone/error.hpp>

#include "kernels/cuda/libraries.hpp"
#include "kernels/gpu_scope.hpp"

namespace halcone::kernels {

void check(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears the error, so that it is not blamed on the next launch.
  throw DeviceError(fmt::format("CUDA failed while {}: {}", what, cudaGetErrorString(status)));
}

void* allocate_on_device(std::size_t bytes) {
  void* pointer = nullptr;
  const cudaError_t status = cudaMalloc(&pointer, bytes);
  std::size_t free = 0;
  std::size_t total = 0;
  if (status == cudaErrorMemoryAllocation && cudaMemGetInfo(&free, &total) == cudaSuccess) {
    cudaGetLastError();
    throw DeviceError(
        fmt::format("out of GPU memory: {} more bytes are needed and {} are free", bytes, free));
  }
  check(status, "allocating memory");
  return pointer;
}

std::size_t most_shared_bytes() {
  int bytes = 0;
  check(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, current_gpu()),
        "asking for the device's limits");
  return bytes;
}

int count_gpus() noexcept {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
  cudaGetLastError();
  return 0;
}

int current_gpu() noexcept {
  int ordinal = 0;
  if (cudaGetDevice(&ordinal) == cudaSuccess) return ordinal;
  cudaGetLastError();
  return -1;
}

// cudaSetDevice opens the GPU that it is given, so going back with it would open GPU 0 on a thread that had
// chosen none. The driver's stack of contexts restores exactly what there was.
GpuScope::GpuScope(int ordinal) {
  if (ordinal < 0) return;
  CUdevice device = 0;
  if (DRIVER(cuCtxGetDevice)(&device) == CUDA_SUCCESS && device == ordinal) return;
  check(cudaInitDevice(ordinal, 0, 0), "opening a GPU");
  CUcontext context = nullptr;
  if (DRIVER(cuDevicePrimaryCtxRetain)(&context, ordinal) != CUDA_SUCCESS ||
      DRIVER(cuCtxPushCurrent)(context) != CUDA_SUCCESS) {
    throw DeviceError(fmt::format("CUDA failed while choosing GPU {}", ordinal));
  }
  entered_ = ordinal;
}

GpuScope::~GpuScope() {
  if (entered_ < 0) return;
  DRIVER(cuCtxPopCurrent)(nullptr);
  DRIVER(cuDevicePrimaryCtxRelease)(entered_);  // The runtime still holds the context.
}

}  // namespace halcone::kernels
