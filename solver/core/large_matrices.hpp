// Tests of large semidefinite cones by Cholesky's factorization. It takes a tenth of the operations of an
// eigendecomposition, and far fewer on a sparse matrix.
#pragma once

#include <vector>

#include "solver/core/sparse_matrices.hpp"

namespace halcone {

/// Whether the cone is a whole matrix whose projection takes a noticeable time.
inline bool is_large_matrix(const Cone& cone) {
  constexpr int greatest_small_order = 512;
  return cone.kind == ConeKind::semidefinite &&
         cone.size > kernels::SemidefiniteCone::size(greatest_small_order);
}

inline bool has_large_matrices(const Problem& problem) {
  return std::ranges::any_of(problem.rows.cones, is_large_matrix) ||
         std::ranges::any_of(problem.variables.cones, is_large_matrix);
}

/// Whether a whole packed matrix is semidefinite, up to a rounding error of 10⁻¹¹ of its diagonal.
bool is_semidefinite(const Cone& cone, const double* packed, int threads);

/// Brings a packed matrix into its cone by adding to its diagonal, if possible in proportion to its `terms`.
/// A sparse matrix is taken to be 0 off its pattern.
void shift_into_cone(const Domain& domain, const Cone& cone, double* packed, const double* terms,
                     int threads);

}  // namespace halcone
