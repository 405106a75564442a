#include "solver/device_choice.hpp"

#include <fmt/core.h>

#include <cmath>

#include <halcone/error.hpp>
#include <halcone/kernels/cuda.hpp>

#include "kernels/cpu/dispatch.hpp"
#include "kernels/sparse/sweep.hpp"

namespace halcone {
namespace {

/// Roughly the nanoseconds that an iteration takes on one CPU core.
double iteration_cost(const Problem& problem) {
  double cost = problem.constraints.nonzeros() + problem.quadratic.nonzeros();
  for (const Domain* domain : {&problem.variables, &problem.rows}) {
    cost += domain->size();
    for (const Cone& cone : domain->cones) {
      if (cone.kind == ConeKind::semidefinite) {
        cost += 10 * std::pow(cone.size, 1.5);
      } else {
        cost += kernels::can_fuse(cone.kind) ? 10 : 50.0 * cone.size;
      }
    }
  }
  return cost;
}

}  // namespace

DeviceChoice choose_device(const Problem& problem, const Options& options) {
  // Starting a GPU takes about as long as a typical solve of this cost takes on the CPU.
  constexpr double break_even_cost = 200'000;
  const int threads = kernels::resolve_threads(options.threads);
  const auto on_cpu = [&](const std::string& why) -> DeviceChoice {
    return {Device::cpu, fmt::format("Device: CPU, up to {} thread{}{}", threads, threads == 1 ? "" : "s", why)};
  };
  if (options.device == Device::cpu) return on_cpu("");
  if (options.device == Device::automatic && iteration_cost(problem) < break_even_cost) {
    return on_cpu(", because the problem is too small to repay starting a GPU");
  }
  const kernels::CudaProbe gpu = kernels::probe_cuda();
  if (options.device == Device::cuda) {
    if (!gpu.usable) throw DeviceError("the GPU was asked for, but: " + gpu.description);
    return {Device::cuda, "Device: " + gpu.description};
  }
  if (!gpu.usable) return on_cpu(": " + gpu.description);
  return {Device::cuda, fmt::format("Device: {}, because the problem is large enough to repay starting it", gpu.description)};
}

std::int64_t device_bytes_needed(const Problem& problem) {
  std::int64_t bytes = 28 * problem.constraints.nonzeros() + 13 * problem.quadratic.nonzeros();
  if (problem.quadratic.nonzeros() > 0) bytes += 120L * problem.variables.size();
  for (const Domain* domain : {&problem.variables, &problem.rows}) {
    bytes += 120L * domain->size();
    for (const Cone& cone : domain->cones) {
      if (cone.kind == ConeKind::semidefinite) bytes += 160L * cone.size;  // eigenvectors and workspace
    }
  }
  return bytes;
}

}  // namespace halcone
