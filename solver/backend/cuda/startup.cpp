#include <fmt/format.h>

#include <halcone/kernels/cuda.hpp>
#include <halcone/solver.hpp>

#include "kernels/cuda/runtime.hpp"
#include "kernels/routes.hpp"
#include "solver/backend/cuda/engine.hpp"
#include "solver/backend/device_choice.hpp"

namespace halcone {

std::unique_ptr<Backend> make_cuda_backend(const Problem& problem, kernels::ProductPath path,
                                           kernels::Stream stream, int threads) {
  kernels::require_gpu_can_project(problem.variables.cones);
  kernels::require_gpu_can_project(problem.rows.cones);
  std::size_t free = 0;
  std::size_t total = 0;
  kernels::check(cudaMemGetInfo(&free, &total), "starting");
  try {
    return make_cuda_engine(problem, path, stream, threads);
  } catch (const DeviceError& error) {
    // The estimate errs high, so it explains a failure but does not forbid the attempt.
    const std::int64_t needed = device_bytes_needed(problem);
    if (needed <= static_cast<std::int64_t>(free)) throw;
    throw DeviceError(fmt::format("the problem needs up to {} bytes on the GPU, and {} are free ({})", needed,
                                  free, error.what()));
  }
}

void prepare_gpu(int gpu) noexcept {
  try {
    const kernels::GpuScope scope(find_gpu({.device = Device::cuda, .gpu = gpu}).ordinal);
    // Setting up a problem of one entry loads the kernels.
    Problem problem{.objective = {1}, .constraints = {1, 1, {0, 1}, {0}, {1}}};
    problem.rows.add_bounded(1, infinity);
    problem.variables.add_bounded(0, infinity);
    make_cuda_backend(problem)->choose_scales(Deadline::max());
  } catch (const std::exception&) {
    // The solve will meet the same fault, and can report it.
  }
}

}  // namespace halcone
