#include "kernels/cpu/segment_schedule.hpp"

#include <algorithm>
#include <utility>

namespace halcone::kernels {
namespace {

constexpr int task_entries = 16384;
constexpr int entries_per_root = 16;  // What a segment costs besides its entries.

}  // namespace

SegmentSchedule::SegmentSchedule(std::vector<HeadedSegment> segments, int threads)
    : segments_(std::move(segments)), threads_(resolve_threads(threads)) {
  int room = 0;  // In the last batch.
  for (int index = 0; index < std::ssize(segments_); ++index) {
    const HeadedSegment& segment = segments_[index];
    if (segment.size <= task_entries) {
      if (room <= 0) {
        batches_.push_back({index, index});
        room = task_entries;
      }
      ++batches_.back().end;
      room -= segment.size + entries_per_root;
      continue;
    }

    room = 0;
    LongSegment& cut = long_segments_.emplace_back(LongSegment{index, static_cast<int>(pieces_.size()), 0});
    for (int done = segment.heads; done < segment.size; done += pieces_.back().size, ++cut.pieces) {
      pieces_.push_back({segment.start + done, std::min(task_entries, segment.size - done), segment.size});
    }
  }
}

}  // namespace halcone::kernels
