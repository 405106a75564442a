#include <halcone/solver.hpp>

#include "kernels/cuda/runtime.hpp"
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

}  // namespace halcone::test
