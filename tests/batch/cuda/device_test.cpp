#include <cuda_runtime_api.h>

#include <thread>

#include "tests/batch/support.hpp"
#include "tests/solver/planted.hpp"
#include "tests/support/test.hpp"

using namespace halcone;
using namespace halcone::test;

TEST_CASE("batches on other threads, on a given stream and in chunks get the same answers", "[gpu][large]") {
  SKIP_WITHOUT_GPU();
  Batch batch =
      vary(plant({.rows = 12, .columns = 16, .cones = Cones::small_second_order, .seed = 3}).problem, 7);
  const std::vector<Solution> expected =
      solve_batch(batch.problem, batch.scenarios, {.device = Device::cuda});
  constexpr std::size_t more_than_slots = 40'000;
  while (batch.scenarios.size() < more_than_slots)
    batch.scenarios.push_back(batch.scenarios[batch.scenarios.size() % 7]);

  cudaStream_t stream = nullptr;
  REQUIRE(cudaStreamCreate(&stream) == cudaSuccess);
  std::vector<Solution> on_stream;
  std::jthread other([&] {
    on_stream =
        solve_batch(batch.problem, batch.scenarios, {.device = Device::cuda, .gpu = 0, .stream = stream});
  });
  const std::vector<Solution> here = solve_batch(batch.problem, batch.scenarios, {.device = Device::cuda});
  other.join();
  CHECK(cudaStreamDestroy(stream) == cudaSuccess);

  CHECK(here.at(0).device == "cuda");
  std::size_t same = 0;
  for (std::size_t k = 0; k < more_than_slots; ++k)
    same += same_bits(here[k], expected[k % 7]) && same_bits(on_stream.at(k), here[k]);
  CHECK(same == more_than_slots);
}
