#include <halcone/problem.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "solver/core/refuse.hpp"
#include "solver/core/validate.hpp"

namespace halcone {
namespace {

bool is_canonical(const SparseMatrix& matrix) {
  const auto rows = matrix.row_indices.begin();
  const auto is_out_of_order = [&](std::int64_t begin, std::int64_t end) {
    return std::adjacent_find(rows + begin, rows + end, std::greater_equal{}) != rows + end;
  };
  return std::ranges::adjacent_find(matrix.column_starts, is_out_of_order) == matrix.column_starts.end();
}

/// Sorts each column by row and adds up entries that share a position.
void canonicalise(SparseMatrix& matrix) {
  if (is_canonical(matrix)) return;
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

/// `for_each_entry(visit)` calls visit(row, column, value) for all `count` entries, the same each time.
template <class Entries>
SparseMatrix from_entries(std::int64_t rows, std::int64_t columns, std::size_t count,
                          const Entries& for_each_entry) {
  SparseMatrix matrix{static_cast<std::int32_t>(rows), static_cast<std::int32_t>(columns),
                      std::vector<std::int64_t>(columns + 1), std::vector<std::int32_t>(count),
                      std::vector<double>(count)};
  std::int64_t position = 0;
  for_each_entry([&](std::int64_t row, std::int64_t column, double /*value*/) {
    if (row < 0 || row >= rows || column < 0 || column >= columns) {
      refuse("entry ({}, {}) is outside a {} by {} matrix; it is at position {}", row, column, rows, columns,
             position);
    }
    ++matrix.column_starts[column + 1];
    ++position;
  });
  std::partial_sum(matrix.column_starts.begin(), matrix.column_starts.end(), matrix.column_starts.begin());
  std::vector<std::int64_t> next(matrix.column_starts);
  for_each_entry([&](std::int64_t row, std::int64_t column, double value) {
    const std::int64_t k = next[column]++;
    matrix.row_indices[k] = static_cast<std::int32_t>(row);
    matrix.values[k] = value;
  });
  canonicalise(matrix);
  return matrix;
}

/// The offsets of `count` rows or columns, which must share out `entries` entries.
std::vector<std::int64_t> checked_starts(const char* line, std::int64_t count, IndexSpan given,
                                         std::int64_t entries) {
  auto starts =
      std::visit([](auto span) { return std::vector<std::int64_t>(span.begin(), span.end()); }, given);
  if (std::ssize(starts) != count + 1)
    refuse("there are {} {} starts, but {} {}s need {}", starts.size(), line, count, line, count + 1);
  if (starts.front() != 0)
    refuse("{} 0 starts at {}, but offsets and indices count from 0", line, starts.front());
  if (const auto fall = std::ranges::is_sorted_until(starts); fall != starts.end())
    refuse("{} {} starts at {} and ends at {}", line, fall - starts.begin() - 1, fall[-1], *fall);
  if (starts.back() != entries)
    refuse("the last {} ends at {}, but there are {} values", line, starts.back(), entries);
  return starts;
}

SparseMatrix from_compressed(bool by_rows, std::int64_t rows, std::int64_t columns, IndexSpan given_starts,
                             IndexSpan given_indices, std::span<const double> values) {
  require_shape(rows, columns);
  const std::int64_t lines = by_rows ? rows : columns;
  const std::vector<std::int64_t> starts =
      checked_starts(by_rows ? "row" : "column", lines, given_starts, std::ssize(values));
  const auto build = [&](auto indices) {
    require_size("the list of indices", indices.size(), values.size());
    return from_entries(rows, columns, values.size(), [&](const auto& visit) {
      for (std::int64_t line = 0; line < lines; ++line) {
        for (std::int64_t k = starts[line]; k < starts[line + 1]; ++k) {
          visit(by_rows ? line : indices[k], by_rows ? indices[k] : line, values[k]);
        }
      }
    });
  };
  return std::visit(build, given_indices);
}

}  // namespace

SparseMatrix SparseMatrix::from_triplets(std::int64_t rows, std::int64_t columns,
                                         std::span<const Triplet> entries) {
  require_shape(rows, columns);
  return from_entries(rows, columns, entries.size(), [&](const auto& visit) {
    for (const Triplet& entry : entries) visit(entry.row, entry.column, entry.value);
  });
}

SparseMatrix SparseMatrix::from_csc(std::int64_t rows, std::int64_t columns, IndexSpan column_starts,
                                    IndexSpan row_indices, std::span<const double> values) {
  return from_compressed(false, rows, columns, column_starts, row_indices, values);
}

SparseMatrix SparseMatrix::from_csr(std::int64_t rows, std::int64_t columns, IndexSpan row_starts,
                                    IndexSpan column_indices, std::span<const double> values) {
  return from_compressed(true, rows, columns, row_starts, column_indices, values);
}

std::int32_t Domain::add_bounded(double lower_bound, double upper_bound, std::int32_t count) {
  const std::int32_t first = size();
  if (count < 0 || count > std::numeric_limits<std::int32_t>::max() - first) {
    refuse("cannot add {} entries to the {} of a domain", count, first);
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
