#include "kernels/cpu/executor.hpp"
#include "solver/backend/engine.hpp"

namespace halcone {

std::unique_ptr<Backend> make_cpu_backend(const Problem& problem, int threads, Deadline deadline) {
  struct OutOfTime {};
  const auto until = std::make_shared<Deadline>(deadline);
  const kernels::Poll poll = [until] {
    if (has_passed(*until)) throw OutOfTime{};
  };
  try {
    auto backend =
        std::make_unique<Engine<kernels::CpuExecutor>>(problem, split_quadratic(problem), threads, poll);
    *until = Deadline::max();
    return backend;
  } catch (const OutOfTime&) {
    return nullptr;
  }
}

}  // namespace halcone
