// Cases tagged [thorough] launch the same kernels as the rest thousands of times; leave them out under a
// sanitizer.
#include <memory>

#include <halcone/kernels/projection.hpp>

#include "kernels/cuda/dense_semidefinite_plan.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/routes.hpp"
#include "tests/kernels/cone_properties.hpp"
#include "tests/kernels/drifting_block.hpp"
#include "tests/support/test.hpp"

namespace halcone::test {
namespace {

using kernels::check;
using kernels::CudaProjector;

/// Wraps `launch(values, stream)` in the copies to and from the device.
template <class Launch>
auto through_device(const Launch& launch) {
  return [launch](const std::vector<double>& values) {
    const kernels::DeviceArray<double> device(values);
    launch(device.data(), cudaStreamPerThread);
    return device.to_host(cudaStreamPerThread);
  };
}

AnyProjector on_gpu(const ConeLayout& layout) {
  const auto projector = std::make_shared<CudaProjector>(layout.cones, layout.weights);
  return {through_device(
              [projector](double* values, cudaStream_t stream) { projector->project(values, stream); }),
          [projector] { projector->forget(cudaStreamPerThread); }};
}

/// Sends every block to cuSOLVER, which a projector does only at orders too large for a test.
AnyProjector by_cusolver(const ConeLayout& layout) {
  const auto plan = std::make_shared<kernels::DenseSemidefinitePlan>(
      kernels::route_cones(layout.cones, {}).semidefinite, kernels::DenseSemidefiniteLimits{0, 1000, 10});
  REQUIRE_FALSE(plan->capturable());
  return {through_device([plan](double* values, cudaStream_t stream) { plan->project(values, stream); }),
          [] {}};
}

void check_every_property(const MakeProjector& make, const ConeLayout& layout, int warm_steps) {
  check_moreau(make, layout);
  check_extreme_scales(make, layout);
  check_warm_starts(make, layout, warm_steps);
  check_non_finite(make, layout);
}

TEST_CASE("the GPU gives the documented projections", "[gpu]") {
  SKIP_WITHOUT_GPU();
  check_known_projections(on_gpu);
}

TEST_CASE("every way of projecting on the GPU agrees with the CPU", "[gpu]") {
  SKIP_WITHOUT_GPU();
  ConeLayout layout = mixed_layout(3);
  layout.add(ConeKind::power, 3, 70, {1.0, 2.0});
  layout.add(ConeKind::dual_power, 3, 70, {3.0, 1.0});
  for (const int order : {33, 65, 70}) layout.add_semidefinite(order, 1);
  check_against_cpu(on_gpu, layout);

  ConeLayout one_block;
  one_block.add_semidefinite(20, 1);
  check_against_cpu(by_cusolver, one_block);
}

TEST_CASE("exponential and power cones meet Moreau's conditions on the GPU", "[gpu][thorough]") {
  SKIP_WITHOUT_GPU();
  check_moreau(on_gpu, exponential_layout(5000));
  check_moreau(on_gpu, power_layout(300));
}

TEST_CASE("a mix of cones is projected on the GPU", "[gpu][thorough]") {
  SKIP_WITHOUT_GPU();
  check_every_property(on_gpu, mixed_layout(10), 70);
}

TEST_CASE("small semidefinite blocks are projected on the GPU", "[gpu][thorough]") {
  SKIP_WITHOUT_GPU();
  ConeLayout layout;
  for (const int order : {1, 2, 3, 4, 5, 9}) layout.add_semidefinite(order, 30);
  for (const int order : {16, 17, 32, 33, 64}) layout.add_semidefinite(order, 2);
  check_every_property(on_gpu, layout, 4);
}

TEST_CASE("large semidefinite blocks are projected by matrix products", "[gpu][thorough]") {
  SKIP_WITHOUT_GPU();
  ConeLayout layout;
  for (const int order : {65, 128, 70}) layout.add_semidefinite(order, 1);
  check_every_property(on_gpu, layout, 2);

  ConeLayout several_batches;
  for (const int order : {200, 300, 250, 66}) several_batches.add_semidefinite(order, 2);
  check_against_cpu(on_gpu, several_batches);
}

TEST_CASE("the largest semidefinite blocks are projected by cuSOLVER", "[gpu][thorough]") {
  SKIP_WITHOUT_GPU();
  ConeLayout layout;
  for (const int order : {9, 40}) layout.add_semidefinite(order, 1);
  check_every_property(by_cusolver, layout, 2);
}

TEST_CASE("iterates are projected on the GPU as accurately as their changes ask", "[gpu]") {
  SKIP_WITHOUT_GPU();
  constexpr int order = 203;
  const std::vector<kernels::SemidefiniteBlock> blocks{{0, order}};
  const kernels::DenseSemidefiniteLimits by_signs{order, order + 1, 10}, tracked{order, order, 10},
      tracked_from_cusolver{0, order, 10};
  for (const auto& limits : {by_signs, tracked, tracked_from_cusolver}) {
    kernels::DenseSemidefinitePlan plan(blocks, limits);
    const auto project = [&](const std::vector<double>& point, bool inside) {
      return through_device(
          [&](double* values, cudaStream_t stream) { plan.project_iterate(values, inside, stream); })(point);
    };
    for (const int few : {5, order / 2}) {
      for (const double scale : {1.0, 1e-180, -1e180}) {
        plan.forget(cudaStreamPerThread);
        const std::vector<double> last = check_iterates(project, order, few, scale);
        plan.forget(cudaStreamPerThread);
        CHECK((check_iterates(project, order, few, scale) == last));
      }
    }
  }
}

TEST_CASE("a captured projection repeats a direct one", "[gpu]") {
  SKIP_WITHOUT_GPU();
  ConeLayout layout = mixed_layout(1);
  for (const int order : {33, 70}) layout.add_semidefinite(order, 1);
  CudaProjector projector(layout.cones, layout.weights);
  REQUIRE(projector.capturable());
  const std::vector<double> point = random_point(layout, 1);
  const kernels::DeviceArray<double> values(point.size());

  cudaStream_t stream = cudaStreamPerThread;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "starting a capture");
  projector.project(values.data(), stream);
  check(cudaStreamEndCapture(stream, &graph), "ending a capture");
  check(cudaGraphInstantiate(&replay, graph, 0), "instantiating a graph");

  const std::vector<double> expected = on_gpu(layout).project(point);
  for (int round = 0; round < 2; ++round) {
    check(cudaMemcpyAsync(values.data(), point.data(), point.size() * sizeof(double), cudaMemcpyHostToDevice,
                          stream),
          "copying");
    check(cudaGraphLaunch(replay, stream), "replaying a graph");
    const bool repeats = values.to_host(stream) == expected;
    CHECK(repeats);
    projector.forget(stream);
  }
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
}

}  // namespace
}  // namespace halcone::test
