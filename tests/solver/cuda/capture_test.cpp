#include <thread>

#include "kernels/cuda/queue.hpp"
#include "tests/support/test.hpp"

namespace halcone::test {

TEST_CASE("Work still runs, once, when another thread spoils its capture", "[gpu]") {
  SKIP_WITHOUT_GPU();
  kernels::Queue queue;
  const std::vector<double> one{1};
  const kernels::DeviceArray<double> step{std::span(one)};
  const kernels::DeviceArray<double> total{std::span(one)};
  queue.axpy(1, 0, step.data(), total.data());
  int calls = 0;
  const auto work = [&] {
    if (calls++ == 0) std::jthread([] { cudaDeviceSynchronize(); }).join();
    queue.axpy(1, 1, step.data(), total.data());
  };
  for (int round = 0; round < 3; ++round) queue.replay(7, work);
  CHECK(total.to_host(queue.stream()).at(0) == 4);
}

}  // namespace halcone::test
