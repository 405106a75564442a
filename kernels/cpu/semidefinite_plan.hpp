#pragma once

#include <span>
#include <vector>

#include "kernels/cpu/semidefinite_projection.hpp"
#include "kernels/routes.hpp"

namespace halcone::kernels {

/// Projects semidefinite blocks, given by decreasing order, each on one thread. It keeps nothing between
/// calls.
class CpuSemidefinitePlan {
 public:
  CpuSemidefinitePlan(std::span<const SemidefiniteBlock> blocks, int threads);

  void project(double* values);

 private:
  std::vector<SemidefiniteBlock> blocks_;
  std::vector<int> shard_begins_;                   ///< With the number of blocks last.
  std::vector<SemidefiniteProjection> workspaces_;  ///< One for each thread.
};

}  // namespace halcone::kernels
