// Finds second-order cones whose solution must lie close to one ray of their boundary.
//
// Take the cone 2ab ≥ ‖w‖², whose entries are multiples of single variables. The rays of its boundary are
// (1, ‖m‖²/2, m), for any *slope* m. The cone is *thin* if the short rows that join its heads to its tail all
// vanish on one such ray. Those rows then measure small differences of large entries, as the flows of a
// power grid do of its voltages.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include <halcone/problem.hpp>

namespace halcone {

struct ThinCone {
  static constexpr int most_entries = 5;

  std::int32_t index = 0;  ///< among the rows' cones
  int size = 0;

  /// A plain cone is read as a rotated one, with the heads (t ± u)/√2. This is u's place in it; 0 if the cone
  /// is rotated already.
  int paired = 0;
  bool swapped = false;  ///< The heads are then read in reverse order.

  // Entry k of the rotated cone is `multiples[k]` times the variable `columns[k]`. Presolve can leave an
  // entry of the tail with the variable of an earlier entry, and with a multiple of 0.
  std::array<std::int32_t, most_entries> columns{};
  std::array<double, most_entries> multiples{};

  std::array<double, most_entries> ray{};  ///< (1, ‖m‖²/2, m)

  /// The place, in the cone as it is stated, of an entry of the rotated cone's tail.
  int place_of(int k) const { return k == paired ? 1 : k; }

  /// The first entry that has the variable of entry k.
  int owner_of(int k) const {
    return static_cast<int>(std::ranges::find(columns, columns[k]) - columns.begin());
  }

  /// The matrix's entry in this row for the variable of entry k, or 0 unless k is its owner.
  double coefficient(const SparseMatrix& matrix, std::int32_t row, int k) const;
};

/// Returns none unless they are a fair share of the problem's cones.
std::vector<ThinCone> find_thin_cones(const Problem& problem, int threads = 1);

}  // namespace halcone
