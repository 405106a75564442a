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
  Plan& plan = *plan_;
  if (plan.second_order) plan.second_order->project(values);
  if (plan.root_search) plan.root_search->project(values);
  if (plan.semidefinite) plan.semidefinite->project(values);
}

void CpuProjector::forget() {
  if (auto& root_search = plan_->root_search) root_search->forget();
}

}  // namespace halcone::kernels
