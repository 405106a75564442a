#include "kernels/cuda/dense_solver.hpp"

#include <chrono>
#include <cmath>
#include <future>
#include <map>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "kernels/cuda/libraries.hpp"
#include "kernels/cuda/queue.hpp"
#include "kernels/gpu_scope.hpp"

namespace halcone::kernels {
namespace {

constexpr int eigenvector_threads = 128;

/// Multiplies each eigenvector by the root of its eigenvalue's positive part, or by NaN if the solver failed.
__global__ void weigh_eigenvectors(MatrixView vectors, const double* eigenvalues, const int* failure) {
  const double weight = *failure == 0 ? sqrt(fmax(eigenvalues[blockIdx.x], 0.0)) : nan("");
  for (int row = threadIdx.x; row < vectors.rows; row += eigenvector_threads)
    vectors.data[vectors.column_stride * blockIdx.x + row] *= weight;
}

}  // namespace

void DenseSolver::Destroy::operator()(cublasContext* handle) const {
  const auto lock = exclude_captures();
  CUBLAS(cublasDestroy)(handle);
}

void DenseSolver::Destroy::operator()(cusolverDnContext* handle) const {
  const auto lock = exclude_captures();
  CUSOLVER(cusolverDnDestroy)(handle);
}

/// The libraries load their kernels when these are first called, so this solves a small problem of each kind.
void DenseSolver::load_libraries() {
  constexpr int order = 600;
  std::vector<double> entries(order * order, 1.0);
  for (int i = 0; i < order; ++i) entries[i * (order + 1)] += i + 1;
  const DeviceArray<double> matrix{std::span<const double>(entries)};
  DenseSolver solver;
  solver.factor_by_cholesky({matrix.data(), order, order / 2, order}, 1, cudaStreamPerThread);
  solver.factor_positive_part({matrix.data(), order, order, order}, cudaStreamPerThread);
  check(cudaStreamSynchronize(cudaStreamPerThread), "loading cuSOLVER");
}

DenseSolver::DenseSolver(const Poll& poll) : DenseSolver() {
  static std::mutex mutex;
  static std::map<int, std::shared_future<void>> loads;
  const int gpu = current_gpu();
  std::unique_lock lock(mutex);
  if (!loads.contains(gpu)) {
    // What this throws is dropped. The real call will meet the same fault, and can report it.
    std::packaged_task<void()> task([gpu] {
      const GpuScope scope(gpu);
      load_libraries();
    });
    loads[gpu] = task.get_future();
    try {
      std::thread(std::move(task)).detach();
    } catch (const std::system_error&) {
      return;
    }
  }
  const std::shared_future<void> load = loads[gpu];
  lock.unlock();
  while (load.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) poll();
}

cusolverDnHandle_t DenseSolver::solver_on(cudaStream_t stream) {
  if (!solver_) {
    cusolverDnHandle_t handle = nullptr;
    check(CUSOLVER(cusolverDnCreate)(&handle), "starting");
    solver_.reset(handle);
  }
  check(CUSOLVER(cusolverDnSetStream)(solver_.get(), stream), "choosing a stream");
  return solver_.get();
}

double* DenseSolver::workspace(std::size_t size) {
  if (workspace_.size() < size) {
    workspace_ = {};
    workspace_ = DeviceArray<double>(size);
  }
  return workspace_.data();
}

void DenseSolver::factor_positive_part(MatrixView matrix, cudaStream_t stream) {
  const cusolverDnHandle_t solver = solver_on(stream);
  const int order = matrix.rows;
  const auto stride = static_cast<int>(matrix.column_stride);
  int size = 0;
  check(CUSOLVER(cusolverDnDsyevd_bufferSize)(solver, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, order,
                                              matrix.data, stride, matrix.data, &size),
        "sizing its workspace");
  double* const room = workspace(std::size_t{1} * size + order);
  double* const eigenvalues = room + size;
  check(CUSOLVER(cusolverDnDsyevd)(solver, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, order,
                                   matrix.data, stride, eigenvalues, room, size, failure_.data()),
        "finding eigenvalues");
  weigh_eigenvectors<<<order, eigenvector_threads, 0, stream>>>(matrix, eigenvalues, failure_.data());
  check_launch("weighing eigenvectors");
}

bool DenseSolver::factor_by_cholesky(MatrixView panel, double sign, cudaStream_t stream) {
  if (!blas_) {
    cublasHandle_t handle = nullptr;
    check(CUBLAS(cublasCreate)(&handle), "starting");
    blas_.reset(handle);
  }
  check(CUBLAS(cublasSetStream)(blas_.get(), stream), "choosing a stream");
  const cusolverDnHandle_t solver = solver_on(stream);
  const int order = panel.columns;
  const auto stride = static_cast<int>(panel.column_stride);
  check(CUBLAS(cublasDscal_64)(blas_.get(), panel.column_stride * order, &sign, panel.data, 1),
        "scaling a matrix");
  int size = 0;
  check(
      CUSOLVER(cusolverDnDpotrf_bufferSize)(solver, CUBLAS_FILL_MODE_LOWER, order, panel.data, stride, &size),
      "sizing its workspace");
  check(CUSOLVER(cusolverDnDpotrf)(solver, CUBLAS_FILL_MODE_LOWER, order, panel.data, stride, workspace(size),
                                   size, failure_.data()),
        "factoring a matrix");
  if (failure_.to_host(stream)[0] != 0) return false;
  if (panel.rows == order) return true;
  const double one = 1;
  check(CUBLAS(cublasDtrsm)(blas_.get(), CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_T,
                            CUBLAS_DIAG_NON_UNIT, panel.rows - order, order, &one, panel.data, stride,
                            panel.data + order, stride),
        "solving with a triangular matrix");
  return true;
}

}  // namespace halcone::kernels
