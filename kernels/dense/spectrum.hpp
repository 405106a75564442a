// Eigenvalues and eigenvectors of a symmetric matrix that is packed as in a semidefinite cone. A large
// matrix is given `threads`, whose number changes no result, and calls poll_long_work.
#pragma once

#include <span>

#include "kernels/dense/matrix.hpp"

namespace halcone::kernels {

/// A lower bound on the least eigenvalue, within a millionth of it or of `scale`, whichever is larger.
double least_eigenvalue(const double* packed, int order, double scale, int threads = 1);

/// Puts orthonormal eigenvectors in the columns of `vectors`, which must be contiguous. Returns false, with
/// nothing of use, unless the matrix is positive definite by more than rounding error.
bool decompose_definite(const double* packed, std::span<double> values, MatrixView vectors, int threads = 1);

}  // namespace halcone::kernels
