// Sparse semidefinite cones, whose patterns and factors stand for matrices that are too large to store.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <halcone/problem.hpp>
#include <halcone/solution.hpp>

#include "kernels/cones/semidefinite.hpp"

namespace halcone {

inline bool is_sparse_matrix(const Cone& cone) { return cone.kind == ConeKind::sparse_semidefinite; }

inline std::size_t count_sparse_matrices(const Domain& domain) {
  return std::ranges::count_if(domain.cones, is_sparse_matrix);
}

inline bool has_sparse_matrices(const Problem& problem) {
  return count_sparse_matrices(problem.variables) + count_sparse_matrices(problem.rows) > 0;
}

/// The order of a semidefinite cone of either kind, and 0 for any other.
inline int matrix_order(const Domain& domain, const Cone& cone) {
  if (is_sparse_matrix(cone)) return domain.patterns[cone.weights].order;
  return cone.kind == ConeKind::semidefinite ? kernels::SemidefiniteCone::order(cone.size) : 0;
}

/// The diagonal, and the entries of a packed triangle whose index `is_used`.
template <class IsUsed>
MatrixPattern pattern_of_triangle(int order, const IsUsed& is_used) {
  MatrixPattern pattern{order};
  for (std::int32_t column = 0, index = 0; column < order; ++column) {
    for (std::int32_t row = column; row < order; ++row, ++index) {
      if (row != column && !is_used(index)) continue;
      pattern.rows.push_back(row);
      pattern.columns.push_back(column);
    }
  }
  return pattern;
}

/// Where the diagonal entries of a semidefinite cone of either kind are, counting from its start.
std::vector<std::int32_t> diagonal_entries(const Domain& domain, const Cone& cone);

/// The packed entries of RRᵀ on a pattern.
std::vector<double> product_on_pattern(const MatrixFactor& factor, const MatrixPattern& pattern);

/// The first sparse cone in which `values`, less the apex if `has_apex`, are not the product of its factor;
/// −1 if there is none, and otherwise its start. `factors` are the domain's, and may be too few.
std::int32_t first_without_factor(const Domain& domain, const std::vector<double>& values, bool has_apex,
                                  std::span<const MatrixFactor> factors);

/// Throws InvalidInput unless the domain's sparse cones and their patterns are well formed.
void validate_patterns(const Domain& domain);

}  // namespace halcone
