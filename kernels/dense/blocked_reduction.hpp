// Householder's reduction of a large symmetric matrix M to a tridiagonal one, T = QᵀMQ. Unlike
// cpu/householder.hpp it gathers its updates into matrix products, uses threads, and polls.
#pragma once

#include <vector>

#include "kernels/cpu/panel.hpp"
#include "kernels/cpu/tridiagonal.hpp"
#include "kernels/dense/algebra.hpp"

namespace halcone::kernels {

/// Finding the eigenvectors of a matrix of this order takes one thread about a tenth of a second.
inline constexpr int least_polled_order = 768;

class BlockedReduction {
 public:
  /// Reduces `scale` times a packed matrix. The scale must bring its largest entry near 1.
  Tridiagonal reduce(const double* packed, int order, double scale, DenseAlgebra& algebra);

  /// Multiplies the columns of `vectors` by Q, which takes eigenvectors of T to those of M.
  void transform_back(MatrixView vectors, DenseAlgebra& algebra);

 private:
  /// Columns that each begin on a cache line, and are padded to a whole one.
  class AlignedColumns {
   public:
    void assign_zeros(int rows, int columns, DenseAlgebra& algebra);
    double* column(int j) { return reinterpret_cast<double*>(lines_.data() + j * stride_); }
    MatrixView block(int top, int left, int height, int width) {
      return {column(left) + top, height, width, stride_ * wide_panel};
    }

   private:
    std::vector<PanelRow<wide_panel>> lines_;
    std::int64_t stride_ = 0;
  };

  void form_reflection(int j);
  void multiply_by_reflection(int j, int threads);
  template <int Width>
  void multiply_strip(int j, int strip);
  void gather_strip(int j, int strip, const double* overlaps);
  void update_rest(int next, DenseAlgebra& algebra);

  int order_ = 0;

  /// At first M's lower triangle. Step j leaves in column j the u of its reflection I − uuᵀ.
  AlignedColumns matrix_;

  /// The columns to come still lack the update −UWᵀ − WUᵀ of the present panel's steps. This holds U, W and U
  /// again, so that the update is one product.
  AlignedColumns pending_;

  AlignedColumns products_;  ///< For each strip of columns, its part of M·u.
  AlignedColumns overlaps_;  ///< For each strip of rows, its part of Uᵀu and Wᵀu.
  std::vector<double> next_column_;
  std::vector<double> diagonal_;
  std::vector<double> below_;
};

}  // namespace halcone::kernels
