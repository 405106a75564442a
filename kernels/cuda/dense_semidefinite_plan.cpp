#include "kernels/cuda/dense_semidefinite_plan.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <halcone/error.hpp>

#include "kernels/cuda/block_batch.hpp"
#include "kernels/cuda/dense_product.hpp"
#include "kernels/cuda/dense_solver.hpp"
#include "kernels/cuda/libraries.hpp"
#include "kernels/cuda/sign_iteration.hpp"
#include "kernels/dense/subspace_tracker.hpp"
#include "kernels/long_work.hpp"

namespace halcone::kernels {
namespace {

/// Blocks that are projected together. A block that is tracked or goes to cuSOLVER is alone.
struct BlockGroup {
  BlockBatch batch;
  int order;  ///< The first block's, without padding.
  bool by_eigenvectors;
  std::unique_ptr<SubspaceTracker> tracker;
  DeviceArray<double> tracker_room;
};

/// What the groups use in turn.
struct GroupWorkspace {
  DeviceArray<double> matrices;
  std::optional<DeviceProducts> products;
  std::optional<DenseSolver> solver;
};

/// One call's work on one group.
class GroupProjection final : public TrackedBlock {
 public:
  GroupProjection(BlockGroup& group, GroupWorkspace& workspace, double* values, cudaStream_t stream)
      : group_(group), batch_(group.batch), workspace_(workspace), values_(values), stream_(stream) {}

  void project_exactly() { project(false); }
  void project_iterate(bool inside) {
    inside_ = inside;
    if (group_.tracker) return group_.tracker->project(*this, inside);
    project_directly();
  }

 private:
  /// The workspace holds the unpacked matrix, its projection, and room for the work between.
  MatrixView matrix(int index) const {
    return {workspace_.matrices.data() + index * batch_.entries(), group_.order, group_.order,
            batch_.order()};
  }

  void project(bool may_be_coarse) {
    batch_.measure(values_, may_be_coarse, stream_);
    batch_.unpack(values_, matrix(0).data, stream_);
    if (!group_.by_eigenvectors) {
      project_by_signs(batch_, matrix(0).data, stream_);
      return batch_.pack(matrix(1).data, sign_resolution, values_, stream_);
    }
    if (!workspace_.solver) workspace_.solver.emplace(poll_long_work);
    batch_.unpack(values_, matrix(2).data, stream_);
    workspace_.solver->factor_positive_part(matrix(2), stream_);
    workspace_.products->multiply(1, matrix(2), matrix(2).transposed(), matrix(1), false, stream_);
    batch_.pack(matrix(1).data, 0, values_, stream_);
    poll_long_work();
  }

  Unpacked unpack() override {
    batch_.measure(values_, true, stream_);
    batch_.unpack(values_, matrix(0).data, stream_);
    BlockMeasures measures{};
    copy(batch_.measures(), &measures, sizeof measures, cudaMemcpyDeviceToHost);
    return {matrix(0), measures.norm > 0 && std::isfinite(measures.norm) ? 1.0 : 0.0, measures.change};
  }

  void project_directly() override { project(!inside_); }

  MatrixView project_and_unpack() override {
    project_exactly();
    return matrix(1);
  }

  void write_outer_product(MatrixView factor, bool adds) override {
    workspace_.products->multiply(1, factor, factor.transposed(), matrix(0), adds, stream_, Part::lower);
    batch_.pack(matrix(0).data, 0, values_, stream_);
  }

  void multiply(double factor, MatrixView a, MatrixView b, MatrixView c, bool adds) override {
    workspace_.products->multiply(factor, a, b, c, adds, stream_);
  }

  double* lasting_room(std::size_t size) override {
    if (group_.tracker_room.size() < size) group_.tracker_room = DeviceArray<double>(size);
    return group_.tracker_room.data();
  }

  void upload(const double* from, double* to, std::size_t size) override {
    copy(from, to, size * sizeof(double), cudaMemcpyHostToDevice);
  }

  void download(const double* from, double* to, std::size_t size) override {
    copy(from, to, size * sizeof(double), cudaMemcpyDeviceToHost);
  }

