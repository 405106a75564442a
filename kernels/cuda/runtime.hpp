// The CUDA runtime with exceptions and ownership.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace halcone::kernels {

/// Throws DeviceError, naming `what` was being done, unless `status` is success.
void check(cudaError_t status, const char* what);

/// Checks the launch that was just made.
inline void check_launch(const char* kernel) { check(cudaGetLastError(), kernel); }

/// Throws DeviceError with the bytes needed and free if the device cannot provide them.
void* allocate_on_device(std::size_t bytes);

/// The most shared memory that a block may ask for on the current GPU.
std::size_t most_shared_bytes();

/// An owned array in device memory.
template <class T>
class DeviceArray {
 public:
  DeviceArray() = default;

  /// The entries are not initialised.
  explicit DeviceArray(std::size_t size)
      : data_(size ? static_cast<T*>(allocate_on_device(size * sizeof(T))) : nullptr), size_(size) {}

  /// The copy is complete on return, so any stream may read it.
  explicit DeviceArray(std::span<const T> host) : DeviceArray(host.size()) {
    if (host.empty()) return;
    check(
        cudaMemcpyAsync(data(), host.data(), host.size_bytes(), cudaMemcpyHostToDevice, cudaStreamPerThread),
        "copying to the device");
    check(cudaStreamSynchronize(cudaStreamPerThread), "copying to the device");
  }

  T* data() const { return data_.get(); }
  std::size_t size() const { return data_ ? size_ : 0; }

  /// Waits for `stream` and returns the entries.
  std::vector<T> to_host(cudaStream_t stream) const {
    std::vector<T> host(size());
    if (host.empty()) return host;
    check(cudaMemcpyAsync(host.data(), data(), size_ * sizeof(T), cudaMemcpyDeviceToHost, stream),
          "copying from the device");
    check(cudaStreamSynchronize(stream), "copying from the device");
    return host;
  }

 private:
  struct Free {
    void operator()(T* pointer) const { cudaFree(pointer); }
  };
  std::unique_ptr<T, Free> data_;
  std::size_t size_ = 0;
};

}  // namespace halcone::kernels
