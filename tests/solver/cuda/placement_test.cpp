#include <cuda.h>

#include <atomic>
#include <chrono>
#include <future>
#include <thread>

#include <halcone/solver.hpp>

#include "kernels/cuda/libraries.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/gpu_scope.hpp"
#include "tests/solver/planted.hpp"
#include "tests/support/test.hpp"

namespace halcone::test {
namespace {

struct OwnStream {
  OwnStream() { kernels::check(cudaStreamCreate(&handle), "creating a stream"); }
  OwnStream(const OwnStream&) = delete;
  ~OwnStream() { cudaStreamDestroy(handle); }

  cudaStream_t handle = nullptr;
};

Solution solve_on(kernels::Stream stream, unsigned seed = 1) {
  return Solver(plant({.cones = Cones::all, .seed = seed}).problem,
                {.device = Device::cuda, .stream = stream})
      .solve();
}

TEST_CASE("Any stream gives the same answer, even one that solvers share", "[gpu]") {
  SKIP_WITHOUT_GPU();
  const OwnStream stream;
  const Solution expected = solve_on(nullptr);
  REQUIRE(expected.status == Status::optimal);
  for (cudaStream_t given : {stream.handle, cudaStreamLegacy, cudaStreamPerThread}) {
    auto beside = std::async(std::launch::async, solve_on, given, 2);
    CHECK(solve_on(given).primal == expected.primal);
    CHECK(beside.get().primal == solve_on(nullptr, 2).primal);
  }
}

TEST_CASE("A solve waits for what is ahead of it in the caller's stream", "[gpu]") {
  SKIP_WITHOUT_GPU();
  const OwnStream stream;
  // The finish's answer would be repeated without any work on the GPU.
  Solver solver(plant({}).problem, {.device = Device::cuda, .stream = stream.handle, .method = Method::pdhg});
  solver.solve();
  std::atomic<bool> done = false;
  const auto dawdle = [](void* flag) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    *static_cast<std::atomic<bool>*>(flag) = true;
  };
  kernels::check(cudaLaunchHostFunc(stream.handle, dawdle, &done), "queueing a function");
  solver.solve();
  CHECK(done);
  kernels::check(cudaStreamSynchronize(stream.handle), "waiting");
}

TEST_CASE("A solver keeps to its GPU as it passes between threads", "[gpu]") {
  SKIP_WITHOUT_GPU();
  const Planted planted = plant({.cones = Cones::all});
  const int before = kernels::current_gpu();
  Solver solver(planted.problem,
                {.tolerance = 1e-3, .device = Device::cuda, .gpu = kernels::count_gpus() - 1});
  CHECK(solver.solve().device == "cuda");
  CHECK(kernels::current_gpu() == before);

  Options tighter = solver.options();
  tighter.tolerance = 1e-8;
  solver.set_options(tighter);
  auto elsewhere = std::async(std::launch::async, [&] { return Solver(std::move(solver)).solve(); });
  CHECK(elsewhere.get().primal_objective == Approx(planted.objective).epsilon(1e-6));
}

TEST_CASE("A thread that had chosen no GPU has none after a solve", "[gpu]") {
  SKIP_WITHOUT_GPU();
  const auto context_after_solve = [] {
    Solver(tiny_lp(), {.device = Device::cuda, .gpu = kernels::count_gpus() - 1}).solve();
    CUcontext context = nullptr;
    DRIVER(cuCtxGetCurrent)(&context);
    return context;
  };
  CHECK(std::async(std::launch::async, context_after_solve).get() == nullptr);
}

TEST_CASE("A solver changes device and keeps its point", "[gpu]") {
  SKIP_WITHOUT_GPU();
  Solver solver(plant({}).problem, {.tolerance = 1e-8, .device = Device::cuda});
  solver.solve();
  for (const Device device : {Device::cpu, Device::cuda}) {
    solver.set_options({.tolerance = 1e-6, .device = device});
    const Solution solution = solver.solve();
    CHECK(solution.device == (device == Device::cpu ? "cpu" : "cuda"));
    CHECK(solution.iterations <= 1);
  }
}

TEST_CASE("A GPU that the machine lacks is an error, even if none would be used", "[gpu]") {
  SKIP_WITHOUT_GPU();
  const int beyond = kernels::count_gpus();
  for (const Device device : {Device::cuda, Device::automatic}) {
    Solver solver(tiny_lp(), {.device = device, .gpu = beyond});
    CHECK_THROWS_WITH(solver.solve(), ContainsSubstring("GPU " + std::to_string(beyond) + " was asked for"));
    solver.set_options({.device = device, .gpu = 0});
    CHECK(solver.solve().status == Status::optimal);
  }
  prepare_gpu(beyond);
}

}  // namespace
}  // namespace halcone::test
