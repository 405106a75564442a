#include <halcone/problem.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include <halcone/error.hpp>

namespace halcone {
namespace {

/// Sorts each column by row and adds up entries that share a position.
void canonicalise(SparseMatrix& matrix) {
  std::vector<std::pair<std::int32_t, double>> column;
  std::int64_t kept = 0;
  for (std::int32_t j = 0; j < matrix.columns; ++j) {
    column.clear();
    for (std::int64_t k = matrix.column_starts[j]; k < matrix.column_starts[j + 1]; ++k) {
      column.emplace_back(matrix.row_indices[k], matrix.values[k]);
    }
    const auto by_row = [](const auto& a, const auto& b) { return a.first < b.first; };
    if (!std::is_sorted(column.begin(), column.end(), by_row)) {
      std::stable_sort(column.begin(), column.end(), by_row);
    }
    matrix.column_starts[j] = kept;
    for (const auto& [row, value] : column) {
      if (kept > matrix.column_starts[j] && matrix.row_indices[kept - 1] == row) {
        matrix.values[kept - 1] += value;
      } else {
        matrix.row_indices[kept] = row;
        matrix.values[kept++] = value;
      }
    }
  }
  matrix.column_starts.back() = kept;
  matrix.row_indices.resize(kept);
  matrix.values.resize(kept);
}

}  // namespace

SparseMatrix SparseMatrix::from_triplets(std::int32_t rows, std::int32_t columns,
                                         std::span<const Triplet> entries) {
  if (rows < 0 || columns < 0) throw InvalidInput(fmt::format("a matrix cannot be {} by {}", rows, columns));
  SparseMatrix matrix{rows, columns, std::vector<std::int64_t>(std::size_t(columns) + 1),
                      std::vector<std::int32_t>(entries.size()), std::vector<double>(entries.size())};
  for (const Triplet& entry : entries) {
    if (entry.row < 0 || entry.row >= rows || entry.column < 0 || entry.column >= columns) {
      throw InvalidInput(
          fmt::format("entry ({}, {}) is outside a {} by {} matrix", entry.row, entry.column, rows, columns));
    }
    ++matrix.column_starts[entry.column + 1];
  }
  std::partial_sum(matrix.column_starts.begin(), matrix.column_starts.end(), matrix.column_starts.begin());
  std::vector<std::int64_t> next(matrix.column_starts);
  for (const Triplet& entry : entries) {
    const std::int64_t k = next[entry.column]++;
    matrix.row_indices[k] = entry.row;
    matrix.values[k] = entry.value;
  }
  canonicalise(matrix);
  return matrix;
}

std::int32_t Domain::add_bounded(double lower_bound, double upper_bound, std::int32_t count) {
  const std::int32_t first = size();
  if (count < 0 || count > std::numeric_limits<std::int32_t>::max() - first) {
    throw InvalidInput(fmt::format("cannot add {} entries to the {} of a domain", count, first));
  }
  lower.insert(lower.end(), count, lower_bound);
  upper.insert(upper.end(), count, upper_bound);
  return first;
}

std::int32_t Domain::add_cone(ConeKind kind, std::int32_t count, const std::vector<double>& weights) {
  Cone cone{kind, add_bounded(0, infinity, count), count};
  if (!weights.empty()) {
    if (power_weights.empty() || power_weights.back() != weights) power_weights.push_back(weights);
    cone.weights = static_cast<std::int32_t>(power_weights.size()) - 1;
  }
  cones.push_back(cone);
  return cone.start;
}

std::string Problem::row_name(std::int32_t row) const {
  return row_names.empty() ? fmt::format("r{}", row) : std::string(row_names[row]);
}

std::string Problem::column_name(std::int32_t column) const {
  return column_names.empty() ? fmt::format("x{}", column) : std::string(column_names[column]);
}

}  // namespace halcone
