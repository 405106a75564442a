// Chooses where and how a batch is solved.
#include <halcone/batch.hpp>

#include "solver/backend/device_choice.hpp"
#include "solver/batch/one_by_one.hpp"
#include "solver/batch/scheduler.hpp"

namespace halcone {
namespace batch {
namespace {

/// Whether the batch is worth starting a GPU for. That takes about a second, which is as long as a thousand
/// iterations at `least_cost` take on a few cores.
bool repays_gpu(const Job& job) {
  constexpr double least_cost = 2e6;
  return iterations_before_gpu(job.problem) == 0 ||
         iteration_cost(job.problem) * static_cast<double>(job.open().size()) >= least_cost;
}

/// Whether one scenario keeps a whole device busy, and there are too few to gain from sharing the matrix.
bool few_and_large(const Job& job, std::size_t few) {
  constexpr std::int64_t large = 1'000'000;
  return job.open().size() <= few && problem_size(job.problem) >= large;
}

void solve_on_cpu(Job& job) {
  const int workers = few_and_large(job, job.most_workers() / 2) ? 1 : job.most_workers();
  solve_one_by_one(job, Device::cpu, workers,
                   [&](const Problem& problem, int threads, const kernels::Poll& poll) {
                     return make_cpu_backend(problem, threads, job.deadline(), poll);
                   });
}

/// Sets `begun` once the GPU's memory has been allocated.
void solve_on_gpu(Job& job, const Gpu& gpu, bool& begun) {
  const kernels::GpuScope scope(gpu.ordinal);
  const auto begin = [&](const char* how) {
    begun = true;
    job.say(Severity::note, "Device: " + gpu.description + how);
  };
  const std::unique_ptr<BatchDevice> device = make_cuda_device(job.options.stream);
  if (job.options.method == Method::interior_point || job.options.products == Products::cusparse ||
      !thread_groups_can_solve(job, device->limits()) || few_and_large(job, kernels::multivector_width / 2)) {
    return solve_one_by_one(
        job, Device::cuda, 1, [&](const Problem& problem, int /*threads*/, const kernels::Poll& /*poll*/) {
          auto backend = make_cuda_backend(problem, product_path(job.options), job.options.stream);
          begin(", one scenario after another");
          return backend;
        });
  }
  const Path path = best_path(job);
  BatchScheduler scheduler(job, *device, path);
  begin(path == Path::blocks     ? ", a block of threads for each scenario"
        : path == Path::clusters ? ", a cluster of blocks for each scenario"
                                 : ", with sparse-times-dense products");
  scheduler.solve();
}

/// Returns the device's name.
const char* solve(Job& job) {
  const Device asked = job.options.device;
  const bool wants_gpu =
      asked == Device::cuda || (asked == Device::automatic && !job.open().empty() && repays_gpu(job));
  // Looking for a GPU also refuses an ordinal that the machine lacks.
  const Gpu gpu =
      wants_gpu || (asked == Device::automatic && job.options.gpu > 0) ? find_gpu(job.options) : Gpu{};
  if (job.open().empty() || job.poll()) return asked == Device::cuda ? "cuda" : "cpu";

  std::string why_not = gpu.description;
  if (wants_gpu && gpu.usable()) {
    bool begun = false;
    try {
      solve_on_gpu(job, gpu, begun);
      return "cuda";
    } catch (const DeviceError& error) {
      if (begun || asked == Device::cuda) throw;
      why_not = error.what();
    }
  }
  job.say(Severity::note, wants_gpu ? "Device: CPU, as a GPU is not to be had: " + why_not
                          : asked == Device::cpu
                              ? "Device: CPU"
                              : "Device: CPU, because the batch is too small to repay starting a GPU");
  solve_on_cpu(job);
  return "cpu";
}

}  // namespace
}  // namespace batch

std::vector<Solution> solve_batch(const Problem& problem, std::span<const Scenario> scenarios,
                                  const Options& options) {
  batch::Job job(problem, scenarios, options);
  return job.finish(batch::solve(job));
}

}  // namespace halcone
