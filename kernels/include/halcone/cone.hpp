#pragma once

#include <cstdint>
#include <vector>

namespace halcone {

/// Entry orders are those of the CBF format; docs/cones.md has the definitions in full.
enum class ConeKind : std::uint8_t {
  second_order,          ///< (t, w): ‖w‖ ≤ t
  rotated_second_order,  ///< (a, b, w): ‖w‖² ≤ 2ab and a, b ≥ 0
  exponential,           ///< (t, s, r): s·exp(r/s) ≤ t and s > 0, closed
  dual_exponential,      ///< (t, s, r): −r·exp(s/r − 1) ≤ t and r < 0, closed
  power,                 ///< (p, w): ‖w‖ ≤ ∏ pᵢ^αᵢ and p ≥ 0
  dual_power,            ///< (p, w): ‖w‖ ≤ ∏ (pᵢ/αᵢ)^αᵢ and p ≥ 0
  semidefinite,          ///< the lower triangle by columns, off-diagonal entries times √2
  sparse_semidefinite,   ///< the same, with only the entries of a MatrixPattern; projectors do not take it
};

/// A cone over the entries [start, start + size) of a vector.
struct Cone {
  ConeKind kind = ConeKind::second_order;
  std::int32_t start = 0;
  std::int32_t size = 0;

  /// For a power cone or its dual, which of the PowerWeights is its α. For a sparse semidefinite cone, which
  /// of its domain's patterns it has.
  std::int32_t weights = -1;

  friend bool operator==(const Cone&, const Cone&) = default;
};

/// The exponents of power cones, which many cones may share. Each list is positive; α is it over its sum.
using PowerWeights = std::vector<std::vector<double>>;

}  // namespace halcone
