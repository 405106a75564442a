// Builds a sparse matrix column by column on several threads, with a result that does not depend on how many.
#pragma once

#include <numeric>
#include <utility>

#include "kernels/sparse/poll.hpp"
#include "solver/core/cancelling_sum.hpp"
#include "solver/core/host_loops.hpp"

namespace halcone {

/// Pairs of a row and a value, in any order.
using ColumnEntries = std::vector<std::pair<std::int32_t, double>>;

/// Sorts by row, adds up the entries of each row, and drops those that cancel.
inline void add_up_by_row(ColumnEntries& column) {
  const auto row_of = &ColumnEntries::value_type::first;
  if (constexpr std::size_t short_column = 32; column.size() > short_column) {
    if (!std::ranges::is_sorted(column, {}, row_of)) std::ranges::stable_sort(column, {}, row_of);
  } else {  // An insertion sort needs no memory.
    for (auto next = column.begin(); next != column.end(); ++next) {
      for (auto k = next; k != column.begin() && k[-1].first > k->first; --k) std::iter_swap(k - 1, k);
    }
  }
  std::size_t kept = 0;
  for (std::size_t k = 0; k < column.size();) {
    auto [row, sum] = column[k++];
    while (k < column.size() && column[k].first == row) sum = cancelling_sum(sum, column[k++].second);
    if (sum != 0) column[kept++] = {row, sum};
  }
  column.resize(kept);
}

struct AssemblyEffort {
  std::int64_t operations = 0;  ///< roughly, for the whole matrix
  int threads = 1;
  kernels::Poll poll = kernels::never_stop;
};

/// `fill(j, entries)` appends the entries of column j, which are then added up by row. Each column is formed
/// twice, to count and then to store it, which is cheaper than memory to hold it.
SparseMatrix assemble_columns(std::int32_t rows, std::int32_t columns, const AssemblyEffort& effort,
                              const auto& fill) {
  const std::int64_t waves = (effort.operations >> 21) / kernels::resolve_threads(effort.threads) + 1;
  const auto for_each_column = [&](const auto& use) {
    for (std::int64_t wave = 0; wave < waves; ++wave) {
      effort.poll();
      const std::int64_t first = columns * wave / waves, count = columns * (wave + 1) / waves - first;
      in_runs_on_demand(count, effort.operations / waves, effort.threads,
                        [&](std::int64_t begin, std::int64_t end) {
                          ColumnEntries column;
                          for (auto j = static_cast<std::int32_t>(first + begin); j < first + end; ++j) {
                            column.clear();
                            fill(j, column);
                            add_up_by_row(column);
                            use(j, column);
                          }
                        });
    }
  };
  SparseMatrix matrix{rows, columns, std::vector<std::int64_t>(columns + std::size_t{1})};
  std::vector<std::int64_t>& starts = matrix.column_starts;
  for_each_column([&](std::int32_t j, const ColumnEntries& column) { starts[j + 1] = std::ssize(column); });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  matrix.row_indices.resize(starts.back());
  matrix.values.resize(starts.back());
  for_each_column([&](std::int32_t j, const ColumnEntries& column) {
    for (std::int64_t k = starts[j]; const auto& [row, value] : column) {
      matrix.row_indices[k] = row;
      matrix.values[k++] = value;
    }
  });
  return matrix;
}

}  // namespace halcone
