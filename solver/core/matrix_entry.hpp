#pragma once

#include <algorithm>
#include <cstdint>

#include <halcone/problem.hpp>

namespace halcone {

/// The entry of a matrix whose columns are sorted, or 0 if it is not stored.
inline double matrix_entry(const SparseMatrix& matrix, std::int32_t row, std::int32_t column) {
  const auto end = matrix.row_indices.begin() + matrix.column_starts[column + 1];
  const auto found = std::lower_bound(matrix.row_indices.begin() + matrix.column_starts[column], end, row);
  return found != end && *found == row ? matrix.values[found - matrix.row_indices.begin()] : 0.0;
}

}  // namespace halcone
