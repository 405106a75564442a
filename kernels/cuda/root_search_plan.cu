#include "kernels/cuda/root_search_plan.hpp"

#include "kernels/cones/list.hpp"

namespace halcone::kernels {
namespace {

/// Small, so that a few thousand cones spread over the whole device.
constexpr int threads_per_block = 64;

template <class Shape, bool Short>
__global__ void __launch_bounds__(threads_per_block)
    project_solo_cones(const SoloCone* __restrict__ cones, unsigned count, double* __restrict__ values,
                       const double* __restrict__ exponents, double* __restrict__ roots) {
  const unsigned i = blockIdx.x * threads_per_block + threadIdx.x;
  if (i >= count) return;
  const SoloCone cone = cones[i];
  roots[i] = cone.project<Shape, Short>(values, exponents, roots[i]);
}

}  // namespace

CudaRootSearchPlan::CudaRootSearchPlan(const ConeRoutes& routes)
    : batches_(routes.solo_batches),
      cones_(routes.solo),
      exponents_(routes.exponents),
      roots_(std::vector<double>(routes.solo.size())) {}

void CudaRootSearchPlan::project(double* values, cudaStream_t stream) {
  for (const SoloBatch& batch : batches_) {
    const unsigned count = batch.end - batch.begin;
    const unsigned blocks = (count + threads_per_block - 1) / threads_per_block;
    with_root_search_shape(batch.kind, [&](auto shape) {
      using Shape = decltype(shape);
      const auto kernel = batch.is_short ? project_solo_cones<Shape, true> : project_solo_cones<Shape, false>;
      kernel<<<blocks, threads_per_block, 0, stream>>>(cones_.data() + batch.begin, count, values,
                                                       exponents_.data(), roots_.data() + batch.begin);
    });
    check_launch("projecting by root search");
  }
}

void CudaRootSearchPlan::forget(cudaStream_t stream) {
  check(cudaMemsetAsync(roots_.data(), 0, roots_.size() * sizeof(double), stream),
        "resetting the cones' roots");
}

}  // namespace halcone::kernels
