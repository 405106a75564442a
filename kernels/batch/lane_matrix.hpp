// A sparse matrix for a thread group (thread_group.hpp) to multiply by one vector.
//
// Rows are sorted by length and cut into slices. A warp takes a slice, whose entries lie 32 abreast, padded
// with zeros; a long row is spread over several lanes.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/batch/memory.hpp"
#include "kernels/batch/thread_group.hpp"
#include "kernels/sparse/rows.hpp"

namespace halcone::kernels {

struct alignas(16) LaneSlice {
  std::int64_t first_entry;
  std::int32_t depth;
  std::int32_t lanes_per_row;
};

struct LaneMatrix {
  const LaneSlice* slices = nullptr;
  const std::int32_t* rows = nullptr;  ///< for each lane of each slice, the row that it stores, or −1
  const std::int32_t* indices = nullptr;
  const double* values = nullptr;
  std::int32_t slice_count = 0;
  std::int64_t entries = 0;  ///< with the padding

  /// results[i] = row i reduced against x. The thread group must sync before it reads them.
  template <class Reduction, class ThreadGroup>
  HALCONE_HOST_DEVICE void reduce_rows(const ThreadGroup& thread_group, const double* x,
                                       double* results) const {
    thread_group.for_each_warp(slice_count, [&](const auto& /*warp*/, int index) {
      const LaneSlice slice = slices[index];
      const auto share_of = [&](int lane) {
        const std::int32_t* column = indices + slice.first_entry + lane;
        const double* value = values + slice.first_entry + lane;
        double total = 0;
        for (int k = 0; k < slice.depth * thread_group_lanes; k += thread_group_lanes)
          total = Reduction::combine(total, Reduction::term(value[k], x[column[k]]));
        return total;
      };
      thread_group.template join_lanes<Reduction>(slice.lanes_per_row, share_of, [&](int lane, double total) {
        if (const std::int32_t row = rows[index * thread_group_lanes + lane]; row >= 0) results[row] = total;
      });
    });
  }
};

/// Lays the matrix out in `memory` for a thread group of `threads` threads.
LaneMatrix place_lane_matrix(const RowsView& matrix, int threads, Memory& memory);

}  // namespace halcone::kernels
