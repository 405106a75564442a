#include <optional>

#include <halcone/kernels/projection.hpp>

#include "kernels/cpu/root_search_plan.hpp"
#include "kernels/cpu/second_order_plan.hpp"
#include "kernels/cpu/semidefinite_plan.hpp"
#include "kernels/routes.hpp"

namespace halcone::kernels {

struct CpuProjector::Plan {
  std::optional<CpuSecondOrderPlan> second_order;
  std::optional<CpuRootSearchPlan> root_search;
  std::optional<CpuSemidefinitePlan> semidefinite;

  void project_other_cones(double* values) {
    if (second_order) second_order->project(values);
    if (root_search) root_search->project(values);
  }
};

CpuProjector::CpuProjector(std::span<const Cone> cones, const PowerWeights& weights, int threads)
    : plan_(std::make_unique<Plan>()) {
  const ConeRoutes routes = route_cones(cones, weights);
  if (!routes.second_order.empty()) plan_->second_order.emplace(routes.second_order, threads);
  if (!routes.solo.empty()) plan_->root_search.emplace(routes, threads);
  if (!routes.semidefinite.empty()) plan_->semidefinite.emplace(routes.semidefinite, threads);
}

CpuProjector::CpuProjector(CpuProjector&&) noexcept = default;
CpuProjector& CpuProjector::operator=(CpuProjector&&) noexcept = default;
CpuProjector::~CpuProjector() = default;

void CpuProjector::project(double* values) {
  plan_->project_other_cones(values);
  if (auto& semidefinite = plan_->semidefinite) semidefinite->project(values);
}

void CpuProjector::project_iterate(double* values, bool inside) {
  plan_->project_other_cones(values);
  if (auto& semidefinite = plan_->semidefinite) semidefinite->project_iterate(values, inside);
}

void CpuProjector::forget() {
  if (auto& root_search = plan_->root_search) root_search->forget();
  if (auto& semidefinite = plan_->semidefinite) semidefinite->forget();
}

}  // namespace halcone::kernels
