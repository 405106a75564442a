// Cholesky's factorization as a test: it succeeds just if a matrix is positive definite, up to rounding.
// Everything here calls kernels::poll_long_work.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "kernels/dense/algebra.hpp"
#include "solver/elimination/clique_tree.hpp"

namespace halcone::elimination {

/// Replaces the first `columns` of a lower triangle by those of its Cholesky factor, and subtracts their
/// product from the rest. Returns false at the first pivot that is not positive.
bool eliminate_columns(kernels::MatrixView matrix, int columns, kernels::DenseAlgebra& algebra);

/// The cliques on which a sparse matrix is factored soonest.
CliqueTree cliques_for_factoring(const MatrixPattern& pattern);

/// A symmetric matrix whose `values` are packed as in a semidefinite cone. The arguments must outlive it.
class SymmetricMatrix {
 public:
  /// The values are a whole triangle.
  SymmetricMatrix(int order, const double* values) : order_(order), values_(values) {}

  /// The values are those of the tree's pattern.
  SymmetricMatrix(const CliqueTree& tree, const double* values);

  /// Gets a clique's index, and the lower triangle that its subtree adds to the entries of its separator.
  using TakeUpdate = std::function<void(std::int32_t, kernels::MatrixView)>;

  /// Whether the matrix is definite once `shift` is added to its diagonal. A row of zeros does no harm.
  bool is_definite(std::span<const double> shift, kernels::DenseAlgebra& algebra,
                   const TakeUpdate& take_update = nullptr) const;

  /// A small shift of the diagonal that makes the matrix semidefinite: zeros if it is so to rounding, and
  /// NaNs if it is not finite. Where that serves, the shift is a multiple of `sizes`, and at most twice the
  /// least one.
  /// `estimate` is a lower bound on that multiple, which saves time if it is near.
  std::vector<double> least_shift(std::span<const double> sizes, kernels::DenseAlgebra& algebra,
                                  double estimate = 0) const;

 private:
  std::optional<std::vector<double>> least_multiple(std::span<const double> sizes,
                                                    kernels::DenseAlgebra& algebra, double estimate) const;
  void unpack_whole(kernels::SquareMatrix& matrix) const;

  int order_;
  const double* values_;
  const CliqueTree* tree_ = nullptr;
  std::vector<std::vector<std::int32_t>> entries_of_clique_;
};

}  // namespace halcone::elimination
