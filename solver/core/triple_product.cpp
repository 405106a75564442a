#include "solver/core/triple_product.hpp"

#include <numeric>
#include <utility>

#include "solver/core/host_loops.hpp"

namespace halcone {
namespace {

using ColumnEntries = std::vector<std::pair<std::int32_t, double>>;

/// Sorts by row, adds up the entries of each row, and drops those that cancel.
void add_up_by_row(ColumnEntries& column) {
  const auto row_of = &ColumnEntries::value_type::first;
  if (!std::ranges::is_sorted(column, {}, row_of)) std::ranges::stable_sort(column, {}, row_of);
  std::size_t kept = 0;
  for (std::size_t k = 0; k < column.size();) {
    auto [row, sum] = column[k++];
    while (k < column.size() && column[k].first == row) sum += column[k++].second;
    if (sum != 0) column[kept++] = {row, sum};
  }
  column.resize(kept);
}

}  // namespace

/// Each column is formed twice, to count and then to store it, which is cheaper than memory to hold it.
SparseMatrix triple_product(const SparseMatrix& left, const SparseMatrix& middle, const SparseMatrix& right,
                            int threads) {
  const auto for_each_column = [&](const auto& use) {
    in_shares(right.columns, 4 * middle.nonzeros(), threads, [&](std::int64_t begin, std::int64_t end) {
      ColumnEntries column;
      for (std::int64_t j = begin; j < end; ++j) {
        column.clear();
        for (std::int64_t r = right.column_starts[j]; r < right.column_starts[j + 1]; ++r) {
          const std::int32_t k = right.row_indices[r];
          for (std::int64_t m = middle.column_starts[k]; m < middle.column_starts[k + 1]; ++m) {
            const std::int32_t i = middle.row_indices[m];
            for (std::int64_t l = left.column_starts[i]; l < left.column_starts[i + 1]; ++l)
              column.emplace_back(left.row_indices[l], left.values[l] * middle.values[m] * right.values[r]);
          }
        }
        add_up_by_row(column);
        use(j, column);
      }
    });
  };
  SparseMatrix product{left.rows, right.columns, std::vector<std::int64_t>(right.columns + std::size_t{1})};
  std::vector<std::int64_t>& starts = product.column_starts;
  for_each_column([&](std::int64_t j, const ColumnEntries& column) { starts[j + 1] = std::ssize(column); });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  product.row_indices.resize(starts.back());
  product.values.resize(starts.back());
  for_each_column([&](std::int64_t j, const ColumnEntries& column) {
    for (std::int64_t k = starts[j]; const auto& [row, value] : column) {
      product.row_indices[k] = row;
      product.values[k++] = value;
    }
  });
  return product;
}

}  // namespace halcone
