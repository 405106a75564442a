#pragma once

#include "kernels/batch/stream_memory.hpp"
#include "kernels/cuda/runtime.hpp"

namespace halcone::kernels {

inline cudaStream_t or_own_stream(Stream stream) { return stream ? stream : cudaStreamPerThread; }

/// Implements StreamMemory for an `Interface` that derives from it.
template <class Interface>
class CudaMemory : public Interface {
 public:
  explicit CudaMemory(Stream stream) : stream_(or_own_stream(stream)) {}

  std::size_t free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for the free memory");
    return free;
  }

  void use(Stream stream) override { stream_ = or_own_stream(stream); }
  void wait() override { check(cudaStreamSynchronize(stream_), "running a batch"); }

 protected:
  cudaStream_t stream() const { return stream_; }

 private:
  void* allocate_zeros(std::size_t bytes) override {
    void* memory = arrays_.emplace_back(bytes).data();
    check(cudaMemsetAsync(memory, 0, bytes, stream_), "clearing memory");
    return memory;
  }

  void copy_bytes(const void* from, std::size_t bytes, void* to) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copying a batch's data");
    wait();
  }

  cudaStream_t stream_;
  std::vector<DeviceArray<std::byte>> arrays_;
};

}  // namespace halcone::kernels
