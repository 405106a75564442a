// Rows, or columns, that are multiples of each other.
#include <bit>
#include <tuple>

#include "solver/transform/presolve/fingerprint.hpp"
#include "solver/transform/presolve/rules.hpp"

namespace halcone::presolving {
namespace {

struct Candidate : Fingerprint {
  std::int32_t line = 0;
};

/// The lines whose hash is not 0 and is also another's, and a few more. Sorting only these saves most of the
/// time.
std::vector<std::int32_t> repeated_hashes(const std::vector<std::uint32_t>& hashes) {
  const int shift = std::max(1, 28 - static_cast<int>(std::bit_width(hashes.size())));
  std::vector<bool> seen(std::size_t{1} << (32 - shift)), repeated(seen.size());
  for (const std::uint32_t hash : hashes) {
    if (hash != 0) (seen[hash >> shift] ? repeated : seen)[hash >> shift] = true;
  }
  std::vector<std::int32_t> lines;
  for (std::int32_t i = 0; i < std::ssize(hashes); ++i) {
    if (hashes[i] != 0 && repeated[hashes[i] >> shift]) lines.push_back(i);
  }
  return lines;
}

/// Calls merge(lines) for each class of parallel lines, given as (line, ratio to the first). The first has
/// the largest entries: folding the others into it cannot magnify a residual. `for_line` visits a line.
void for_parallel_lines(const Workspace& work, const Lines& lines, std::int32_t length, auto eligible,
                        auto for_line, auto merge) {
  const auto candidate_of = [&](std::int32_t i) {
    Candidate candidate{{}, i};
    for_line(i, [&](std::int32_t k, double value) { candidate.add(k, value); });
    return candidate;
  };
  std::vector<std::uint32_t> hashes(lines.size());
  work.for_each_line(lines, [&](std::int32_t i) {
    if (lines.count[i] > 0 && eligible(i)) hashes[i] = candidate_of(i).hash | 1;
  });
  const std::vector<std::int32_t> alike = repeated_hashes(hashes);
  std::vector<Candidate> candidates(alike.size());
  work.watch.for_each(std::ssize(alike), 8 * std::ssize(alike),
                      [&](std::int64_t k) { candidates[k] = candidate_of(alike[k]); });
  std::ranges::sort(candidates, {}, [&](const Candidate& c) {
    work.watch.spend(0);
    return std::tuple(c.hash, c.count, -std::abs(c.first), c.line);
  });

  std::vector<double> pattern(length);
  std::vector<Entry> parallel;
  for (std::size_t begin = 0, end = 0; begin < candidates.size(); begin = end) {
    const Candidate& leader = candidates[begin];
    while (end < candidates.size() && candidates[end].hash == leader.hash &&
           candidates[end].count == leader.count) {
      ++end;
    }
    if (end == begin + 1) continue;
    for_line(leader.line, [&](std::int32_t k, double value) { pattern[k] = value; });
    parallel.assign(1, {leader.line, 1});
    for (const Candidate& other : std::span(candidates).subspan(begin + 1, end - begin - 1)) {
      const double ratio = other.first / leader.first;
      bool same = std::isnormal(ratio);
      for_line(other.line, [&](std::int32_t k, double value) {
        same &= cancelling_sum(value, -ratio * pattern[k]) == 0;
      });
      if (same) parallel.push_back({other.line, ratio});
    }
    for_line(leader.line, [&](std::int32_t k, double) { pattern[k] = 0; });
    merge(parallel);
  }
}

void merge_rows(Workspace& work, std::int32_t kept, std::int32_t removed, double ratio) {
  Range& bounds = work.rows.bounds[kept];
  const Range implied = work.rows.bounds[removed] / ratio;
  for (const double direction : {-1.0, 1.0}) {
    const double shortfall = direction * (bounds.end(-direction) - implied.end(direction));
    const double magnitude =
        std::abs(bounds.end(-direction)) + work.taken[kept] + work.taken[removed] / std::abs(ratio);
    if (is_violation(shortfall, magnitude))
      work.infeasible({{kept, direction}, {removed, -direction / ratio}});
  }
  work.remove_row(removed);
  work.history.steps.emplace_back(MergedRows{kept, removed, ratio, tighten(bounds, implied)});
}

/// Parallel columns are interchangeable in the rows, so they differ only in their bounds and their price: the
/// cost of the amount that equals one unit of the first column.
class ParallelColumns {
 public:
  ParallelColumns(Workspace& work, std::vector<Entry>& columns) : work_(work), columns_(columns) {}

  void reduce() {
    std::ranges::stable_sort(columns_, {}, [&](Entry column) { return price(column); });
    std::size_t distinct = 0;
    for (const Entry column : columns_) {
      if (distinct > 0 && cancelling_sum(price(column), -price(columns_[distinct - 1])) == 0) {
        merge(columns_[distinct - 1], column);
      } else {
        columns_[distinct++] = column;
      }
    }
    columns_.resize(distinct);
    fix_dominated(1);
    std::ranges::reverse(columns_);
    fix_dominated(-1);
  }

 private:
  double price(Entry column) const { return work_.cost[column.index] / column.value; }

  void merge(Entry& kept, Entry removed) {
    if (std::abs(removed.value) > std::abs(kept.value)) std::swap(kept, removed);
    const double ratio = removed.value / kept.value;
    Range& bounds = work_.columns.bounds[kept.index];
    const Range removed_bounds = work_.columns.bounds[removed.index];
    work_.history.steps.emplace_back(MergedColumns{kept.index, removed.index, ratio, bounds, removed_bounds});
    bounds = bounds + removed_bounds * ratio;
    work_.erase_column(removed.index);
  }

  /// If a column can move without limit in `direction`, the columns with worse prices are fixed at their
  /// opposite bounds.
  void fix_dominated(double direction) {
    const Entry* unlimited = nullptr;
    for (const Entry& column : columns_) {
      if (!work_.columns.alive(column.index)) continue;
      const Range bounds = work_.columns.bounds[column.index];
      if (unlimited) {
        const double least = bounds.end(-direction * column.value);
        if (std::isinf(least)) {
          work_.unbounded(
              {{unlimited->index, direction / unlimited->value}, {column.index, -direction / column.value}});
        }
        // A fixed column's reduced cost is derived from the unlimited column's. A column with larger entries
        // would magnify the error in that, so it is left alone.
        if (std::abs(column.value) <= std::abs(unlimited->value)) work_.fix_column(column.index, least);
      } else if (std::isinf(bounds.end(direction * column.value))) {
        unlimited = &column;
      }
    }
  }

  Workspace& work_;
  std::vector<Entry>& columns_;
};

}  // namespace

void merge_parallel_rows(Workspace& work) {
  for_parallel_lines(
      work, work.rows, work.columns.size(), [&](std::int32_t i) { return work.rows.linear(i); },
      [&](std::int32_t i, auto visit) { work.for_row(i, visit); },
      [&](const std::vector<Entry>& rows) {
        for (const Entry& row : std::span(rows).subspan(1)) {
          merge_rows(work, rows.front().index, row.index, row.value);
        }
      });
}

void merge_parallel_columns(Workspace& work) {
  for_parallel_lines(
      work, work.columns, work.rows.size(), [&](std::int32_t j) { return work.plain(j); },
      [&](std::int32_t j, auto visit) { work.for_column(j, visit); },
      [&](std::vector<Entry>& columns) { ParallelColumns(work, columns).reduce(); });
}

}  // namespace halcone::presolving
