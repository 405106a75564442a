#include <halcone/kernels/norms.hpp>

#include "kernels/cuda/segment_plan.cuh"
#include "kernels/segments/operations.hpp"

namespace halcone::kernels {
namespace {

template <class T>
__global__ void __launch_bounds__(task_threads, tasks_per_multiprocessor)
    take_norms(TaskList list, SegmentNorm norm, const T* values, T* results) {
  const Task task = list.tasks[blockIdx.x];
  const auto store = [&](const auto& team, int index, double result) {
    if (team.rank() == 0) results[index] = static_cast<T>(result);
  };

  if (task.streamed()) {
    const LongSegment whole = task.job == Job::measure_piece ? list.long_segments[task.owner]
                                                             : LongSegment{.segment = {.size = task.size}};
    const double share = segment_norm(StreamingTeam<T>{}, norm, ZeroPadded<T>{values + task.start, task.size},
                                      task.size, whole.segment.size);
    if (task.job == Job::whole_norm) return store(TaskTeam{}, task.owner, share);
    if (!report_share(list, task, share, whole.pieces, whole.pieces - 1)) return;
    return store(TaskTeam{}, whole.index,
                 join_pieces(StreamingTeam<double>{}, norm, shares_of(list, whole), whole.pieces));
  }

  const Staged<T> staged = start_staging(list, task, values);
  finish_staging();
  for_each_member(task, staged.table, [&](const auto& team, int position, TileMember member) {
    store(team, task.owner + position,
          segment_norm(team, norm, staged.entries + member.offset(), member.size(), member.size()));
  });
}

}  // namespace

struct CudaNorms::Plan {
  SegmentPlan tasks;
};

CudaNorms::CudaNorms(std::span<const Segment> segments)
    : plan_(new Plan{SegmentPlan(headed_segments(segments), /*projecting=*/false)}) {
  plan_->tasks.prepare(reinterpret_cast<const void*>(take_norms<double>));
  plan_->tasks.prepare(reinterpret_cast<const void*>(take_norms<float>));
}

CudaNorms::CudaNorms(CudaNorms&&) noexcept = default;
CudaNorms& CudaNorms::operator=(CudaNorms&&) noexcept = default;
CudaNorms::~CudaNorms() = default;

void CudaNorms::compute(SegmentNorm norm, const double* values, double* results, Stream stream) {
  plan_->tasks.launch<double>(take_norms<double>, stream, norm, values, results);
}

void CudaNorms::compute(SegmentNorm norm, const float* values, float* results, Stream stream) {
  plan_->tasks.launch<float>(take_norms<float>, stream, norm, values, results);
}

}  // namespace halcone::kernels
