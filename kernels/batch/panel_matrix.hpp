// A sparse matrix to multiply by a panel: the vectors of 16 problems, interleaved so that one entry of the
// matrix meets all of them in one cache line.
//
// A long row is cut into pieces. Their products are found first and put after the vectors' own entries in the
// panel, and the row then just adds them up.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/batch/memory.hpp"
#include "kernels/sparse/rows.hpp"
#include "kernels/sparse/sweep.hpp"

namespace halcone::kernels {

inline constexpr int panel_width = 16;

struct alignas(8) EntryRange {
  std::int32_t begin;
  std::int32_t end;
};

struct PanelTile {
  static constexpr int most_rows = 128;
  static constexpr int aimed_entries = 2048;

  std::int32_t first_row;
  std::int32_t rows;
};

struct PanelMatrix {
  std::int32_t columns = 0;
  std::span<const PanelTile> tiles;
  std::span<const PanelTile> tiles_with_cones;
  const EntryRange* rows = nullptr;
  std::span<const EntryRange> pieces;
  const std::int32_t* indices = nullptr;
  const double* values = nullptr;

  HALCONE_HOST_DEVICE static std::int64_t place(std::int64_t entry, int lane) {
    return entry * panel_width + lane;
  }

  HALCONE_HOST_DEVICE double product(EntryRange range, const double* panel, int lane) const {
    double sum = 0;
    for (int k = range.begin; k < range.end; ++k) sum += values[k] * panel[place(indices[k], lane)];
    return sum;
  }

  HALCONE_HOST_DEVICE void multiply_piece(int piece, double* panel, int lane) const {
    panel[place(columns + piece, lane)] = product(pieces[piece], panel, lane);
  }
};

/// `roles` is empty, or has one for each row.
PanelMatrix place_panel_matrix(const RowsView& matrix, std::span<const Role> roles, Memory& memory);

}  // namespace halcone::kernels
