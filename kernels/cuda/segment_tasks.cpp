#include "kernels/cuda/segment_tasks.hpp"

#include <algorithm>
#include <deque>
#include <utility>

namespace halcone::kernels {
namespace {

constexpr int largest_tile = 4096;
constexpr int smallest_tile = 1024;
constexpr int largest_table = 1024;
constexpr int largest_piece = 4096;

// A piece is shrunk this many tasks after its cone's last piece was measured: late enough that it seldom
// waits, and soon enough that it is still in the L2 cache.
constexpr int shrink_delay = 256;

class Planner {
 public:
  Planner(std::span<const HeadedSegment> segments, DeviceShape device)
      : segments_(segments), device_(device) {
    std::int64_t entries = 0;
    for (const HeadedSegment& segment : segments) entries += segment.size;
    // A small layout gets smaller tasks, so that it still spreads over the device.
    const auto share = static_cast<int>(entries / (2 * device.multiprocessors));
    tile_entries_ = std::clamp(share, smallest_tile, largest_tile);
    piece_entries_ = std::clamp(share, smallest_tile, largest_piece);
  }

  SegmentTasks plan() && {
    for (int index = 0; index < std::ssize(segments_);) {
      index += add_from(index);
      release_shrinks(std::ssize(small_) - shrink_delay);
    }
    release_shrinks(std::ssize(small_));

    if (std::ssize(small_) + std::ssize(large_) <= 4 * device_.multiprocessors) {
      large_.insert(large_.end(), small_.begin(), small_.end());
      small_.clear();
    }
    if (!large_.empty()) result_.launches.push_back(std::move(large_));
    if (!small_.empty()) result_.launches.push_back(std::move(small_));
    return std::move(result_);
  }

 private:
  struct DelayedShrink {
    Task task;
    std::ptrdiff_t measured_at;
  };

  /// Adds the tasks for one or more segments from `first` on, and returns how many segments that was.
  int add_from(int first) {
    const HeadedSegment& segment = segments_[first];
    const int members = tile_members(first);
    if (members > 1 || segment.size <= longest_for_group) {
      add_tile(first, members);
      return members;
    }
    if (segment.size > device_.longest_whole) {
      add_pieces(first);
    } else {
      (segment.size <= largest_tile ? small_ : large_)
          .push_back({.start = segment.start,
                      .size = segment.size,
                      .owner = first,
                      .job = Job::whole,
                      .heads = static_cast<std::uint8_t>(segment.heads)});
    }
    return 1;
  }

  int tile_members(int first) const {
    int index = first;
    for (int words = 0; index < std::ssize(segments_); ++index) {
      const HeadedSegment& segment = segments_[index];
      words += segment.size <= longest_for_thread ? 1 : 2;
      const int reach = segment.start + segment.size - segments_[first].start;
      if (segment.size > longest_for_warp || reach > tile_entries_ || words > largest_table) break;
    }
    return index - first;
  }

  void add_tile(int first, int count) {
    const auto members = segments_.subspan(first, count);
    Task task{.start = members.front().start, .owner = first, .members = count, .job = Job::tile};
    table_.clear();
    for (const HeadedSegment& member : members) {
      const int offset = member.start - task.start;
      table_.push_back(TileMember::pack(offset, member.size, member.heads).bits);
      // An empty segment may lie past the end of the vector.
      if (member.size > 0) task.size = offset + member.size;
    }
    task.for_groups = list_members(members, longest_for_thread, longest_for_group);
    task.for_warps = list_members(members, longest_for_group, longest_for_warp);
    task.slot = store_table();
    small_.push_back(task);
  }

  int list_members(std::span<const HeadedSegment> members, int above, int up_to) {
    const std::size_t before = table_.size();
    for (std::uint32_t position = 0; position < members.size(); ++position) {
      if (members[position].size > above && members[position].size <= up_to) table_.push_back(position);
    }
    return static_cast<int>(table_.size() - before);
  }

  /// Consecutive tiles that are alike share a table, so a regular layout costs no memory traffic to describe.
  int store_table() {
    std::vector<std::uint32_t>& tables = result_.tables;
    if (tables.size() < table_.size() || !std::equal(table_.rbegin(), table_.rend(), tables.rbegin())) {
      tables.insert(tables.end(), table_.begin(), table_.end());
    }
    return static_cast<int>(tables.size() - table_.size());
  }

  void add_pieces(int index) {
    const HeadedSegment& segment = segments_[index];
    const int tail = segment.size - segment.heads;
    const int pieces = (tail - 1) / piece_entries_ + 1;
    const int owner = static_cast<int>(result_.long_segments.size());
    result_.long_segments.push_back({segment, index, result_.pieces, pieces});

    const auto piece_task = [&](int piece, Job job) {
      const auto cut = [&](std::int64_t at) { return static_cast<int>(at * tail / pieces); };
      return Task{.start = segment.start + segment.heads + cut(piece),
                  .size = cut(piece + 1) - cut(piece),
                  .owner = owner,
                  .slot = result_.pieces + piece,
                  .job = job};
    };
    for (int piece = 0; piece < pieces; ++piece) {
      small_.push_back(piece_task(piece, Job::measure_piece));
      release_shrinks(std::ssize(small_) - shrink_delay);
    }
    // Backwards, since the pieces read last are the likeliest to be in the cache.
    for (int piece = pieces - 1; piece >= 0 && segment.heads > 0; --piece) {
      delayed_.push_back({piece_task(piece, Job::shrink_piece), std::ssize(small_)});
    }
    result_.pieces += pieces;
  }

  void release_shrinks(std::ptrdiff_t measured_by) {
    for (; !delayed_.empty() && delayed_.front().measured_at <= measured_by; delayed_.pop_front()) {
      small_.push_back(delayed_.front().task);
    }
  }

  std::span<const HeadedSegment> segments_;
  DeviceShape device_;
  int tile_entries_;
  int piece_entries_;
  SegmentTasks result_;
  std::vector<Task> small_;
  std::vector<Task> large_;
  std::deque<DelayedShrink> delayed_;
  std::vector<std::uint32_t> table_;
};

}  // namespace

SegmentTasks plan_tasks(std::span<const HeadedSegment> segments, DeviceShape device) {
  return Planner(segments, device).plan();
}

}  // namespace halcone::kernels
