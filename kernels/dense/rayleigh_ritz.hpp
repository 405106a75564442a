// The small dense problems of an iterative eigensolver. A basis S enters them only as SᵀS and SᵀMS.
#pragma once

#include <vector>

#include "kernels/dense/algebra.hpp"

namespace halcone::kernels {

/// A matrix of coefficients that owns its entries.
struct Combinations {
  Combinations(int height, int width)
      : rows(height), columns(width), entries(static_cast<std::size_t>(height) * width) {}

  double& operator()(int row, int column) { return view()(row, column); }
  MatrixView view() { return {entries.data(), rows, columns, rows}; }

  int rows;
  int columns;
  std::vector<double> entries;
};

/// Returns a T that makes the columns of S·T orthonormal, given `gram` = SᵀS. A column of S that nearly
/// depends on those before it is left out. A positive `shift` is added to each column's relative square
/// instead, and then S·T is only much better conditioned than S.
Combinations orthonormalising_combinations(MatrixView gram, double shift = 0);

/// The best approximations to M's eigenpairs in the span of S.
struct RitzPairs {
  std::vector<double> values;  ///< From the largest down. There are none if the inputs were not finite.
  Combinations vectors;        ///< Of the columns of S.
};

RitzPairs rayleigh_ritz(MatrixView gram, MatrixView form, DenseAlgebra& algebra);

}  // namespace halcone::kernels
