#include "solver/batch/one_by_one.hpp"

#include <utility>

#include "solver/pipeline/local_platform.hpp"
#include "solver/pipeline/pipeline.hpp"
#include "solver/pipeline/rescaling.hpp"

namespace halcone::batch {
namespace {

/// Ends a long set-up.
struct Stopped {};

/// A back end whose first scales, which depend only on the matrices, are chosen once.
class ReusedBackend {
 public:
  /// `formulation` must be of the same Problem object every time. Null if time runs out.
  Backend* start_afresh(const Formulation& formulation, const MakeBackend& make_backend,
                        const kernels::Poll& poll, Deadline deadline) {
    if (!backend_) {
      std::unique_ptr<Backend> made = make_backend(formulation.original, formulation.threads, poll);
      if (!made || !made->choose_scales(deadline)) return nullptr;
      backend_ = std::move(made);
      fresh_ = backend_->save();
    } else {
      backend_->restore(fresh_);
      backend_->aim_at(Goal::optimality);
      backend_->measure_data();
    }
    return backend_.get();
  }

 private:
  std::unique_ptr<Backend> backend_;
  NamedVectors fresh_;
};

/// Returns nothing if the scenario needs rescaling, after which it cannot share a back end with the others.
std::optional<Solution> solve_on_shared_backend(const Formulation& formulation, Backend& backend,
                                                const Point& start, const Options& options) {
  Controller controller(options, 0);
  FinishSchedule schedule;
  Run run(formulation, backend, options, controller, schedule);
  run.start_at(start, 0);
  do {
    if (std::optional<Solution> solution = iterate(run, next_rescaling_pause(run))) {
      solution->iterations = run.pdhg.iterations();
      return solution;
    }
  } while (!rescaling_due(run, formulation, backend));
  return std::nullopt;
}

/// Starts again, so that the answer is exactly a new Solver's.
Solution solve_alone(const Job& job, std::size_t scenario, const Problem& problem, Device device,
                     Options options) {
  options.device = device;
  options.stream = job.options.stream;
  options.presolve = false;
  LocalPlatform platform(problem, options);
  Pipeline pipeline(platform, options);
  pipeline.warm_start(job.values(scenario, Field::primal), job.values(scenario, Field::dual));
  return pipeline.solve();
}

}  // namespace

void solve_one_by_one(Job& job, Device device, int workers, const MakeBackend& make_backend) {
  std::vector<ReusedBackend> backends(workers);
  job.for_each(job.open().size(), workers, [&](Worker& worker, std::size_t i) {
    if (job.stopped()) return;
    const std::size_t scenario = job.open()[i];
    const int number = job.number_of(worker);
    const Formulation formulation = job.formulate(worker, scenario);
    const auto poll = [&] {
      if (number == 0 ? job.poll_if_due() : job.stopped()) throw Stopped{};
    };
    if (job.matrices_vary()) backends[number] = {};
    Backend* backend = nullptr;
    try {
      backend = backends[number].start_afresh(formulation, make_backend, poll, job.deadline());
    } catch (const Stopped&) {
      return;
    }
    if (!backend) return;

    Options options = job.options_for(worker);
    std::int64_t counted = 0;
    options.on_progress = [&](const Progress& progress) {
      job.count_iterations(progress.iterations - std::exchange(counted, progress.iterations));
      return (number == 0 ? job.poll() : job.stopped()) != Status::interrupted;
    };
    std::optional<Solution> solution =
        solve_on_shared_backend(formulation, *backend, job.start(scenario), options);
    if (!solution) {
      if (device == Device::cuda) backends[number] = {};  // The GPU may not have room for two.
      counted = 0;
      options.time_limit = job.options_for(worker).time_limit;
      solution = solve_alone(job, scenario, formulation.original, device, options);
    }
    job.answer(scenario, std::move(*solution));
  });
}

}  // namespace halcone::batch
