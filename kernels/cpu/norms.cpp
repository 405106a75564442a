#include <vector>

#include <halcone/kernels/norms.hpp>

#include "kernels/cpu/segment_schedule.hpp"
#include "kernels/cpu/vector_team.hpp"
#include "kernels/segments/operations.hpp"

namespace halcone::kernels {

namespace {

template <class T>
void compute_batch(SegmentNorm norm, std::span<const HeadedSegment> segments, SegmentSchedule::Batch batch,
                   const T* values, T* results) {
  for (int index = batch.begin; index < batch.end; ++index) {
    const HeadedSegment segment = segments[index];
    results[index] = static_cast<T>(with_team_for(segment.size, [&](const auto& team) {
      return segment_norm(team, norm, values + segment.start, segment.size, segment.size);
    }));
  }
}

}  // namespace

struct CpuNorms::Plan {
  SegmentSchedule schedule;
  std::vector<double> shares = std::vector<double>(schedule.piece_count());

  template <class T>
  void compute(SegmentNorm norm, const T* values, T* results) {
    const std::span<const HeadedSegment> segments = schedule.segments();
    schedule.for_each(
        [&](const SegmentSchedule::Batch& batch) { compute_batch(norm, segments, batch, values, results); },
        [&](int index, const SegmentSchedule::Piece& piece) {
          shares[index] =
              segment_norm(VectorTeam{}, norm, values + piece.start, piece.size, piece.whole_size);
        });
    for (const auto& [index, first_piece, pieces] : schedule.long_segments()) {
      results[index] = static_cast<T>(join_pieces(SoloTeam{}, norm, &shares[first_piece], pieces));
    }
  }
};

CpuNorms::CpuNorms(std::span<const Segment> segments, int threads)
    : plan_(new Plan{SegmentSchedule(headed_segments(segments), threads)}) {}
CpuNorms::CpuNorms(CpuNorms&&) noexcept = default;
CpuNorms& CpuNorms::operator=(CpuNorms&&) noexcept = default;
CpuNorms::~CpuNorms() = default;

void CpuNorms::compute(SegmentNorm norm, const double* values, double* results) {
  plan_->compute(norm, values, results);
}

void CpuNorms::compute(SegmentNorm norm, const float* values, float* results) {
  plan_->compute(norm, values, results);
}

}  // namespace halcone::kernels
