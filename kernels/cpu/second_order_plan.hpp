#pragma once

#include <memory>
#include <span>

#include <halcone/cone.hpp>

namespace halcone::kernels {

/// Projects onto second-order and rotated second-order cones, which must be valid and in increasing order.
class CpuSecondOrderPlan {
 public:
  /// `threads` = 0 uses every core. Results do not depend on the number of threads.
  CpuSecondOrderPlan(std::span<const Cone> cones, int threads);
  CpuSecondOrderPlan(CpuSecondOrderPlan&&) noexcept;
  CpuSecondOrderPlan& operator=(CpuSecondOrderPlan&&) noexcept;
  ~CpuSecondOrderPlan();

  void project(double* values);

 private:
  struct Work;
  std::unique_ptr<Work> work_;
};

}  // namespace halcone::kernels
