#include "kernels/cpu/slices.hpp"

#include <algorithm>
#include <numeric>

namespace halcone::kernels {
namespace {

constexpr std::int64_t longest_shared_row = 40;

/// Work is counted in matrix entries, of which a row's update costs about this many.
constexpr std::int64_t row_cost = 3;

/// With less work than this, about 15 µs, waking a thread and sharing the vectors with it costs more than it
/// saves.
constexpr std::int64_t least_share = 40'000;

}  // namespace

Slices::Slices(const RowsView& matrix, std::span<const Tile> tiles, int threads, const Poll& poll) {
  plan_slices(matrix, tiles, poll);
  share_tiles(tiles, resolve_threads(threads));
  const auto exact_in_float = [](double value) { return static_cast<float>(value) == value; };
  if (std::all_of(matrix.values.begin(), matrix.values.end(), exact_in_float)) {
    fill(matrix, tiles, floats_, poll);
  } else {
    fill(matrix, tiles, doubles_, poll);
  }
}

void Slices::plan_slices(const RowsView& matrix, std::span<const Tile> tiles, const Poll& poll) {
  starts_ = {{0, 0}};
  std::vector<std::uint16_t> order;
  for (const Tile& tile : tiles) {
    poll();
    const auto length = [&](int local) { return matrix.length(tile.first_row + local); };
    const auto longer = [&](int a, int b) { return length(a) > length(b); };
    order.resize(tile.rows);
    std::iota(order.begin(), order.end(), 0);
    if (!std::is_sorted(order.begin(), order.end(), longer))
      std::stable_sort(order.begin(), order.end(), longer);

    std::int64_t entry = starts_.back().entry;
    for (int next = 0; next < tile.rows;) {
      const std::int64_t longest = length(order[next]);
      Slice slice{.one_row = longest > longest_shared_row};
      slice.depth = static_cast<std::int32_t>(slice.one_row ? (longest + lanes - 1) / lanes : longest);
      slice.rows.fill(tile_rows);
      const int taken = slice.one_row ? 1 : std::min(lanes, tile.rows - next);
      std::copy_n(order.begin() + next, taken, slice.rows.begin());
      slices_.push_back(slice);
      next += taken;
      entry += std::int64_t{slice.depth} * lanes;
    }
    starts_.push_back({entry, static_cast<std::int64_t>(slices_.size())});
  }
}

template <class Value>
void Slices::fill(const RowsView& matrix, std::span<const Tile> tiles, std::vector<Value>& values,
                  const Poll& poll) {
  indices_ = polled_zeros<std::int32_t>(starts_.back().entry, poll);
  values = polled_zeros<Value>(starts_.back().entry, poll);
  for_each_tile([&](std::size_t tile) {
    std::int64_t base = starts_[tile].entry;
    for (std::int64_t s = starts_[tile].slice; s < starts_[tile + 1].slice; ++s) {
      const Slice& slice = slices_[s];
      const int stride = slice.one_row ? 1 : lanes;
      for (int lane = 0; lane < lanes && slice.rows[lane] != tile_rows; ++lane) {
        const std::int32_t row = tiles[tile].first_row + slice.rows[lane];
        for (std::int64_t k = 0; k < matrix.length(row); ++k) {
          indices_[base + lane + k * stride] = matrix.indices[matrix.starts[row] + k];
          values[base + lane + k * stride] = static_cast<Value>(matrix.values[matrix.starts[row] + k]);
        }
      }
      base += std::int64_t{slice.depth} * lanes;
    }
  });
}

void Slices::share_tiles(std::span<const Tile> tiles, int threads) {
  shares_.clear();
  std::vector<std::int64_t> work_before(tiles.size() + 1);
  for (std::size_t t = 0; t < tiles.size(); ++t) {
    const Tile& tile = tiles[t];
    work_before[t + 1] = starts_[t + 1].entry + row_cost * (tile.first_row + tile.rows) +
                         4 * row_cost * (tile.first_cone + tile.cones);
  }
  const std::int64_t shares = std::clamp<std::int64_t>(work_before.back() / least_share, 1, threads);
  for (std::int64_t share = 0; share < shares; ++share) {
    const std::int64_t target = work_before.back() * share / shares;
    shares_.push_back(std::lower_bound(work_before.begin(), work_before.end(), target) - work_before.begin());
  }
  shares_.push_back(tiles.size());
}

/// Each lane closes up by itself, so a slice becomes as deep as its fullest lane.
template <class Value>
void Slices::copy_kept(const Slices& whole, const std::vector<Value>& from, const std::uint8_t* dropped,
                       std::vector<Value>& values) {
  // Calls keep(place in `whole`, place in the tile), and returns the tile's new number of entries.
  const auto walk = [&](std::size_t tile, const auto& keep) {
    std::int64_t k = whole.starts_[tile].entry, total = 0;
    for (std::int64_t s = starts_[tile].slice; s < starts_[tile + 1].slice; ++s) {
      std::array<std::int32_t, lanes> depths{};
      for (std::int32_t level = 0; level < whole.slices_[s].depth; ++level) {
        for (int lane = 0; lane < lanes; ++lane, ++k) {
          const bool kept = !dropped[whole.indices_[k]] & (from[k] != 0);
          if (kept) keep(k, total + std::int64_t{depths[lane]} * lanes + lane);
          depths[lane] += kept;
        }
      }
      slices_[s].depth = std::ranges::max(depths);
      total += std::int64_t{slices_[s].depth} * lanes;
    }
    return total;
  };
  whole.for_each_tile(
      [&](std::size_t tile) { starts_[tile + 1].entry = walk(tile, [](std::int64_t, std::int64_t) {}); });
  for (std::size_t tile = 1; tile < starts_.size(); ++tile) starts_[tile].entry += starts_[tile - 1].entry;
  indices_.assign(starts_.back().entry, 0);
  values.assign(starts_.back().entry, 0);
  whole.for_each_tile([&](std::size_t tile) {
    walk(tile, [&, first = starts_[tile].entry](std::int64_t k, std::int64_t place) {
      indices_[first + place] = whole.indices_[k];
      values[first + place] = from[k];
    });
  });
}

void Slices::copy_without_columns(const Slices& whole, std::span<const Tile> tiles,
                                  const std::uint8_t* dropped) {
  slices_ = whole.slices_;
  starts_ = whole.starts_;
  if (whole.doubles_.empty()) {
    copy_kept(whole, whole.floats_, dropped, floats_);
  } else {
    copy_kept(whole, whole.doubles_, dropped, doubles_);
  }
  share_tiles(tiles, whole.threads());
}

void Slices::pick_rows(std::span<const Tile> tiles, const std::uint8_t* dropped, PickedRows& picked) const {
  OwnedRows& rows = picked.rows;
  picked.numbers.clear();
  rows.indices.clear();
  rows.values.clear();
  rows.starts = {0};
  for (std::size_t tile = 0; tile < tiles.size(); ++tile) {
    std::int64_t first = starts_[tile].entry;
    for (std::int64_t s = starts_[tile].slice; s < starts_[tile + 1].slice; ++s) {
      const Slice& slice = slices_[s];
      const std::int64_t end = first + std::int64_t{slice.depth} * lanes;
      for (int lane = 0; lane < lanes && slice.rows[lane] != tile_rows; ++lane) {
        const std::int32_t row = tiles[tile].first_row + slice.rows[lane];
        if (dropped[row]) continue;
        for (std::int64_t k = first + lane; k < end; k += slice.one_row ? 1 : lanes) {
          if (value_at(k) == 0) continue;
          rows.indices.push_back(indices_[k]);
          rows.values.push_back(value_at(k));
        }
        picked.numbers.push_back(row);
        rows.starts.push_back(std::ssize(rows.indices));
      }
      first = end;
    }
  }
}

}  // namespace halcone::kernels
