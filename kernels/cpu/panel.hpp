// Eigenvectors are formed a panel at a time: `Width` of them side by side, so that every operation is on
// whole rows. A row must fit one register, or the compiler keeps it in memory and the loops run several times
// slower.
#pragma once

#include <cstdint>

namespace halcone::kernels {

inline constexpr int narrow_panel = 4;
inline constexpr int wide_panel = 8;

template <int Width>
struct PanelLanes;

template <>
struct PanelLanes<narrow_panel> {
  using Numbers [[gnu::vector_size(32)]] = double;
  using Bits [[gnu::vector_size(32)]] = std::uint64_t;
};

template <>
struct PanelLanes<wide_panel> {
  using Numbers [[gnu::vector_size(64)]] = double;
  using Bits [[gnu::vector_size(64)]] = std::uint64_t;
};

template <int Width>
using Lanes = typename PanelLanes<Width>::Numbers;

template <int Width>
struct alignas(Width * sizeof(double)) PanelRow {
  Lanes<Width> lanes;

  double sum() const {
    const auto folded = [&](int i) { return lanes[i] + lanes[i + Width / 2]; };
    if constexpr (Width == narrow_panel) {
      return folded(0) + folded(1);
    } else {
      return (folded(0) + folded(2)) + (folded(1) + folded(3));
    }
  }
};

/// How many panels hold `count` vectors, or how many rows hold `count` numbers.
template <int Width>
constexpr int panels_for(int count) {
  return (count + Width - 1) / Width;
}

}  // namespace halcone::kernels
