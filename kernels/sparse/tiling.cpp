#include "kernels/sparse/tiling.hpp"

#include <algorithm>

namespace halcone::kernels {
namespace {

constexpr std::int32_t largest_thread_cone = 12;

void close_tile(Tile& tile, Tiling& tiling) {
  const auto first = tiling.fused.begin() + tile.first_cone;
  const auto suits_thread = [](const TileCone& cone) { return cone.size <= largest_thread_cone; };
  tile.thread_cones =
      static_cast<std::int32_t>(std::stable_partition(first, tiling.fused.end(), suits_thread) - first);
  tiling.tiles.push_back(tile);
  tile = {.first_row = tile.first_row + tile.rows, .first_cone = tile.first_cone + tile.cones};
}

}  // namespace

Tiling make_tiling(std::span<const std::int64_t> row_starts, std::span<const Cone> cones,
                   const TileLimits& limits) {
  const auto rows = static_cast<std::int32_t>(row_starts.size()) - 1;
  Tiling tiling;
  if (!cones.empty()) tiling.roles.assign(rows, Role::box);

  Tile tile;
  auto cone = cones.begin();
  for (std::int32_t row = 0; row < rows;) {
    const Cone* fused = nullptr;
    if (cone != cones.end() && cone->start == row) {
      const bool fits = can_fuse(cone->kind) && cone->size <= limits.cone_size &&
                        row_starts[row + cone->size] - row_starts[row] <= limits.entries;
      std::fill_n(tiling.roles.begin() + row, cone->size, fits ? Role::fused : Role::deferred);
      if (fits) {
        fused = &*cone;
      } else {
        tiling.deferred.push_back(*cone);
      }
      ++cone;
    }
    const std::int32_t group = fused ? fused->size : 1;
    const bool full = tile.rows + group > limits.rows ||
                      row_starts[row + group] - row_starts[tile.first_row] > limits.entries;
    if (full && tile.rows > 0) close_tile(tile, tiling);
    if (fused) {
      tiling.fused.push_back(
          {static_cast<std::uint16_t>(tile.rows), static_cast<std::uint16_t>(group), fused->kind});
      ++tile.cones;
    }
    const Role role = cones.empty() ? Role::box : tiling.roles[row];
    if (role != Role::box) tile.only_boxes = false;
    if (role == Role::deferred) tile.defers = true;
    tile.rows += group;
    row += group;
  }
  if (tile.rows > 0) close_tile(tile, tiling);
  return tiling;
}

}  // namespace halcone::kernels
