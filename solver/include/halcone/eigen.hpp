// Problems from Eigen's matrices and vectors, and results as Eigen sees them.
#pragma once

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <span>
#include <vector>

#include <halcone/problem.hpp>

namespace halcone {

template <class Derived>
SparseMatrix to_matrix(const Eigen::SparseMatrixBase<Derived>& matrix) {
  Eigen::SparseMatrix<double, Eigen::ColMajor, std::int64_t> stored = matrix.template cast<double>();
  stored.makeCompressed();
  const auto count = static_cast<std::size_t>(stored.nonZeros());
  return SparseMatrix::from_csc(
      stored.rows(), stored.cols(), std::span<const std::int64_t>(stored.outerIndexPtr(), stored.cols() + 1),
      std::span<const std::int64_t>(stored.innerIndexPtr(), count), {stored.valuePtr(), count});
}

/// Leaves out the zeros.
template <class Derived>
SparseMatrix to_matrix(const Eigen::MatrixBase<Derived>& matrix) {
  return to_matrix(matrix.eval().sparseView());
}

inline std::vector<double> to_vector(const Eigen::Ref<const Eigen::VectorXd>& vector) {
  return {vector.begin(), vector.end()};
}

/// A view, valid for as long as `vector` is.
inline Eigen::Map<const Eigen::VectorXd> as_eigen(std::span<const double> vector) {
  return {vector.data(), static_cast<Eigen::Index>(vector.size())};
}
void as_eigen(const std::vector<double>&& vector) = delete;

}  // namespace halcone
