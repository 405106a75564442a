// cuSOLVER's dense decompositions, for matrices so large that they repay loading it.
#pragma once

#include <cusolverDn.h>

#include <memory>

#include "kernels/cuda/runtime.hpp"
#include "kernels/dense/matrix.hpp"
#include "kernels/sparse/poll.hpp"

namespace halcone::kernels {

/// Its matrices are in device memory, with contiguous columns, and only their lower triangles are read.
class DenseSolver {
 public:
  /// The first one on a GPU takes seconds. It calls `poll` meanwhile, which may end the wait by throwing.
  explicit DenseSolver(const Poll& poll);

  /// Replaces `matrix` by an F whose FFᵀ is its positive part, or by NaN if the solver fails.
  void factor_positive_part(MatrixView matrix, cudaStream_t stream);

  /// Replaces the first columns of a symmetric matrix, times `sign`, by those of its Cholesky factor. Returns
  /// false if a pivot is not positive.
  bool factor_by_cholesky(MatrixView panel, double sign, cudaStream_t stream);

 private:
  struct Destroy {
    void operator()(cublasContext* handle) const;
    void operator()(cusolverDnContext* handle) const;
  };

  DenseSolver() = default;
  static void load_libraries();
  cusolverDnHandle_t solver_on(cudaStream_t stream);
  double* workspace(std::size_t size);

  std::unique_ptr<cublasContext, Destroy> blas_;
  std::unique_ptr<cusolverDnContext, Destroy> solver_;
  DeviceArray<double> workspace_;
  DeviceArray<int> failure_{1};
};

}  // namespace halcone::kernels
