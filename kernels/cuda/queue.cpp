#include "kernels/cuda/queue.hpp"

#include <string>

#include <halcone/error.hpp>

namespace halcone::kernels {
namespace {

void check_cublas(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw DeviceError(std::string("cuBLAS failed: ") + cublasGetStatusString(status));
}

}  // namespace

Queue::Queue() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  stream_.reset(stream);
  cusparse_ = start_cusparse(stream);
  cublasHandle_t cublas = nullptr;
  check_cublas(cublasCreate(&cublas));
  cublas_.reset(cublas);
  check_cublas(cublasSetStream(cublas, stream));
}

double Queue::dot(std::int32_t size, const double* a, const double* b) const {
  double result = 0;
  check_cublas(cublasDdot(cublas_.get(), size, a, 1, b, 1, &result));
  return result;
}

void Queue::axpy(std::int32_t size, double factor, const double* x, double* y) const {
  check_cublas(cublasDaxpy(cublas_.get(), size, &factor, x, 1, y, 1));
}

void Queue::prepare(std::int64_t key, const std::function<void()>& work) {
  if (!capturing_ || graphs_.contains(key)) return;
  check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeRelaxed), "capturing a graph");
  cudaGraph_t captured = nullptr;
  try {
    work();
  } catch (...) {
    if (cudaStreamEndCapture(stream(), &captured) == cudaSuccess) cudaGraphDestroy(captured);
    throw;
  }
  check(cudaStreamEndCapture(stream(), &captured), "capturing a graph");
  const Owner<cudaGraph_t> graph(captured);
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, captured, 0), "building a graph");
  graphs_[key].reset(executable);
  check(cudaGraphUpload(executable, stream()), "uploading a graph");
}

void Queue::replay(std::int64_t key, const std::function<void()>& work) {
  if (!capturing_) return work();
  prepare(key, work);
  check(cudaGraphLaunch(graphs_.at(key).get(), stream()), "launching a graph");
}

}  // namespace halcone::kernels
