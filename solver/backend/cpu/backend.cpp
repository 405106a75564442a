#include "kernels/cpu/executor.hpp"
#include "solver/backend/engine.hpp"

namespace halcone {

std::unique_ptr<Backend> make_cpu_backend(const Problem& problem, int threads) {
  return std::make_unique<Engine<kernels::CpuExecutor>>(problem, threads);
}

}  // namespace halcone
