#pragma once

#include <memory>

#include "kernels/dense/blocked_reduction.hpp"

namespace halcone::kernels {

/// A workspace for projecting large semidefinite blocks. It takes the same steps as SemidefiniteProjection,
/// but by matrix products, and with the threads and the poll of a DenseAlgebra.
class BlockedProjection {
 public:
  void project(double* packed, int order, DenseAlgebra& algebra);

 private:
  MatrixView factor_positive_part(const Tridiagonal& tridiagonal, int expected, DenseAlgebra& algebra);

  BlockedReduction reduction_;
  std::unique_ptr<double[]> factor_;
  std::size_t factor_size_ = 0;
};

/// Adds FFᵀ times `scale` to a packed matrix.
void add_to_packed(MatrixView factor, double scale, double* packed, DenseAlgebra& algebra);

}  // namespace halcone::kernels
