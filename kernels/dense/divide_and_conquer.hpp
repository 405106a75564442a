// The eigenvectors of a large tridiagonal matrix, by Cuppen's method. Most of its work is matrix products.
#pragma once

#include <vector>

#include "kernels/cpu/tridiagonal.hpp"
#include "kernels/dense/algebra.hpp"

namespace halcone::kernels {

/// Returns the eigenvalues above `level`, in no order, and puts their orthonormal eigenvectors in the first
/// columns of `vectors`. That must be square, with contiguous columns, and all of it is overwritten.
std::vector<double> divide_and_conquer(const Tridiagonal& matrix, double level, MatrixView vectors,
                                       DenseAlgebra& algebra);

}  // namespace halcone::kernels
