// Large dense operations on a GPU. The matrices stay on the host, and each operation copies what it needs,
// since its arithmetic grows faster than its copies do.
#include "kernels/dense/algebra.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include <halcone/error.hpp>

#include "kernels/cuda/dense_product.hpp"
#include "kernels/cuda/dense_solver.hpp"
#include "kernels/cuda/queue.hpp"

namespace halcone::kernels {
namespace {

class CudaAlgebra final : public DenseAlgebra {
 public:
  CudaAlgebra(int threads, const Poll& poll, Stream stream)
      : DenseAlgebra(threads, poll), while_loading_(poll), queue_(stream) {}

  void add_product(double factor, MatrixView a, MatrixView b, MatrixView c, Part part,
                   const double* weights) override {
    constexpr int least_side = 256;
    const double operations = 2.0 * c.rows * c.columns * a.columns;
    if (std::min({c.rows, c.columns, a.columns}) < least_side ||
        operations < 2 * std::pow(least_gpu_product_order, 3) ||
        !make_room(size_of(a) + size_of(b) + size_of(c) + a.columns))
      return DenseAlgebra::add_product(factor, a, b, c, part, weights);

    double* const left = memory_.data();
    double* const right = left + size_of(a);
    double* const result = right + size_of(b);
    const MatrixView first = upload(a, left);
    const MatrixView second = upload(b, right);
    const MatrixView sum = upload(c, result);
    if (weights) {
      double* const diagonal = result + size_of(c);
      check(cudaMemcpyAsync(diagonal, weights, a.columns * sizeof(double), cudaMemcpyHostToDevice,
                            queue_.stream()),
            "copying to the device");
      scale_columns(first, diagonal, queue_.stream());
    }
    products_.multiply(factor, first, second, sum, true, queue_.stream(), part);
    download(result, c);
    count(operations);
  }

  void factor(MatrixView panel, Pivots pivots) override {
    const bool is_definite = std::all_of(pivots.signs, pivots.signs + panel.columns,
                                         [&](double sign) { return sign == pivots.signs[0]; });
    if (panel.columns < least_gpu_factor_order || !is_definite || !repays_loading(panel) ||
        !can_load_dense_solver() || !factor_by_cholesky(panel, pivots))
      DenseAlgebra::factor(panel, pivots);
  }

 private:
  /// Counts a factorization, and says whether those so far would take a CPU as long as cuSOLVER takes to
  /// load.
  bool repays_loading(MatrixView panel) {
    constexpr double operations_while_loading = 3e11;
    factor_operations_ += (panel.rows - 2.0 / 3 * panel.columns) * panel.columns * panel.columns;
    return factor_operations_ >= operations_while_loading;
  }

  static std::size_t size_of(MatrixView matrix) {
    return static_cast<std::size_t>(matrix.rows) * matrix.columns;
  }

  /// False if the device has too little memory, in which case the CPU does the work.
  bool make_room(std::size_t size) {
    if (memory_.size() >= size) return true;
    try {
      memory_ = {};
      memory_ = DeviceArray<double>(size);
    } catch (const DeviceError&) {
      return false;
    }
    return true;
  }

  MatrixView upload(MatrixView matrix, double* to) {
    const bool by_columns = matrix.row_stride == 1;
    if (!by_columns) matrix = matrix.transposed();
    const std::size_t bytes = matrix.rows * sizeof(double);
    check(cudaMemcpy2DAsync(to, bytes, matrix.data, matrix.column_stride * sizeof(double), bytes,
                            matrix.columns, cudaMemcpyHostToDevice, queue_.stream()),
          "copying to the device");
    const MatrixView copy{to, matrix.rows, matrix.columns, matrix.rows};
    return by_columns ? copy : copy.transposed();
  }

  void download(const double* from, MatrixView matrix) {
    const std::size_t bytes = matrix.rows * sizeof(double);
    check(cudaMemcpy2DAsync(matrix.data, matrix.column_stride * sizeof(double), from, bytes, bytes,
                            matrix.columns, cudaMemcpyDeviceToHost, queue_.stream()),
          "copying from the device");
    queue_.wait();
  }

  /// Returns false, changing nothing, if a pivot has the wrong sign, which cuSOLVER cannot repair.
  bool factor_by_cholesky(MatrixView panel, Pivots pivots) {
    if (!make_room(size_of(panel))) return false;
    double* const matrix = memory_.data();
    const double sign = pivots.signs[0];
    if (!solver_) solver_.emplace(while_loading_);
    if (!solver_->factor_by_cholesky(upload(panel, matrix), sign, queue_.stream())) return false;
    download(matrix, panel);
    for (int j = 0; j < panel.columns; ++j) {
      double* const column = &panel(0, j);
      pivots.values[j] = sign * column[j] * column[j];
      const double per_root = 1 / column[j];
      for (int i = j + 1; i < panel.rows; ++i) {
        pivots.terms[i] += column[i] * column[i];
        column[i] *= per_root;
      }
    }
    count(std::pow(panel.columns, 3));
    return true;
  }

  Poll while_loading_;
  Queue queue_;
  DeviceProducts products_;
  DeviceArray<double> memory_;
  double factor_operations_ = 0;
  std::optional<DenseSolver> solver_;
};

}  // namespace

std::unique_ptr<DenseAlgebra> make_cuda_algebra(int threads, const Poll& poll, Stream stream) {
  return std::make_unique<CudaAlgebra>(threads, poll, stream);
}

}  // namespace halcone::kernels
