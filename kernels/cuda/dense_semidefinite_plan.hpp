#pragma once

#include <memory>
#include <span>

#include "kernels/cuda/runtime.hpp"
#include "kernels/routes.hpp"

namespace halcone::kernels {

/// The orders at which one way of projecting a block gives way to the next.
struct DenseSemidefiniteLimits {
  /// Matrix products take many times the arithmetic of an eigensolver, so beyond this order cuSOLVER's is
  /// used.
  int greatest_product_order;

  /// From this order a SubspaceTracker follows a block's iterates, with at most a vector for every so many
  /// rows.
  int least_tracked_order;
  int rows_per_tracked_vector;

  static DenseSemidefiniteLimits for_current_gpu();
};

/// Projects semidefinite blocks that are too large for shared memory. Its members are CudaProjector's.
class DenseSemidefinitePlan {
 public:
  /// `blocks` come by decreasing order.
  DenseSemidefinitePlan(std::span<const SemidefiniteBlock> blocks, const DenseSemidefiniteLimits& limits);
  ~DenseSemidefinitePlan();

  void project(double* values, cudaStream_t stream);
  void project_iterate(double* values, bool inside, cudaStream_t stream);
  void forget(cudaStream_t stream);
  bool capturable() const;
  bool iterates_capturable() const;

 private:
  struct Work;
  std::unique_ptr<Work> work_;
};

}  // namespace halcone::kernels
