// Cuts a matrix into tiles of whole rows and whole cones: the unit of work of a fused sweep.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <halcone/cone.hpp>
#include <halcone/kernels/norms.hpp>

#include "kernels/sparse/sweep.hpp"

namespace halcone::kernels {

enum class Axis : std::uint8_t { variables, rows };

/// The cones over one side of a matrix.
struct ConeLayout {
  std::span<const Cone> cones;
  const PowerWeights* weights = nullptr;
  Axis axis = Axis::variables;  ///< matters only to an executor that cuts cones between ranks

  std::vector<Segment> segments() const {
    std::vector<Segment> result;
    result.reserve(cones.size());
    for (const Cone& cone : cones) result.push_back({cone.start, cone.size});
    return result;
  }
};

struct TileLimits {
  std::int32_t rows = 0;
  std::int64_t entries = 0;    ///< A longer row gets a tile to itself.
  std::int32_t cone_size = 0;  ///< A larger cone is deferred.
};

struct Tile {
  std::int32_t first_row = 0;
  std::int32_t rows = 0;
  std::int32_t first_cone = 0;  ///< in Tiling::fused
  std::int32_t cones = 0;
  std::int32_t thread_cones = 0;  ///< This many of the tile's cones, which come first, suit a single thread.
  bool only_boxes = true;
  bool defers = false;  ///< Some of its rows are in deferred cones.
};

struct Tiling {
  std::vector<Tile> tiles;
  std::vector<Role> roles;  ///< One for each row; empty if there are no cones.
  std::vector<TileCone> fused;
  std::vector<Cone> deferred;
};

Tiling make_tiling(std::span<const std::int64_t> row_starts, std::span<const Cone> cones,
                   const TileLimits& limits);

}  // namespace halcone::kernels
