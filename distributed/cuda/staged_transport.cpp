#include "distributed/cuda/transports.hpp"

namespace halcone::distributed {
namespace {

using kernels::check;

class PinnedBuffer {
 public:
  /// Any earlier contents are lost.
  double* with_room_for(std::size_t size) {
    if (size <= size_) return data_.get();
    void* larger = nullptr;
    check(cudaMallocHost(&larger, size * sizeof(double)), "allocating pinned memory");
    data_.reset(static_cast<double*>(larger));
    size_ = size;
    return data_.get();
  }

 private:
  struct Free {
    void operator()(double* pointer) const { cudaFreeHost(pointer); }
  };
  std::unique_ptr<double, Free> data_;
  std::size_t size_ = 0;
};

class StagedTransport final : public Transport {
 public:
  StagedTransport(Transport& host, cudaStream_t stream) : host_(host), stream_(stream) {}

  void gather(const Line& line, const double* own, double* whole) override {
    through_host(own, line.own_size(), whole, line.whole_size(),
                 [&](const double* from, double* to) { host_.gather(line, from, to); });
  }

  void reduce(const Line& line, Combine combine, const double* whole, double* own) override {
    through_host(whole, line.whole_size(), own, line.own_size(),
                 [&](const double* from, double* to) { host_.reduce(line, combine, from, to); });
  }

 private:
  template <class Exchange>
  void through_host(const double* input, int inputs, double* output, int outputs, const Exchange& exchange) {
    double* sent = sent_.with_room_for(inputs);
    copy(sent, input, inputs, cudaMemcpyDeviceToHost);
    // This also waits until the last result has left its buffer.
    check(cudaStreamSynchronize(stream_), "running its kernels");
    double* received = received_.with_room_for(outputs);
    exchange(sent, received);
    copy(output, received, outputs, cudaMemcpyHostToDevice);
  }

  void copy(double* to, const double* from, int size, cudaMemcpyKind direction) const {
    if (size > 0)
      check(cudaMemcpyAsync(to, from, size * sizeof(double), direction, stream_), "copying for another rank");
  }

  Transport& host_;
  cudaStream_t stream_;
  PinnedBuffer sent_, received_;
};

}  // namespace

std::shared_ptr<Transport> make_staged_transport(const Shard& shard, cudaStream_t stream) {
  return std::make_shared<StagedTransport>(*shard.transport, stream);
}

}  // namespace halcone::distributed
