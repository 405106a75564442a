#include <algorithm>
#include <optional>
#include <vector>

#include <halcone/kernels/projection.hpp>

#include "kernels/cuda/dense_semidefinite_plan.hpp"
#include "kernels/cuda/jacobi_plan.hpp"
#include "kernels/cuda/root_search_plan.hpp"
#include "kernels/cuda/second_order_plan.hpp"
#include "kernels/routes.hpp"

namespace halcone::kernels {
namespace {

/// Removes the blocks above `order` from the front of `blocks`, and returns them.
std::span<const SemidefiniteBlock> take_above(std::span<const SemidefiniteBlock>& blocks, int order) {
  const auto taken =
      blocks.first(std::ranges::count_if(blocks, [&](auto block) { return block.order > order; }));
  blocks = blocks.subspan(taken.size());
  return taken;
}

}  // namespace

struct CudaProjector::Plan {
  std::optional<CudaSecondOrderPlan> second_order;
  std::optional<CudaRootSearchPlan> root_search;
  std::optional<DenseSemidefinitePlan> large_semidefinite;
  std::vector<JacobiPlan> small_semidefinite;

  void project_all_but_large_blocks(double* values, Stream stream) {
    if (second_order) second_order->project(values, stream);
    if (root_search) root_search->project(values, stream);
    for (JacobiPlan& small : small_semidefinite) small.project(values, stream);
  }
};

CudaProjector::CudaProjector(std::span<const Cone> cones, const PowerWeights& weights)
    : plan_(std::make_unique<Plan>()) {
  const ConeRoutes routes = route_cones(cones, weights);
  require_gpu_can_project(cones);
  int device = 0;
  check(cudaGetDevice(&device), "looking for a GPU");
  if (!routes.second_order.empty()) plan_->second_order.emplace(routes.second_order);
  if (!routes.solo.empty()) plan_->root_search.emplace(routes);

  std::span<const SemidefiniteBlock> blocks = routes.semidefinite;
  if (const auto large = take_above(blocks, JacobiPlan::greatest_order()); !large.empty()) {
    plan_->large_semidefinite.emplace(large, DenseSemidefiniteLimits::for_current_gpu());
  }
  // Two launches at most, so that one block of middling order does not slow down many small ones.
  for (const int order : {greatest_jacobi_order / 2, 0}) {
    if (const auto small = take_above(blocks, order); !small.empty())
      plan_->small_semidefinite.emplace_back(small);
  }
}

CudaProjector::CudaProjector(CudaProjector&&) noexcept = default;
CudaProjector& CudaProjector::operator=(CudaProjector&&) noexcept = default;
CudaProjector::~CudaProjector() = default;

void CudaProjector::project(double* values, Stream stream) {
  plan_->project_all_but_large_blocks(values, stream);
  if (auto& large = plan_->large_semidefinite) large->project(values, stream);
}

void CudaProjector::project_iterate(double* values, bool inside, Stream stream) {
  plan_->project_all_but_large_blocks(values, stream);
  if (auto& large = plan_->large_semidefinite) large->project_iterate(values, inside, stream);
}

void CudaProjector::forget(Stream stream) {
  Plan& plan = *plan_;
  if (plan.root_search) plan.root_search->forget(stream);
  for (JacobiPlan& small : plan.small_semidefinite) small.forget(stream);
  if (plan.large_semidefinite) plan.large_semidefinite->forget(stream);
}

bool CudaProjector::capturable() const {
  const auto& large = plan_->large_semidefinite;
  return !large || large->capturable();
}

bool CudaProjector::iterates_capturable() const {
  const auto& large = plan_->large_semidefinite;
  return !large || large->iterates_capturable();
}

}  // namespace halcone::kernels
