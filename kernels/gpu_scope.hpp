// Choosing among a machine's GPUs, for code that sees no CUDA header.
#pragma once

namespace halcone::kernels {

/// 0 without a driver, or in a build without CUDA.
int count_gpus() noexcept;

/// The ordinal of the calling thread's current GPU, or −1 if there is none.
int current_gpu() noexcept;

/// Makes a GPU the calling thread's current one until the end of its scope. Whatever lives on a GPU must be
/// made, used and destroyed inside one.
class GpuScope {
 public:
  /// A negative ordinal changes nothing. Throws DeviceError if the GPU refuses.
  explicit GpuScope(int ordinal);
  GpuScope(const GpuScope&) = delete;
  GpuScope& operator=(const GpuScope&) = delete;
  ~GpuScope();

 private:
  int entered_ = -1;  ///< −1 if the GPU was current already
};

}  // namespace halcone::kernels
