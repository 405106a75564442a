#pragma once

#include <span>
#include <vector>

#include "kernels/cpu/blocked_projection.hpp"
#include "kernels/cpu/semidefinite_projection.hpp"
#include "kernels/routes.hpp"

namespace halcone::kernels {

/// Projects semidefinite blocks, given by decreasing order. The largest take all the threads in turn, and the
/// others one thread each. It keeps nothing between calls, and calls poll_long_work if it has much to do.
class CpuSemidefinitePlan {
 public:
  CpuSemidefinitePlan(std::span<const SemidefiniteBlock> blocks, int threads);

  void project(double* values);

 private:
  struct Workspace {
    SemidefiniteProjection small;
    BlockedProjection large;
  };

  void project_block(int index, double* values, Workspace& workspace, DenseAlgebra& algebra);

  std::vector<SemidefiniteBlock> blocks_;
  int threads_;
  Poll poll_;
  std::vector<int> shard_begins_;  ///< With the number of blocks last. Earlier blocks take all the threads.
  std::vector<Workspace> workspaces_;  ///< One for each thread.
};

}  // namespace halcone::kernels
