#include "io/model/coordinates.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>
#include <numeric>
#include <optional>

#include "io/model/memory.hpp"

namespace halcone::io {
namespace {

/// Below this many entries threads cost more than they save.
constexpr std::int64_t parallel_entries = 1 << 17;

using Position = std::pair<std::int32_t, std::int32_t>;  ///< column, then row

/// Cuts the columns into `parts` runs. Each has about equally many entries if `starts` is given, and equally
/// many columns if it is empty.
std::vector<std::int64_t> cut_columns(std::int32_t columns, std::span<const std::int64_t> starts, int parts) {
  std::vector<std::int64_t> cuts;
  cuts.reserve(parts + 1);
  for (std::int64_t part = 0; part < parts; ++part) {
    cuts.push_back(starts.empty()
                       ? columns * part / parts
                       : std::ranges::lower_bound(starts, starts.back() * part / parts) - starts.begin());
  }
  cuts.push_back(columns);
  return cuts;
}

/// Calls `work(begin, end)` for each run between `cuts`.
template <class Work>
void for_each_run(const std::vector<std::int64_t>& cuts, int threads, const Work& work) {
  for_ranges(std::ssize(cuts) - 1, 1, threads,
             [&](std::int64_t first, std::int64_t last) { work(cuts[first], cuts[last]); });
}

/// Calls `use(row, column, value)` on every entry. Each run of columns belongs to one thread, which meets its
/// entries in the file's order and skips the batches that cannot hold any.
template <class Use>
void for_each_by_column(const Coordinates& coordinates, const std::vector<std::int64_t>& cuts, int threads,
                        const Use& use) {
  for_each_run(cuts, threads, [&](std::int64_t begin, std::int64_t end) {
    for (const CoordinateBatch& batch : coordinates) {
      const std::int64_t first = begin - batch.column_offset;
      const std::int64_t last = end - 1 - batch.column_offset;
      if (batch.last_column < first || batch.first_column > last) continue;
      for (const Triplet& entry : batch.entries.items) {
        if (static_cast<std::uint64_t>(entry.column - first) >= static_cast<std::uint64_t>(end - begin))
          continue;
        use(entry.row + batch.row_offset, entry.column + batch.column_offset, entry.value);
      }
    }
  });
}

/// Finds the lines that give `position`. Vectors have their entries in column 0.
std::vector<std::int64_t> first_two_lines(const Coordinates& coordinates, Position position) {
  std::vector<std::int64_t> lines;
  for (const CoordinateBatch& batch : coordinates) {
    for (std::size_t k = 0; k < batch.entries.items.size() && lines.size() < 2; ++k) {
      const Triplet& entry = batch.entries.items[k];
      if (Position(entry.column + batch.column_offset, entry.row + batch.row_offset) == position) {
        lines.push_back(batch.line_before + batch.entries.lines[k]);
      }
    }
  }
  return lines;
}

[[noreturn]] void fail_repeated(const Coordinates& coordinates, Position position) {
  const std::vector<std::int64_t> lines = first_two_lines(coordinates, position);
  fail_at(lines.at(1), "this coefficient is given twice: line {} has the same position", lines.at(0));
}

void remove_zeros(SparseMatrix& matrix) {
  std::int64_t kept = 0;
  for (std::int32_t j = 0; j < matrix.columns; ++j) {
    for (std::int64_t k = std::exchange(matrix.column_starts[j], kept); k < matrix.column_starts[j + 1];
         ++k) {
      matrix.row_indices[kept] = matrix.row_indices[k];
      matrix.values[kept] = matrix.values[k];
      kept += matrix.values[k] != 0;
    }
  }
  matrix.column_starts.back() = kept;
  matrix.row_indices.resize(kept);
  matrix.values.resize(kept);
}

/// Leaves each position's sum in its last entry, and zeros in the others.
void add_up_repeats(const Coordinates& coordinates, SparseMatrix& matrix) {
  for (std::int32_t j = 0; j < matrix.columns; ++j) {
    for (std::int64_t k = matrix.column_starts[j] + 1; k < matrix.column_starts[j + 1]; ++k) {
      if (matrix.row_indices[k] != matrix.row_indices[k - 1]) continue;
      matrix.values[k] += std::exchange(matrix.values[k - 1], 0);
      if (std::isfinite(matrix.values[k])) continue;
      fail_at(first_two_lines(coordinates, {j, matrix.row_indices[k]}).at(1),
              "a variable is repeated, and the sum of its coefficients is not finite");
    }
  }
}

/// Every entry in its column. Sorting by row, and the search for zeros, stop early if a position is repeated.
struct Gathered {
  SparseMatrix matrix;
  std::optional<Position> first_repeated;
  bool has_zeros = false;
};

Gathered gather(const Coordinates& coordinates, std::int32_t rows, std::int32_t columns, int threads) {
  std::int64_t count = 0;
  for (const CoordinateBatch& batch : coordinates) count += batch.entries.items.size();
  if (count < parallel_entries) threads = 1;

  // Column j is counted at j + 2. After the prefix sum, entry j + 1 is the column's start and serves as its
  // cursor; filling the column advances it to the next column's start.
  SparseMatrix matrix{rows, columns};
  std::vector<std::int64_t>& starts = matrix.column_starts;
  assign_large(starts, std::size_t(columns) + 2, 0, threads);
  for_each_by_column(coordinates, cut_columns(columns, {}, threads), threads,
                     [&](auto, std::size_t j, double) { ++starts[j + 2]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  assign_large(matrix.row_indices, count, 0, threads);
  assign_large(matrix.values, count, 0, threads);
  const std::vector<std::int64_t> cuts = cut_columns(columns, std::span(starts).subspan(1), threads);
  for_each_by_column(coordinates, cuts, threads, [&](std::int32_t i, std::int32_t j, double value) {
    const std::int64_t k = starts[j + 1]++;
    matrix.row_indices[k] = i;
    matrix.values[k] = value;
  });
  starts.pop_back();

  std::optional<Position> repeated;
  std::mutex mutex;
  std::atomic<bool> has_zeros = false;
  for_each_run(cut_columns(columns, starts, 8 * threads), threads, [&](std::int32_t begin, std::int32_t end) {
    std::vector<std::pair<std::int32_t, double>> scratch;
    for (std::int32_t j = begin; j < end; ++j) {
      sort_column(matrix, j, scratch);
      const auto last = matrix.row_indices.begin() + starts[j + 1];
      if (const auto twice = std::adjacent_find(matrix.row_indices.begin() + starts[j], last);
          twice != last) {
        const std::lock_guard lock(mutex);
        if (!repeated || j < repeated->first) repeated = {j, *twice};
        return;
      }
    }
    if (std::count(matrix.values.begin() + starts[begin], matrix.values.begin() + starts[end], 0.0))
      has_zeros = true;
  });
  return {std::move(matrix), repeated, has_zeros};
}

}  // namespace

void CoordinatePiece::seal() {
  batch_ = {{items, lines}};
  if (items.empty()) return;
  const auto [least, greatest] = std::ranges::minmax(items, {}, &Triplet::column);
  batch_.first_column = least.column;
  batch_.last_column = greatest.column;
}

void CoordinatePiece::move_to(Coordinates& coordinates, std::int64_t line_before) {
  batch_.line_before = line_before;
  coordinates.push_back(std::move(batch_));
}

void sort_column(SparseMatrix& matrix, std::int32_t column,
                 std::vector<std::pair<std::int32_t, double>>& scratch) {
  const std::int64_t begin = matrix.column_starts[column];
  const std::int64_t end = matrix.column_starts[column + 1];
  if (std::is_sorted(matrix.row_indices.begin() + begin, matrix.row_indices.begin() + end)) return;
  scratch.clear();
  scratch.reserve(end - begin);
  for (std::int64_t k = begin; k < end; ++k) scratch.emplace_back(matrix.row_indices[k], matrix.values[k]);
  std::sort(scratch.begin(), scratch.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  for (std::int64_t k = begin; k < end; ++k)
    std::tie(matrix.row_indices[k], matrix.values[k]) = scratch[k - begin];
}

SparseMatrix assemble_matrix(const Coordinates& coordinates, std::int32_t rows, std::int32_t columns,
                             int threads) {
  auto [matrix, repeated, has_zeros] = gather(coordinates, rows, columns, threads);
  if (repeated) fail_repeated(coordinates, *repeated);
  if (has_zeros) remove_zeros(matrix);
  return std::move(matrix);
}

SparseMatrix assemble_sums(const Coordinates& coordinates, std::int32_t rows, std::int32_t columns,
                           int threads, std::optional<Repeat>& first_repeat) {
  auto [matrix, repeated, has_zeros] = gather(coordinates, rows, columns, threads);
  if (repeated) {
    first_repeat = {repeated->second, repeated->first, first_two_lines(coordinates, *repeated).at(1)};
    add_up_repeats(coordinates, matrix);
  }
  if (repeated || has_zeros) remove_zeros(matrix);
  return std::move(matrix);
}

void for_each_distinct(const Coordinates& coordinates, std::int32_t size,
                       const std::function<void(std::int32_t, double)>& use) {
  std::vector<bool> given(size);
  for (const CoordinateBatch& batch : coordinates) {
    for (const Triplet& entry : batch.entries.items) {
      const std::int32_t row = entry.row + batch.row_offset;
      if (given[row]) fail_repeated(coordinates, {0, row});
      given[row] = true;
      use(row, entry.value);
    }
  }
}

void extend(SparseMatrix& matrix, std::int32_t rows, std::int32_t columns, std::span<const Triplet> entries) {
  const SparseMatrix added = SparseMatrix::from_triplets(rows, columns, entries);
  SparseMatrix whole{rows, columns};
  whole.column_starts.reserve(std::size_t(columns) + 1);
  whole.row_indices.reserve(matrix.nonzeros() + added.nonzeros());
  whole.values.reserve(matrix.nonzeros() + added.nonzeros());
  for (std::int32_t j = 0; j < columns; ++j) {
    for (const SparseMatrix* part : {&std::as_const(matrix), &added}) {
      if (j >= part->columns) continue;
      for (std::int64_t k = part->column_starts[j]; k < part->column_starts[j + 1]; ++k) {
        whole.row_indices.push_back(part->row_indices[k]);
        whole.values.push_back(part->values[k]);
      }
    }
    whole.column_starts.push_back(whole.nonzeros());
  }
  matrix = std::move(whole);
}

}  // namespace halcone::io
