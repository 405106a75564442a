#include "kernels/cuda/queue.hpp"

#include "kernels/cuda/dense_product.hpp"

namespace halcone::kernels {
namespace {

std::shared_mutex capture_mutex;

}  // namespace

std::unique_lock<std::shared_mutex> exclude_captures() { return std::unique_lock(capture_mutex); }

Queue::Queue(cudaStream_t borrowed) : dot_room_(dot_product_room) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  own_stream_.reset(stream);
  use(borrowed ? borrowed : stream);
}

void Queue::use(cudaStream_t stream) {
  if (stream == stream_) return;
  stream_ = stream;
  if (cusparse_) check(CUSPARSE(cusparseSetStream)(cusparse(), stream), "choosing a stream");
}

double Queue::dot(std::int32_t size, const double* a, const double* b) const {
  return dot_product(size, a, b, dot_room_.data(), stream());
}

void Queue::axpy(std::int32_t size, double factor, const double* x, double* y) const {
  add_multiple(size, factor, x, y, stream());
}

void Queue::prepare(std::int64_t key, const std::function<void()>& work) {
  if (!capturing_ || graphs_.contains(key)) return;
  // Capture uses a stream of its own. A borrowed stream may be the legacy one, which cannot be captured, or
  // may receive other threads' work meanwhile.
  std::shared_lock lock(capture_mutex);
  cudaStream_t usual = stream();
  use(own_stream_.get());
  check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeRelaxed), "capturing a graph");
  // The capture fails if a thread of the host program waits for the whole device. Nothing
  // has run by then, so `replay` queues the work directly instead, and a real fault will show again there.
  bool whole = true;
  try {
    work();
  } catch (const std::exception&) {
    whole = false;
  }
  cudaGraph_t captured = nullptr;
  const cudaError_t ending = cudaStreamEndCapture(stream(), &captured);
  lock.unlock();
  const Owner<cudaGraph_t> graph(captured);
  use(usual);
  if (!whole || ending != cudaSuccess) {
    cudaGetLastError();
    return;
  }
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, captured, 0), "building a graph");
  graphs_[key].reset(executable);
  check(cudaGraphUpload(executable, stream()), "uploading a graph");
}

void Queue::replay(std::int64_t key, const std::function<void()>& work) {
  prepare(key, work);
  if (!graphs_.contains(key)) return work();
  check(cudaGraphLaunch(graphs_.at(key).get(), stream()), "launching a graph");
}

}  // namespace halcone::kernels
