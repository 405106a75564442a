#include "kernels/cpu/root_search_plan.hpp"

#include <algorithm>

#include "kernels/cones/list.hpp"
#include "kernels/cpu/dispatch.hpp"

namespace halcone::kernels {
namespace {

/// Several microseconds of work, which is what it takes to pay for a thread.
constexpr int entries_per_shard = 384;

template <class Shape>
void project_cones(const SoloCone* cones, int count, double* values, const double* exponents, double* roots) {
  run_vectorised([&] {
    for (int i = 0; i < count; ++i) cones[i].project<Shape>(values, exponents, roots[i]);
  });
}

}  // namespace

CpuRootSearchPlan::CpuRootSearchPlan(const ConeRoutes& routes, int threads)
    : cones_(routes.solo),
      exponents_(routes.exponents),
      roots_(cones_.size()),
      threads_(resolve_threads(threads)) {
  for (const SoloBatch& batch : routes.solo_batches) {
    with_root_search_shape(batch.kind, [&](auto shape) {
      for (std::int32_t next = batch.begin; next < batch.end;) {
        const std::int32_t begin = next;
        for (int entries = 0; next < batch.end && entries < entries_per_shard;)
          entries += cones_[next++].size;
        shards_.push_back({project_cones<decltype(shape)>, begin, next - begin});
      }
    });
  }
}

void CpuRootSearchPlan::project(double* values) {
  const auto project_shard = [&](const Shard& shard) {
    shard.project(&cones_[shard.begin], shard.count, values, exponents_.data(), &roots_[shard.begin]);
  };
  if (threads_ == 1 || shards_.size() < 3) {
    std::ranges::for_each(shards_, project_shard);
    return;
  }
#pragma omp parallel for schedule(guided) num_threads(threads_)
  for (const Shard& shard : shards_) project_shard(shard);
}

void CpuRootSearchPlan::forget() { std::ranges::fill(roots_, 0.0); }

}  // namespace halcone::kernels
