#include "kernels/batch/tiers.hpp"

#include <limits>

namespace halcone::kernels {

Tiers place_tiers(const std::vector<std::int64_t>& work, Memory& memory) {
  constexpr std::array<std::int64_t, Tiers::count + 1> limits{
      -1, 8, 64, 4096, 1 << 18, std::numeric_limits<std::int64_t>::max()};
  Tiers tiers;
  std::vector<std::int32_t> items;
  items.reserve(work.size());
  for (int tier = 0; tier < Tiers::count; ++tier) {
    for (std::int32_t item = 0; item < std::ssize(work); ++item) {
      if (work[item] > limits[tier] && work[item] <= limits[tier + 1]) items.push_back(item);
    }
    tiers.starts[tier + 1] = static_cast<std::int32_t>(items.size());
  }
  tiers.items = memory.place(items).data();
  return tiers;
}

}  // namespace halcone::kernels
