#include <halcone/solver.hpp>

#include "kernels/cuda/runtime.hpp"
#include "solver/backend/backend.hpp"
#include "tests/solver/planted.hpp"
#include "tests/support/test.hpp"

namespace halcone::test {

TEST_CASE("A GPU that is too small is reported with the bytes needed and free", "[gpu][fills-gpu]") {
  SKIP_WITHOUT_GPU();
  Solver solver(plant({.rows = 400'000, .columns = 800'000}).problem,
                {.iteration_limit = 1, .device = Device::cuda, .presolve = false});
  prepare_gpu();
  {
    constexpr std::size_t left = 80'000'000;
    std::size_t free = 0;
    std::size_t total = 0;
    kernels::check(cudaMemGetInfo(&free, &total), "asking for the free memory");
    const kernels::DeviceArray<std::byte> hoard(free - left);
    REQUIRE_THROWS_WITH(solver.solve(), ContainsSubstring("needs up to") && ContainsSubstring("are free"));
  }
  CHECK(solver.solve().status == Status::iteration_limit);
}

TEST_CASE("A detour on a full GPU keeps its copies on the host", "[gpu][fills-gpu]") {
  SKIP_WITHOUT_GPU();
  const Planted planted = plant({.rows = 200'000, .columns = 400'000});
  const auto backend = make_cuda_backend(planted.problem);
  REQUIRE(backend->choose_scales(Deadline::max()));
  backend->start_at({std::vector<double>(planted.problem.variables.size(), 1),
                     std::vector<double>(planted.problem.rows.size(), 2)});
  const NamedVectors before = backend->save();
  const auto go_elsewhere = [&] { backend->start_at_best(); };
  backend->make_detour(go_elsewhere);  // This loads the kernels, which takes memory too.

  std::vector<kernels::DeviceArray<std::byte>> hoard;
  for (std::size_t bytes = std::size_t{1} << 36; bytes >= 1 << 20;) {
    try {
      hoard.emplace_back(bytes);
    } catch (const DeviceError&) {
      bytes /= 2;
    }
  }
  backend->make_detour(go_elsewhere);
  CHECK((backend->save() == before));
}

}  // namespace halcone::test
