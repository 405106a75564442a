// The GPU's planner is host code, so these run without a GPU.
#include "kernels/cuda/segment_tasks.hpp"
#include "tests/kernels/segments/layouts.hpp"
#include "tests/support/test.hpp"

namespace halcone::kernels {
namespace {

constexpr DeviceShape hopper{132, 14320};

std::vector<HeadedSegment> as_cones(const test::SegmentLayout& layout) {
  std::vector<HeadedSegment> cones = headed_segments(layout.segments);
  for (HeadedSegment& cone : cones) cone.heads = 1;
  return cones;
}

TEST_CASE("the GPU's tasks write each cone entry once, and wait only for earlier tasks") {
  for (const test::SegmentLayout& layout : test::segment_layouts()) {
    INFO(layout.name);
    std::vector<int> unwritten(layout.length);
    const auto count = [&](int start, int size, int change) {
      for (int i = start; i < start + size; ++i) unwritten.at(i) += change;
    };
    for (const Segment& segment : layout.segments) count(segment.start, segment.size, 1);

    const SegmentTasks planned = plan_tasks(as_cones(layout), hopper);
    for (const LongSegment& cone : planned.long_segments) count(cone.segment.start, 1, -1);
    for (const std::vector<Task>& launch : planned.launches) {
      std::vector<int> measured(planned.long_segments.size());
      for (const Task& task : launch) {
        REQUIRE((task.streamed() || task.size <= hopper.longest_whole));
        if (task.job == Job::measure_piece) ++measured[task.owner];
        if (task.job == Job::shrink_piece)
          REQUIRE(measured[task.owner] == planned.long_segments[task.owner].pieces);
        if (task.job == Job::shrink_piece || task.job == Job::whole_cone) count(task.start, task.size, -1);
        for (int position = 0; position < task.members; ++position) {
          const TileMember member{planned.tables[task.slot + position]};
          count(task.start + member.offset(), member.size(), -1);
        }
      }
    }
    CHECK(std::ranges::count(unwritten, 0) == layout.length);
  }
}

TEST_CASE("a small layout is one launch, a large mix two, and a regular layout one table") {
  CHECK(plan_tasks(as_cones(test::uniform_layout(1, 500000, 0)), hopper).launches.size() == 1);
  CHECK(plan_tasks(as_cones(test::edge_layout()), hopper).launches.size() == 1);
  CHECK(plan_tasks(as_cones(test::mixed_layout()), hopper).launches.size() == 2);
  CHECK(plan_tasks(as_cones(test::uniform_layout(1000000, 3, 2)), hopper).tables.size() < 2000);
}

}  // namespace
}  // namespace halcone::kernels
