// A stream, with the cuSPARSE handle and captured graphs that belong to it.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <shared_mutex>

#include "kernels/cuda/device_rows.hpp"

namespace halcone::kernels {

/// No queue captures a graph while the result is held. Destroying a library's handle needs this, since it
/// waits for the whole device, which CUDA forbids during a capture.
std::unique_lock<std::shared_mutex> exclude_captures();

class Queue {
 public:
  /// Work goes to `borrowed`, which must outlive the queue, or if that is null to a stream of the queue's
  /// own.
  explicit Queue(cudaStream_t borrowed = nullptr);

  cudaStream_t stream() const { return stream_; }

  /// Loads cuSPARSE, which is too slow to do for every solve. Until then the handle is null.
  void load_cusparse() { cusparse_ = start_cusparse(stream()); }
  cusparseHandle_t cusparse() const { return cusparse_.get(); }

  void wait() const { check(cudaStreamSynchronize(stream()), "running its kernels"); }

  double dot(std::int32_t size, const double* a, const double* b) const;

  /// y += factor · x
  void axpy(std::int32_t size, double factor, const double* x, double* y) const;

  /// Does `work`, which must queue the same operations whenever it is given the same `key`, as one graph
  /// launch.
  void replay(std::int64_t key, const std::function<void()>& work);

  /// Gets `replay` ready for `key`, without running anything.
  void prepare(std::int64_t key, const std::function<void()>& work);

  /// Must be called when an array that replayed work uses has been replaced.
  void forget_replays() { graphs_.clear(); }

  /// From now on work is queued afresh each time, because some of it cannot be captured.
  void stop_capturing() { capturing_ = false; }

 private:
  struct Destroy {
    void operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }
    void operator()(cudaGraph_t graph) const { cudaGraphDestroy(graph); }
    void operator()(cudaGraphExec_t graph) const { cudaGraphExecDestroy(graph); }
  };
  template <class Handle>
  using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy>;

  void use(cudaStream_t stream);

  Owner<cudaStream_t> own_stream_;
  cudaStream_t stream_ = nullptr;
  CusparseOwner<cusparseHandle_t> cusparse_;
  DeviceArray<double> dot_room_;
  std::map<std::int64_t, Owner<cudaGraphExec_t>> graphs_;
  bool capturing_ = true;
};

}  // namespace halcone::kernels
