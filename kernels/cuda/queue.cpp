#include "kernels/cuda/queue.hpp"

namespace halcone::kernels {

Queue::Queue() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  stream_.reset(stream);
  cusparse_ = start_cusparse(stream);
  cublasHandle_t cublas = nullptr;
  check(CUBLAS(cublasCreate)(&cublas), "starting");
  cublas_.reset(cublas);
  check(CUBLAS(cublasSetStream)(cublas, stream), "starting");
}

double Queue::dot(std::int32_t size, const double* a, const double* b) const {
  double result = 0;
  check(CUBLAS(cublasDdot)(cublas_.get(), size, a, 1, b, 1, &result), "working on vectors");
  return result;
}

void Queue::axpy(std::int32_t size, double factor, const double* x, double* y) const {
  check(CUBLAS(cublasDaxpy)(cublas_.get(), size, &factor, x, 1, y, 1), "working on vectors");
}

void Queue::prepare(std::int64_t key, const std::function<void()>& work) {
  if (!capturing_ || graphs_.contains(key)) return;
  check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeRelaxed), "capturing a graph");
  // Any thread that waits for the whole device, as destroying a cuBLAS handle does, spoils the capture.
  // Nothing has run by then, so `replay` just queues the work directly, where a real fault will show again.
  bool whole = true;
  try {
    work();
  } catch (const std::exception&) {
    whole = false;
  }
  cudaGraph_t captured = nullptr;
  const cudaError_t ending = cudaStreamEndCapture(stream(), &captured);
  const Owner<cudaGraph_t> graph(captured);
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
