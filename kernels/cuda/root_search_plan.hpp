#pragma once

#include <vector>

#include "kernels/cuda/runtime.hpp"
#include "kernels/routes.hpp"

namespace halcone::kernels {

/// Projects a layout's root-search cones, each from its root of the last call, in one launch for each kind.
class CudaRootSearchPlan {
 public:
  explicit CudaRootSearchPlan(const ConeRoutes& routes);

  void project(double* values, cudaStream_t stream);
  void forget(cudaStream_t stream);

 private:
  std::vector<SoloBatch> batches_;
  DeviceArray<SoloCone> cones_;
  DeviceArray<double> exponents_;
  DeviceArray<double> roots_;
};

}  // namespace halcone::kernels
