// Problems from Eigen's matrices and vectors, and results as Eigen sees them.
#pragma once

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <vector>

#include <halcone/problem.hpp>

namespace halcone {

template <class Derived>
SparseMatrix to_matrix(const Eigen::SparseMatrixBase<Derived>& matrix) {
  const Eigen::SparseMatrix<double, Eigen::ColMajor, std::int64_t> stored = matrix;
  std::vector<Triplet> entries;
  entries.reserve(stored.nonZeros());
  for (Eigen::Index j = 0; j < stored.cols(); ++j) {
    for (typename decltype(stored)::InnerIterator entry(stored, j); entry; ++entry) {
      entries.push_back(
          {static_cast<std::int32_t>(entry.row()), static_cast<std::int32_t>(j), entry.value()});
    }
  }
  return SparseMatrix::from_triplets(stored.rows(), stored.cols(), entries);
}

/// Leaves out the zeros.
template <class Derived>
SparseMatrix to_matrix(const Eigen::MatrixBase<Derived>& matrix) {
  return to_matrix(matrix.sparseView());
}

inline std::vector<double> to_vector(const Eigen::Ref<const Eigen::VectorXd>& vector) {
  return {vector.begin(), vector.end()};
}

/// A view, valid for as long as `vector` is.
inline Eigen::Map<const Eigen::VectorXd> as_eigen(const std::vector<double>& vector) {
  return {vector.data(), static_cast<Eigen::Index>(vector.size())};
}

}  // namespace halcone
