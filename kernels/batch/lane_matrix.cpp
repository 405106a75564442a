#include "kernels/batch/lane_matrix.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace halcone::kernels {

LaneMatrix place_lane_matrix(const RowsView& matrix, int threads, Memory& memory) {
  // Adding up a row's lanes costs as much as a few entries, so a row gets only as many lanes as it takes to
  // balance the threads' work.
  const std::int64_t aimed_depth = std::clamp<std::int64_t>(std::ssize(matrix.values) / threads, 8, 32);
  std::vector<std::int32_t> order(matrix.rows());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::int32_t row) { return matrix.length(row); });

  std::vector<LaneSlice> slices;
  std::vector<std::int32_t> rows;
  std::int64_t entries = 0;
  for (std::size_t next = 0; next < order.size();) {
    const std::int64_t longest = matrix.length(order[next]);
    const auto wanted = static_cast<unsigned>((longest + aimed_depth - 1) / aimed_depth);
    const int lanes = std::min(static_cast<int>(std::bit_ceil(wanted)), thread_group_lanes);
    slices.push_back({entries, static_cast<std::int32_t>((longest + lanes - 1) / lanes), lanes});
    entries += std::int64_t{slices.back().depth} * thread_group_lanes;
    for (int lane = 0; lane < thread_group_lanes; ++lane)
      rows.push_back(lane % lanes == 0 && next < order.size() ? order[next++] : -1);
  }

  // A lane points at its first entry even when it has none, so the arrays end with a spare one for each lane.
  std::vector<std::int32_t> indices(entries + thread_group_lanes);
  std::vector<double> values(indices.size());
  for (std::size_t place = 0; place < rows.size(); ++place) {
    const std::int32_t row = rows[place];
    if (row < 0) continue;
    const LaneSlice& slice = slices[place / thread_group_lanes];
    const int shift = std::countr_zero(static_cast<unsigned>(slice.lanes_per_row));
    for (std::int64_t k = 0; k < matrix.length(row); ++k) {
      const std::size_t to = slice.first_entry + (k >> shift) * thread_group_lanes +
                             place % thread_group_lanes + (k & (slice.lanes_per_row - 1));
      indices[to] = matrix.indices[matrix.starts[row] + k];
      values[to] = matrix.values[matrix.starts[row] + k];
    }
  }
  return {memory.place(slices).data(),
          memory.place(rows).data(),
          memory.place(indices).data(),
          memory.place(values).data(),
          static_cast<std::int32_t>(slices.size()),
          std::ssize(values)};
}

}  // namespace halcone::kernels
