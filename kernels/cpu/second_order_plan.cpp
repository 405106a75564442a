#include "kernels/cpu/second_order_plan.hpp"

#include <algorithm>
#include <vector>

#include "kernels/cpu/segment_schedule.hpp"
#include "kernels/cpu/vector_team.hpp"
#include "kernels/segments/operations.hpp"

namespace halcone::kernels {

struct CpuSecondOrderPlan::Work {
  SegmentSchedule schedule;
  std::vector<double> shares = std::vector<double>(schedule.piece_count());
  std::vector<double> shrinks = std::vector<double>(schedule.piece_count());
};

CpuSecondOrderPlan::CpuSecondOrderPlan(std::span<const Cone> cones, int threads)
    : work_(new Work{SegmentSchedule(headed_segments(cones), threads)}) {}
CpuSecondOrderPlan::CpuSecondOrderPlan(CpuSecondOrderPlan&&) noexcept = default;
CpuSecondOrderPlan& CpuSecondOrderPlan::operator=(CpuSecondOrderPlan&&) noexcept = default;
CpuSecondOrderPlan::~CpuSecondOrderPlan() = default;

void CpuSecondOrderPlan::project(double* values) {
  const SegmentSchedule& schedule = work_->schedule;
  double* const shares = work_->shares.data();
  double* const shrinks = work_->shrinks.data();

  schedule.for_each(
      [=](int, const HeadedSegment& cone) {
        with_team_for(cone.size, [&](const auto& team) {
          project_radially(team, ConeView{values + cone.start, cone.size}, EitherSecondOrderCone{cone.heads});
        });
      },
      [=](int index, const SegmentSchedule::Piece& piece) {
        shares[index] = euclidean_norm(VectorTeam{}, values + piece.start, 0, piece.size);
      });

  bool tails_shrink = false;
  for (const auto& [index, first_piece, pieces] : schedule.long_segments()) {
    const HeadedSegment& cone = schedule.segments()[index];
    double* const heads = values + cone.start;
    const double tail_norm = euclidean_norm(SoloTeam{}, shares + first_piece, 0, pieces);
    const RadialStep step = EitherSecondOrderCone{cone.heads}.step(heads[0], heads[1], tail_norm);
    std::fill_n(shrinks + first_piece, pieces, step.shrink);
    if (step.inside) continue;
    write_heads(step, cone.heads, heads);
    tails_shrink = true;
  }
  if (!tails_shrink) return;

  schedule.for_each_piece([=](int index, const SegmentSchedule::Piece& piece) {
    const double shrink = shrinks[index];
    double* const tail = values + piece.start;
    if (shrink != 1.0) VectorTeam{}.for_each(0, piece.size, [=](int i) { tail[i] *= shrink; });
  });
}

}  // namespace halcone::kernels