  /// The host's memory is pageable, so an upload has read it by the time it returns.
  void copy(const void* from, void* to, std::size_t bytes, cudaMemcpyKind kind) const {
    if (bytes == 0) return;
    check(cudaMemcpyAsync(to, from, bytes, kind, stream_), "tracking eigenvectors");
    if (kind == cudaMemcpyDeviceToHost) check(cudaStreamSynchronize(stream_), "tracking eigenvectors");
  }

  BlockGroup& group_;
  const BlockBatch& batch_;
  GroupWorkspace& workspace_;
  double* values_;
  cudaStream_t stream_;
  bool inside_ = true;
};

}  // namespace

DenseSemidefiniteLimits DenseSemidefiniteLimits::for_current_gpu() {
  int device = 0;
  int single_over_double = 0;
  check(cudaGetDevice(&device), "finding the current GPU");
  check(cudaDeviceGetAttribute(&single_over_double, cudaDevAttrSingleToDoublePrecisionPerfRatio, device),
        "asking for the GPU's arithmetic rate");
  if (single_over_double <= 2) return {8192, 768, 24};
  return {512, 256, 10};
}

struct DenseSemidefinitePlan::Work {
  std::vector<BlockGroup> groups;
  GroupWorkspace workspace;
};

DenseSemidefinitePlan::DenseSemidefinitePlan(std::span<const SemidefiniteBlock> blocks,
                                             const DenseSemidefiniteLimits& limits)
    : work_(std::make_unique<Work>()) {
  constexpr int most_tracked_vectors = 128;
  std::int64_t room = 0;
  while (!blocks.empty()) {
    const int order = blocks.front().order;
    const bool by_eigenvectors = order > limits.greatest_product_order;
    const bool tracked = order >= limits.least_tracked_order;
    // Padding a block by a third costs less than a batch of its own, whose time is mostly launches.
    const auto joins = [&](SemidefiniteBlock block) { return order <= 128 || 4 * block.order >= 3 * order; };
    const std::size_t count = by_eigenvectors || tracked ? 1 : std::ranges::count_if(blocks, joins);
    const int most_vectors = std::min(order / limits.rows_per_tracked_vector, most_tracked_vectors);
    if (by_eigenvectors && !can_load_dense_solver())
      throw DeviceError("a large semidefinite block needs cuBLAS and cuSOLVER, which cannot be loaded");
    work_->groups.push_back({BlockBatch(blocks.first(count)),
                             order,
                             by_eigenvectors,
                             tracked ? std::make_unique<SubspaceTracker>(order, most_vectors) : nullptr,
                             {}});
    blocks = blocks.subspan(count);
    room = std::max(room, (by_eigenvectors ? 3 : 4) * work_->groups.back().batch.entries());
    if (!work_->workspace.products && (by_eigenvectors || tracked)) work_->workspace.products.emplace();
  }
  work_->workspace.matrices = DeviceArray<double>(room);
}

DenseSemidefinitePlan::~DenseSemidefinitePlan() = default;

void DenseSemidefinitePlan::project(double* values, cudaStream_t stream) {
  for (BlockGroup& group : work_->groups)
    GroupProjection(group, work_->workspace, values, stream).project_exactly();
}

void DenseSemidefinitePlan::project_iterate(double* values, bool inside, cudaStream_t stream) {
  for (BlockGroup& group : work_->groups)
    GroupProjection(group, work_->workspace, values, stream).project_iterate(inside);
}

void DenseSemidefinitePlan::forget(cudaStream_t stream) {
  for (BlockGroup& group : work_->groups) {
    group.batch.forget(stream);
    if (group.tracker) group.tracker->forget();
  }
}

bool DenseSemidefinitePlan::capturable() const {
  const BlockGroup& largest = work_->groups.front();
  return !largest.by_eigenvectors && largest.batch.order() <= greatest_unpolled_gpu_order;
}

bool DenseSemidefinitePlan::iterates_capturable() const {
  return capturable() && !work_->groups.front().tracker;
}

}  // namespace halcone::kernels
