// Loops for host code that use several threads on a large problem, with results that do not depend on how
// many.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <vector>

#include <halcone/problem.hpp>

#include "kernels/cpu/threads.hpp"

namespace halcone {

/// How many threads would each get enough of the `operations` to repay starting it. `threads` is as in
/// Options.
inline int worthwhile_shares(std::int64_t operations, int threads) {
  const std::int64_t most = operations >> 18;
  return most <= 1 ? 1 : static_cast<int>(std::min<std::int64_t>(kernels::resolve_threads(threads), most));
}

/// Calls `work(begin, end)` for equal shares of the indices below `size`, as many as are worthwhile.
template <class Work>
void in_shares(std::int64_t size, std::int64_t operations, int threads, const Work& work) {
  const int shares = worthwhile_shares(operations, threads);
  if (shares == 1) return work(0, size);
  kernels::for_each_share(shares,
                          [&](int share) { work(size * share / shares, size * (share + 1) / shares); });
}

/// The same for work that is spread unevenly over the indices. Each thread takes short runs as it becomes
/// free.
template <class Work>
void in_runs_on_demand(std::int64_t size, std::int64_t operations, int threads, const Work& work) {
  const int shares = worthwhile_shares(operations, threads);
  if (shares == 1) return work(0, size);
  constexpr std::int64_t runs_per_share = 16;
  const std::int64_t runs = runs_per_share * shares;
  kernels::for_each_on_demand(runs, shares, [&](std::int64_t run, int /*share*/) {
    work(size * run / runs, size * (run + 1) / runs);
  });
}

template <class Work>
void for_each_index(std::int64_t size, int threads, const Work& work) {
  in_shares(size, 4 * size, threads, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) work(i);
  });
}

/// The least index below `size` that passes `test`, or −1.
template <class Test>
std::int64_t find_first_index(std::int64_t size, int threads, const Test& test) {
  std::atomic<std::int64_t> first = size;
  in_shares(size, 2 * size, threads, [&](std::int64_t begin, std::int64_t end) {
    while (begin < end && !test(begin)) ++begin;
    if (begin == end) return;
    for (std::int64_t known = first; begin < known && !first.compare_exchange_weak(known, begin);) {
    }
  });
  return first < size ? first.load() : -1;
}

/// Calls `add(i, totals)` for each index. `Totals` has a member `merge`.
template <class Totals, class Add>
Totals reduce_indices(std::int64_t size, int threads, const Add& add) {
  constexpr std::int64_t chunk = 1 << 14;
  const auto reduce_chunk = [&](std::int64_t c) {
    Totals totals{};
    for (std::int64_t i = c * chunk; i < std::min(size, (c + 1) * chunk); ++i) add(i, totals);
    return totals;
  };
  if (size <= chunk) return reduce_chunk(0);
  std::vector<Totals> parts((size + chunk - 1) / chunk);
  in_shares(std::ssize(parts), 4 * size, threads, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t c = begin; c < end; ++c) parts[c] = reduce_chunk(c);
  });
  Totals totals{};
  for (const Totals& part : parts) totals.merge(part);
  return totals;
}

/// The same with `add_row(i, totals)` for each of a problem's rows, and then `add_column(j, totals)`.
template <class Totals, class AddRow, class AddColumn>
Totals reduce_rows_and_columns(const Problem& problem, int threads, const AddRow& add_row,
                               const AddColumn& add_column) {
  const std::int64_t rows = problem.rows.size();
  return reduce_indices<Totals>(rows + problem.variables.size(), threads,
                                [&](std::int64_t k, Totals& totals) {
                                  if (k < rows) return add_row(static_cast<std::int32_t>(k), totals);
                                  add_column(static_cast<std::int32_t>(k - rows), totals);
                                });
}

/// Calls `work(begin, end)` for runs of columns with about equally many entries.
template <class Work>
void in_column_shares(const SparseMatrix& matrix, int threads, const Work& work) {
  const std::vector<std::int64_t>& starts = matrix.column_starts;
  const auto column_at = [&](std::int64_t place) {
    const auto is_before = [&](const std::int64_t& start) {
      return start + (&start - starts.data()) < place;
    };
    return std::partition_point(starts.begin(), starts.end(), is_before) - starts.begin();
  };
  in_shares(matrix.nonzeros() + matrix.columns, matrix.nonzeros(), threads,
            [&](std::int64_t begin, std::int64_t end) { work(column_at(begin), column_at(end)); });
}

/// For each column, folds `add(total, row, value)` over its entries from `first`, and calls `keep(column,
/// total)`.
template <class Total, class Add, class Keep>
void fold_columns(const SparseMatrix& matrix, int threads, Total first, const Add& add, const Keep& keep) {
  in_column_shares(matrix, threads, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t j = begin; j < end; ++j) {
      Total total = first;
      for (std::int64_t k = matrix.column_starts[j]; k < matrix.column_starts[j + 1]; ++k)
        total = add(total, matrix.row_indices[k], matrix.values[k]);
      keep(j, total);
    }
  });
}

}  // namespace halcone
