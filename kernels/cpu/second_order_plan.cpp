#include "kernels/cpu/second_order_plan.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "kernels/cpu/segment_schedule.hpp"
#include "kernels/cpu/vector_team.hpp"
#include "kernels/segments/operations.hpp"

namespace halcone::kernels {

namespace {

/// Tiny cones side by side, one to a vector lane. With a fixed size and every entry written, the loop's body
/// is straight-line code, which the compiler vectorises.
template <class Shape, int Size>
void project_across(double* values, int count) {
  for (int k = 0; k < count; ++k, values += Size) {
    std::array<double, Size> cone;
    for (int i = 0; i < Size; ++i) cone[i] = values[i];
    const RadialStep step =
        Shape::step(cone[0], cone[1], euclidean_norm(SoloTeam{}, cone, Shape::heads, Size));
    for (int i = Shape::heads; i < Size; ++i) cone[i] *= step.shrink;
    write_heads(step, Shape::heads, cone.data());
    for (int i = 0; i < Size; ++i) values[i] = cone[i];
  }
}

template <int Size>
void project_across(std::span<const HeadedSegment> cones, double* values) {
  const int count = static_cast<int>(cones.size());
  if (cones[0].heads == SecondOrderCone::heads)
    return project_across<SecondOrderCone, Size>(values + cones[0].start, count);
  project_across<RotatedSecondOrderCone, Size>(values + cones[0].start, count);
}

void project_batch(std::span<const HeadedSegment> cones, bool regular, double* values) {
  if (regular && cones[0].size == 3) return project_across<3>(cones, values);
  if (regular && cones[0].size == 4) return project_across<4>(cones, values);
  for (const HeadedSegment cone : cones) {
    with_team_for(cone.size, [&](const auto& team) {
      project_radially(team, ConeView{values + cone.start, cone.size}, EitherSecondOrderCone{cone.heads});
    });
  }
}

}  // namespace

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
      [&](const SegmentSchedule::Batch& batch) {
        project_batch(schedule.segments().subspan(batch.begin, batch.end - batch.begin), batch.regular,
                      values);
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
