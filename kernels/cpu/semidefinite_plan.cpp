#include "kernels/cpu/semidefinite_plan.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "kernels/cpu/threads.hpp"
#include "kernels/long_work.hpp"

namespace halcone::kernels {
namespace {

/// On one thread the unblocked projection is the faster while the matrix stays in the cache. So it is used as
/// long as it needs no poll.
constexpr int least_blocked_projection_order = least_polled_order;

/// About as many operations of a matrix product as take the time of a projection.
double projection_operations(double order) { return 8 * order * order * (order + 100); }

}  // namespace

CpuSemidefinitePlan::CpuSemidefinitePlan(std::span<const SemidefiniteBlock> blocks, int threads)
    : blocks_(blocks.begin(), blocks.end()), threads_(resolve_threads(threads)) {
  double operations = 0;
  for (const SemidefiniteBlock& block : blocks_) {
    operations += projection_operations(block.order);
    if (block.order >= least_cpu_tracked_order) tracked_.emplace_back(block.order);
  }
  poll_ = operations >= projection_operations(least_polled_order) ? poll_long_work : never_stop;

  // A block is left to one thread if the others have enough to do meanwhile, and if it is soon done, since
  // only the calling thread hears a poll.
  constexpr int greatest_order_for_one_thread = 1024;
  const int count = static_cast<int>(blocks_.size());
  int next = 0;
  for (; next < count && blocks_[next].order >= least_cpu_tracked_order; ++next) {
    const double own = projection_operations(blocks_[next].order);
    // An unblocked projection has one thread anyway, so such a block gains from more only while it is
    // tracked.
    const double gain = blocks_[next].order < least_blocked_projection_order ? 1.3 : std::min(threads_, 4);
    if (blocks_[next].order <= greatest_order_for_one_thread && own * gain <= operations) break;
    operations -= own;
  }

  // A shard is several microseconds of work, which is the least that is worth giving to a thread.
  constexpr std::int64_t entries_per_shard = 256;
  while (next < count) {
    shard_begins_.push_back(next);
    for (std::int64_t entries = 0; next < count && entries < entries_per_shard; ++next) {
      entries += std::int64_t{blocks_[next].order} * blocks_[next].order;
    }
  }
  workspaces_.resize(std::clamp(static_cast<int>(shard_begins_.size()), 1, threads_));
  shard_begins_.push_back(count);
}

void CpuSemidefinitePlan::project_block(int index, double* values, Workspace& workspace,
                                        DenseAlgebra& algebra) {
  const auto [start, order] = blocks_[index];
  if (order >= least_blocked_projection_order) return workspace.large.project(values + start, order, algebra);
  workspace.small.project(values + start, order);
  algebra.count(projection_operations(order));
}

template <class Work>
void CpuSemidefinitePlan::for_each_block(const Work& work) {
  DenseAlgebra on_all_threads(threads_, poll_);
  for (int i = 0; i < shard_begins_.front(); ++i) work(i, workspaces_[0], on_all_threads);

  const int shards = static_cast<int>(shard_begins_.size()) - 1;
  const int workers = static_cast<int>(workspaces_.size());
  std::atomic<int> next_shard = workers;
  std::atomic<bool> abandoned = false;
  for_each_share(workers, [&](int worker) {
    DenseAlgebra on_one_thread(1, poll_);
    try {
      for (int shard = worker; shard < shards && !abandoned; shard = next_shard++) {
        for (int i = shard_begins_[shard]; i < shard_begins_[shard + 1]; ++i)
          work(i, workspaces_[worker], on_one_thread);
      }
    } catch (...) {
      abandoned = true;
      throw;
    }
  });
}

void CpuSemidefinitePlan::project(double* values) {
  for_each_block([&](int i, Workspace& workspace, DenseAlgebra& algebra) {
    project_block(i, values, workspace, algebra);
  });
}

void CpuSemidefinitePlan::project_iterate(double* values, bool inside) {
  for_each_block([&](int i, Workspace& workspace, DenseAlgebra& algebra) {
    const auto directly = [&] { project_block(i, values, workspace, algebra); };
    if (i >= std::ssize(tracked_)) return directly();
    tracked_[i].project(values + blocks_[i].start, inside, algebra, directly);
  });
}

void CpuSemidefinitePlan::forget() {
  for (TrackedProjection& tracked : tracked_) tracked.forget();
}

}  // namespace halcone::kernels
