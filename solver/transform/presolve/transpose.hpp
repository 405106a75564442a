// Turns lines into the lines that cross them, on several threads, with a result that does not depend on how
// many.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include <halcone/problem.hpp>

#include "solver/transform/presolve/watch.hpp"

namespace halcone::presolving {

/// `for_line(line, visit)` calls visit(crossing line, value) for each entry. Each thread owns a band of the
/// crossing lines, and reads only the chunks of lines that reach into it, which in a structured model are
/// few.
template <class ForLine>
class Transposition {
 public:
  Transposition(std::int32_t lines, std::int32_t crossing, std::int64_t nonzeros, Watch& watch,
                const ForLine& for_line)
      : lines_(lines),
        crossing_(crossing),
        nonzeros_(nonzeros),
        bands_(std::min(watch.threads_for(nonzeros), 64)),
        band_width_(crossing / bands_ + 1),
        bands_reached_(lines / chunk + 1, bands_ == 1 ? 1 : 0),
        watch_(watch),
        for_line_(for_line) {
    if (bands_ == 1) return;
    watch.for_each(std::ssize(bands_reached_), nonzeros, [&](std::int64_t c) {
      std::uint64_t reached = 0;
      for_chunk(c, [&](std::int32_t, std::int32_t index, double) { reached |= 1ULL << index / band_width_; });
      bands_reached_[c] = reached;
    });
  }

  /// Each crossing line becomes a column, whose entries are in order. The result's storage is reused.
  void write(SparseMatrix& result) const {
    result.rows = lines_;
    result.columns = crossing_;
    // A column's cursor is stored after its start. Filling the column advances it to the next one's start.
    result.column_starts.assign(std::size_t(crossing_) + 1, 0);
    std::int64_t* const cursors = result.column_starts.data() + 1;
    for_each_entry([&](std::int32_t, std::int32_t index, double) { ++cursors[index]; });
    std::int64_t total = 0;
    for (std::int32_t index = 0; index < crossing_; ++index) total += std::exchange(cursors[index], total);
    result.row_indices.resize(total);
    result.values.resize(total);
    for_each_entry([&](std::int32_t line, std::int32_t index, double value) {
      const std::int64_t k = cursors[index]++;
      result.row_indices[k] = line;
      result.values[k] = value;
    });
  }

 private:
  static constexpr std::int32_t chunk = 256;

  void for_chunk(std::int64_t c, const auto& visit) const {
    const auto end = static_cast<std::int32_t>(std::min<std::int64_t>((c + 1) * chunk, lines_));
    for (auto line = static_cast<std::int32_t>(c * chunk); line < end; ++line)
      for_line_(line, [&](std::int32_t index, double value) { visit(line, index, value); });
  }

  void for_each_entry(const auto& visit) const {
    watch_.in_waves(std::ssize(bands_reached_), nonzeros_, bands_,
                    [&](std::int64_t begin, std::int64_t end, int band) {
                      const std::int64_t first = std::int64_t{band} * band_width_, last = first + band_width_;
                      for (std::int64_t c = begin; c < end; ++c) {
                        if ((bands_reached_[c] >> band & 1) == 0) continue;
                        for_chunk(c, [&](std::int32_t line, std::int32_t index, double value) {
                          if (index >= first && index < last) visit(line, index, value);
                        });
                      }
                    });
  }

  std::int32_t lines_, crossing_;
  std::int64_t nonzeros_;
  int bands_;
  std::uint32_t band_width_;
  std::vector<std::uint64_t> bands_reached_;  ///< for each chunk, a bit for each band
  Watch& watch_;
  const ForLine& for_line_;
};

}  // namespace halcone::presolving
