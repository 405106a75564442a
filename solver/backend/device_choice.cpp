#include "solver/backend/device_choice.hpp"

#include <fmt/format.h>

#include <limits>

#include <halcone/error.hpp>

#include "solver/core/parameters.hpp"
#include "solver/core/work.hpp"

namespace halcone {

double iteration_cost(const Problem& problem) {
  double cost = problem.constraints.nonzeros() + problem.quadratic.nonzeros();
  for (const Domain* domain : {&problem.variables, &problem.rows}) {
    cost += domain->size();
    for (const Cone& cone : domain->cones) cost += projection_work(cone);
  }
  return cost;
}

std::int64_t iterations_before_gpu(const Problem& problem) {
  const double cost = iteration_cost(problem);
  if (cost < Parameters::gpu_iteration_time) return std::numeric_limits<std::int64_t>::max();
  const double iterations = Parameters::cpu_time_before_gpu / cost;
  return iterations < Parameters::iterations_of_a_short_solve ? 0 : static_cast<std::int64_t>(iterations);
}

std::int64_t device_bytes_needed(const Problem& problem) {
  std::int64_t bytes = 28 * problem.constraints.nonzeros() + 13 * problem.quadratic.nonzeros();
  if (problem.quadratic.nonzeros() > 0) bytes += 120L * problem.variables.size();
  for (const Domain* domain : {&problem.variables, &problem.rows}) {
    bytes += 130L * domain->size();
    for (const Cone& cone : domain->cones) {
      if (cone.kind == ConeKind::semidefinite) bytes += 160L * cone.size;  // eigenvectors and workspace
    }
  }
  return bytes;
}

kernels::ProductPath product_path(const Options& options) {
  return options.products == Products::cusparse ? kernels::ProductPath::cusparse
                                                : kernels::ProductPath::automatic;
}

Gpu find_gpu(const Options& options) {
  const int count = kernels::count_gpus();
  if (count > 0 && options.gpu >= count) {
    throw DeviceError(
        fmt::format("GPU {} was asked for, but the highest ordinal is {}", options.gpu, count - 1));
  }
  Gpu gpu;
  try {
    const kernels::GpuScope scope(count > 0 ? options.gpu : -1);
    const kernels::CudaProbe probe = kernels::probe_cuda();
    gpu = {probe.usable ? kernels::current_gpu() : -1, probe.description};
  } catch (const DeviceError& error) {
    gpu.description = error.what();
  }
  if (!gpu.usable() && options.device == Device::cuda)
    throw DeviceError("the GPU was asked for, but: " + gpu.description);
  return gpu;
}

void DestroyOn::operator()(Backend* backend) const noexcept {
  std::unique_ptr<Backend> owner(backend);
  try {
    const kernels::GpuScope scope(gpu);
    owner.reset();
  } catch (const DeviceError&) {
    // The GPU has gone, and the host's share is still freed.
  }
}

void DeviceChoice::check_request() {
  // A machine with any GPU has an ordinal 0, so that one need not cost a start of the driver.
  if (options_.device == Device::cuda || (options_.device == Device::automatic && options_.gpu > 0))
    has_gpu();
  if (options_.device == Device::cuda) on_gpu_ = true;
}

bool DeviceChoice::has_gpu() {
  if (!gpu_) gpu_ = find_gpu(options_);
  return gpu_->usable();
}

std::int64_t DeviceChoice::iterations_until_gpu(const Problem& problem) const {
  const bool may_move = options_.device == Device::automatic && !on_gpu_ && (!gpu_ || gpu_->usable());
  return may_move ? iterations_before_gpu(problem) : std::numeric_limits<std::int64_t>::max();
}

bool DeviceChoice::starts_on_gpu(const Problem& problem) {
  if (options_.device != Device::automatic) return options_.device == Device::cuda;
  return iteration_cost(problem) >= Parameters::cost_that_stays_on_gpu && has_gpu();
}

PlacedBackend DeviceChoice::make_backend(const Problem& problem, std::int64_t iterations, Deadline deadline,
                                         const kernels::Poll& poll) {
  if (on_gpu_ || iterations >= iterations_until_gpu(problem)) {
    if (PlacedBackend backend = try_gpu(problem, iterations)) return backend;
  }
  if (options_.device == Device::cpu) {
    say("CPU");
  } else if (gpu_ && !gpu_->usable()) {
    say("CPU, as a GPU is not to be had: " + gpu_->description);
  } else {
    say("CPU, because the problem is too small to repay starting a GPU at once");
  }
  return PlacedBackend(make_cpu_backend(problem, options_.threads, deadline, poll).release());
}

PlacedBackend DeviceChoice::try_gpu(const Problem& problem, std::int64_t iterations) {
  if (!has_gpu()) return nullptr;
  PlacedBackend backend(nullptr, {gpu_->ordinal});
  try {
    const kernels::GpuScope scope(gpu_->ordinal);
    backend.reset(
        make_cuda_backend(problem, product_path(options_), options_.stream, options_.threads).release());
  } catch (const DeviceError& error) {
    if (options_.device == Device::cuda) throw;
    gpu_ = Gpu{.description = error.what()};
    on_gpu_ = false;
    return nullptr;
  }
  const char* why = on_gpu_          ? ""
                    : iterations > 0 ? ", because the solve has run long enough to repay starting it"
                                     : ", because the problem is large enough to repay starting it";
  on_gpu_ = true;
  say(gpu_->description + why + (options_.products == Products::cusparse ? "; products by cuSPARSE" : ""));
  return backend;
}

void DeviceChoice::reset() {
  gpu_.reset();
  on_gpu_ = false;
}

void DeviceChoice::say(const std::string& message) const {
  if (options_.on_message) options_.on_message(Severity::note, "Device: " + message);
}

}  // namespace halcone
