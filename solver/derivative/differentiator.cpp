#include "solver/derivative/differentiator.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "solver/backend/device_choice.hpp"
#include "solver/core/validate.hpp"
#include "solver/derivative/on_host.hpp"

namespace halcone::implicit {

using tables::Field;

Differentiator::Differentiator(const Problem& problem) : problem_(problem) {
  if (!tables::fits_in_structure(problem))
    throw InvalidInput("the problem is too large to differentiate: the limit is about 10⁹ nonzeros");
}

Differentiator::~Differentiator() { leave_gpu(); }

void Differentiator::leave_gpu() noexcept {
  if (!gpu_) return;
  try {
    const kernels::GpuScope scope(gpu_->ordinal);
    gpu_.reset();
  } catch (const DeviceError&) {
    gpu_.reset();
  }
}

const tables::Structure& Differentiator::host_structure() {
  return host_structure_ ? *host_structure_
                         : host_structure_.emplace(tables::place_structure(problem_, host_memory_));
}

std::vector<Outcome> Differentiator::run_on_gpu(int ordinal, const Request& request, const Options& options,
                                                Clock::time_point started) {
  const auto make_memory = [&] { return kernels::make_cuda_memory(options.stream); };
  if (gpu_ && gpu_->ordinal != ordinal) leave_gpu();
  if (!gpu_) {
    std::unique_ptr<kernels::StreamMemory> memory = make_memory();
    const tables::Structure structure = tables::place_structure(problem_, *memory);
    const std::size_t free_bytes = memory->free_bytes();
    gpu_.emplace(OnGpu{ordinal, std::move(memory), structure, free_bytes});
  }
  gpu_->memory->use(options.stream);
  std::vector<Outcome> outcomes(request.count);
  if (outcomes.empty()) return outcomes;

  const std::int64_t size = room_size(gpu_->structure, request);
  const auto shape = kernels::TeamLaunch::choose(request.count, gpu_->structure.work, size * sizeof(double),
                                                 gpu_->free_bytes);
  double* exchange = gpu_->rooms.reserve(kernels::team_exchange_size + shape.teams * size, make_memory);
  const GpuTask task{.request = request,
                     .structure = gpu_->structure,
                     .tolerance = options.tolerance,
                     .iteration_limit = iteration_limit(options),
                     .seconds = options.time_limit - seconds_since(started),
                     .teams = shape.teams,
                     .room_size = size,
                     .rooms = exchange + kernels::team_exchange_size,
                     .exchange = exchange,
                     .outcomes = gpu_->outcomes.reserve(outcomes.size(), make_memory)};
  launch(task, shape, options.stream);
  gpu_->memory->copy(task.outcomes, outcomes.size(), outcomes.data());
  return outcomes;
}

std::vector<Outcome> Differentiator::copy_and_run_on_gpu(int ordinal, const Request& request,
                                                         const Options& options, Clock::time_point started) {
  const kernels::GpuScope scope(ordinal);
  const std::unique_ptr<kernels::StreamMemory> memory = kernels::make_cuda_memory(options.stream);
  const auto extent = [&](Field field, const auto& table) -> std::size_t {
    return table.data ? (request.count - 1) * table.stride + batch::length_of(field, problem_) : 0;
  };
  std::size_t total = 1;
  for (const Field field : batch::all_fields)
    total += extent(field, request.data[field]) + extent(field, request.given[field]) +
             extent(field, request.results[field]);
  double* next = memory->zeros<double>(total).data();

  Request placed = request;
  for (const Field field : batch::all_fields) {
    for (tables::Table* table : {&placed.data[field], &placed.given[field]}) {
      memory->copy(table->data, extent(field, *table), next);
      if (table->data) table->data = std::exchange(next, next + extent(field, *table));
    }
    if (auto& table = placed.results[field]; table.data)
      table.data = std::exchange(next, next + extent(field, table));
  }
  std::vector<Outcome> outcomes = run_on_gpu(ordinal, placed, options, started);
  for (const Field field : batch::all_fields)
    memory->copy(placed.results[field].data, extent(field, request.results[field]),
                 request.results[field].data);
  return outcomes;
}

Outcomes Differentiator::from_gpu(const Request& request, const Options& options) {
  validate(options);
  const kernels::GpuScope scope(options.gpu);
  return {run_on_gpu(options.gpu, request, options, Clock::now()), "cuda"};
}

Outcomes Differentiator::from_host(const Request& request, const Options& options, bool solved_on_gpu) {
  validate(options);
  const Clock::time_point started = Clock::now();
  Outcomes outcomes{std::vector<Outcome>(request.count)};
  std::vector<std::int64_t> for_host(request.count);
  std::iota(for_host.begin(), for_host.end(), 0);

  const bool wants_gpu =
      options.device == Device::cuda || (options.device == Device::automatic && solved_on_gpu);
  const Gpu gpu = wants_gpu ? find_gpu(options) : Gpu{};
  if (gpu.usable() && options.method != Method::interior_point && request.count > 0) {
    try {
      outcomes = {copy_and_run_on_gpu(gpu.ordinal, request, options, started), "cuda"};
      // A factorization may succeed where the usual number of iterations has not.
      const bool may_retry = options.method == Method::automatic &&
                             options.iteration_limit == Options{}.iteration_limit &&
                             seconds_since(started) < options.time_limit;
      std::erase_if(for_host,
                    [&](std::int64_t k) { return !may_retry || !outcomes.of_scenarios[k].unfinished; });
    } catch (const DeviceError&) {
      if (options.device == Device::cuda) throw;
    }
  }
  if (!for_host.empty())
    differentiate_on_host(host_structure(), request, for_host, options, started, outcomes.of_scenarios);
  if (std::ssize(for_host) == request.count) outcomes.device = "cpu";
  return outcomes;
}

std::vector<std::string> warnings_of(const Outcome& outcome, Status status, const Options& options) {
  if (is_certificate(status)) return {"there is no solution to differentiate, so the result is 0"};
  std::vector<std::string> warnings;
  if (status != Status::optimal)
    warnings.emplace_back("the point is not optimal, so its derivative may be far off");
  if (!std::isfinite(outcome.residual)) {
    warnings.emplace_back("the derivative is not finite; look for a NaN or an overflow in what it was given");
    return warnings;
  }
  if (outcome.at_kink) {
    warnings.emplace_back(
        "the solution may not be differentiable: within its accuracy, a bound or cone is just becoming "
        "active, and "
        "the derivative there is one-sided; a tighter tolerance for the solve may settle it");
  }
  if (outcome.singular) {
    warnings.emplace_back(
        "the solution is not differentiable in every direction, because it or its dual is not unique, so the "
        "result "
        "is a least-squares one; remove redundant constraints, or add a small quadratic term");
  }
  if (outcome.residual > options.tolerance && (outcome.unfinished || !outcome.singular)) {
    warnings.emplace_back(
        "the derivative's equations were not solved to the tolerance; see its residual, and allow more "
        "iterations "
        "or time");
  }
  return warnings;
}

}  // namespace halcone::implicit
