#pragma once

#include <memory>
#include <span>

#include <halcone/cone.hpp>
#include <halcone/kernels/cuda.hpp>

namespace halcone::kernels {

/// Projects onto second-order and rotated second-order cones, which must be valid and in increasing order.
class CudaSecondOrderPlan {
 public:
  /// Plans for the current GPU.
  explicit CudaSecondOrderPlan(std::span<const Cone> cones);
  CudaSecondOrderPlan(CudaSecondOrderPlan&&) noexcept;
  CudaSecondOrderPlan& operator=(CudaSecondOrderPlan&&) noexcept;
  ~CudaSecondOrderPlan();

  /// Only queues kernels, so it may be captured in a graph.
  void project(double* values, Stream stream);

 private:
  struct Work;
  std::unique_ptr<Work> work_;
};

}  // namespace halcone::kernels
