// The GPU's sparse matrix: tiles of about equal work, one for each block of a sweep.
#pragma once

#include <optional>

#include <halcone/kernels/projection.hpp>

#include "kernels/cuda/device_rows.hpp"
#include "kernels/sparse/tiling.hpp"

namespace halcone::kernels {

inline constexpr int tile_threads = 256;
inline constexpr int entries_per_thread = 4;
inline constexpr int tile_entries = tile_threads * entries_per_thread;

/// Whole rows with at most `tile_entries` entries, or else one part of a longer row.
struct alignas(16) DeviceTile {
  std::int32_t first_entry;  ///< within its section, as is `first_part`
  std::int32_t entries;
  std::int32_t first_row;
  std::int32_t first_cone;
  std::int32_t first_part;  ///< the tile that holds the start of a long row
  std::int32_t parts;       ///< of a long row; 0 for a tile of whole rows
  std::uint16_t rows;
  std::uint16_t cones;
  std::uint16_t thread_cones;
  std::uint8_t lane_shift;  ///< Each row is summed by 2 to this power lanes.
  bool only_boxes;
};

/// The tiles of one launch. There is just one section unless the matrix is too large for 32-bit offsets:
/// wider ones in the tiles would slow the sweeps of every matrix by up to 4%.
struct Section {
  std::int64_t first_entry = 0;
  std::int32_t first_tile = 0;
  std::int32_t tiles = 0;
};

struct TiledView {
  const DeviceTile* tiles;
  const std::uint16_t* row_ends;  ///< from the start of the row's tile
  const std::int32_t* indices;
  const void* values;
  const double* table;
  Packing packing;
  const Role* roles;
  const TileCone* cones;
  double* deferred;
  double* part_sums;     ///< one for each tile
  unsigned* parts_done;  ///< likewise; zero between sweeps
};

struct ShortRows {
  std::int32_t rows;
  std::int32_t longest;
  const std::int32_t* starts;  ///< null if every row is the longest
};

struct TiledMatrix {
  /// `starts` is a host copy of the matrix's. With a `cusparse` handle, products are the library's, and no
  /// cone is fused.
  TiledMatrix(DeviceRows matrix, std::span<const std::int64_t> starts, ConeLayout layout,
              cusparseHandle_t cusparse, const OffsetLimits& limits = {});

  const Role* roles() const { return row_roles.data(); }
  TiledView view(const Section& section = {}) const;

  DeviceRows rows;
  std::optional<LibraryProduct> library;
  std::optional<ShortRows> short_rows;  ///< if all rows are short and in no cone, and starts are narrow
  std::vector<Section> sections;
  DeviceArray<DeviceTile> tiles;
  DeviceArray<std::uint16_t> row_ends;
  DeviceArray<Role> row_roles;
  DeviceArray<TileCone> cones;
  DeviceArray<double> part_sums;
  DeviceArray<unsigned> parts_done;

  std::optional<CudaProjector> projector;  ///< for the deferred cones, if there are any
  DeviceArray<double> deferred;
  std::int32_t deferred_begin = 0;
  std::int32_t deferred_end = 0;
};

}  // namespace halcone::kernels
