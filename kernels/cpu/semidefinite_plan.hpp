#pragma once

#include <span>
#include <vector>

#include "kernels/cpu/blocked_projection.hpp"
#include "kernels/cpu/semidefinite_projection.hpp"
#include "kernels/cpu/tracked_projection.hpp"
#include "kernels/routes.hpp"

namespace halcone::kernels {

/// Projects semidefinite blocks, given by decreasing order. The largest take all the threads in turn, and the
/// others one thread each. Its members are CpuProjector's, and call poll_long_work if it has much to do.
class CpuSemidefinitePlan {
 public:
  CpuSemidefinitePlan(std::span<const SemidefiniteBlock> blocks, int threads);

  void project(double* values);
  void project_iterate(double* values, bool inside);
  void forget();

 private:
  struct Workspace {
    SemidefiniteProjection small;
    BlockedProjection large;
  };

  /// Calls `work(index, workspace, algebra)` for each block.
  template <class Work>
  void for_each_block(const Work& work);

  void project_block(int index, double* values, Workspace& workspace, DenseAlgebra& algebra);

  std::vector<SemidefiniteBlock> blocks_;
  int threads_;
  Poll poll_;
  std::vector<int> shard_begins_;  ///< With the number of blocks last. Earlier blocks take all the threads.
  std::vector<Workspace> workspaces_;       ///< One for each thread.
  std::vector<TrackedProjection> tracked_;  ///< For the first blocks.
};

}  // namespace halcone::kernels
