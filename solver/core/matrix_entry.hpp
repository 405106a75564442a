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

inline std::int64_t column_length(const SparseMatrix& matrix, std::int32_t column) {
  return matrix.column_starts[column + 1] - matrix.column_starts[column];
}

/// Calls `visit(row, value)` for each stored entry.
void for_each_in_column(const SparseMatrix& matrix, std::int32_t column, const auto& visit) {
  for (std::int64_t k = matrix.column_starts[column]; k < matrix.column_starts[column + 1]; ++k)
    visit(matrix.row_indices[k], matrix.values[k]);
}

}  // namespace halcone
