// A parallel loop over the rows of a matrix that is stored by columns.
#pragma once

#include <bit>

#include "solver/core/host_loops.hpp"

namespace halcone {

/// Which of up to 64 bands of rows each block of columns has entries in. A model of many periods or places
/// has most of its blocks in just a few bands.
class BandsOfColumns {
 public:
  static constexpr std::int64_t block = 256;

  BandsOfColumns(const SparseMatrix& matrix, int threads)
      : shift_(std::bit_width(static_cast<std::uint32_t>(matrix.rows) / 64)),
        bands_((matrix.columns + block - 1) / block) {
    in_shares(std::ssize(bands_), matrix.nonzeros(), threads, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t b = begin; b < end; ++b) {
        const std::int64_t last =
            matrix.column_starts[std::min<std::int64_t>(matrix.columns, (b + 1) * block)];
        std::uint64_t bands = 0;
        for (std::int64_t k = matrix.column_starts[b * block]; k < last; ++k)
          bands |= band_of(matrix.row_indices[k]);
        bands_[b] = bands;
      }
    });
  }

  /// False only if the block of this column has no entry in the rows from `first_row` to `last_row`.
  bool may_meet(std::int64_t column, std::int64_t first_row, std::int64_t last_row) const {
    return (bands_[column / block] & (2 * band_of(last_row) - band_of(first_row))) != 0;
  }

 private:
  std::uint64_t band_of(std::int64_t row) const { return std::uint64_t{1} << (row >> shift_); }

  int shift_;
  std::vector<std::uint64_t> bands_;
};

/// Calls `visit(row, column, value)` for each entry of some columns that is in the rows from `begin` to
/// `end`.
template <class Visit>
void for_each_entry_within(const SparseMatrix& matrix, std::int64_t first_column, std::int64_t end_column,
                           std::int64_t begin, std::int64_t end, const Visit& visit) {
  const std::int32_t* rows = matrix.row_indices.data();
  for (auto j = static_cast<std::int32_t>(first_column); j < end_column; ++j) {
    std::int64_t k = matrix.column_starts[j];
    const std::int64_t last = matrix.column_starts[j + 1];
    if (begin > 0) {
      constexpr std::int64_t short_column = 32;  // Counting has no branches to mispredict.
      k = last - k <= short_column
              ? k + std::count_if(rows + k, rows + last, [&](std::int32_t row) { return row < begin; })
              : std::lower_bound(rows + k, rows + last, begin) - rows;
    }
    for (; k < last && rows[k] < end; ++k) visit(rows[k], j, matrix.values[k]);
  }
}

/// Calls `visit(row, column, value)` for each entry. One thread visits all of a row's entries, in order.
template <class Visit>
void for_each_entry_by_row(const SparseMatrix& matrix, int threads, const Visit& visit) {
  // Every thread searches the columns for its own rows, which pays only if columns are long or threads many.
  threads = kernels::resolve_threads(threads);
  if (threads < 8)
    threads = static_cast<int>(
        std::clamp<std::int64_t>(matrix.nonzeros() / (16 * std::int64_t{matrix.columns} + 1), 1, threads));
  if (worthwhile_shares(matrix.nonzeros(), threads) == 1)
    return for_each_entry_within(matrix, 0, matrix.columns, 0, matrix.rows, visit);
  const BandsOfColumns bands(matrix, threads);
  in_shares(matrix.rows, matrix.nonzeros(), threads, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t j = 0; j < matrix.columns && begin < end; j += bands.block) {
      if (bands.may_meet(j, begin, end - 1))
        for_each_entry_within(matrix, j, std::min<std::int64_t>(matrix.columns, j + bands.block), begin, end,
                              visit);
    }
  });
}

}  // namespace halcone
