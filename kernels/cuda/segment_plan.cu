#include "kernels/cuda/segment_plan.cuh"

namespace halcone::kernels {
namespace {

int device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  check(cudaGetDevice(&device), "looking for a GPU");
  check(cudaDeviceGetAttribute(&value, attribute, device), "looking at the GPU");
  return value;
}

/// The most dynamic shared memory for one block. Two must fit on a multiprocessor, so that one can load while
/// the other computes; a full tile fits on any device.
int shared_limit() {
  constexpr int reserved = 2048;  // For the driver and for the kernels' static arrays.
  constexpr int guaranteed = 48 * 1024;
  return std::max(device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / 2, guaranteed) - reserved;
}

}  // namespace

SegmentPlan::SegmentPlan(std::span<const HeadedSegment> segments, bool projecting)
    : shared_limit_(shared_limit()) {
  const int longest_whole = (shared_limit_ - SharedLayout::line_bytes) / static_cast<int>(sizeof(double));
  const SegmentTasks planned =
      plan_tasks(segments, {device_attribute(cudaDevAttrMultiProcessorCount), longest_whole});

  for (const std::vector<Task>& tasks : planned.launches) {
    const auto bytes_for = [&](int entry_bytes) {
      int most = 0;
      for (const Task& task : tasks) {
        if (!task.streamed()) most = std::max(most, SharedLayout(task, entry_bytes, projecting).end);
      }
      return most;
    };
    launches_.push_back({DeviceArray<Task>(tasks), bytes_for(sizeof(float)), bytes_for(sizeof(double))});
  }
  tables_ = DeviceArray<std::uint32_t>(planned.tables);
  long_segments_ = DeviceArray<LongSegment>(planned.long_segments);
  shares_ = DeviceArray<double>(planned.pieces);
  progress_ = DeviceArray<unsigned>(std::vector<unsigned>(planned.long_segments.size()));
}

void SegmentPlan::prepare(const void* kernel) const {
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_limit_),
        "reserving shared memory");
}

}  // namespace halcone::kernels
