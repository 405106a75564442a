// The pipeline: validate, presolve, upload, choose steps, iterate, postsolve, verify.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include <halcone/kernels/cuda.hpp>
#include <halcone/solver.hpp>

#include "solver/certificate.hpp"
#include "solver/device_choice.hpp"
#include "solver/fingerprint.hpp"
#include "solver/run.hpp"
#include "solver/validate.hpp"

namespace halcone {
namespace {

/// Adds the time until the end of its scope to a phase's total.
class PhaseTimer {
 public:
  explicit PhaseTimer(double& total) : total_(total) {}
  ~PhaseTimer() { total_ += seconds_since(start_); }

 private:
  double& total_;
  Clock::time_point start_ = Clock::now();
};

std::vector<double> starting_vector(const char* what, std::span<const double> given, std::int32_t size) {
  if (given.empty()) return std::vector<double>(size);
  require_size(what, given.size(), size);
  const auto bad =
      std::find_if(given.begin(), given.end(), [](double value) { return !std::isfinite(value); });
  if (bad != given.end())
    throw InvalidInput(fmt::format("entry {} of {} is {}", bad - given.begin(), what, *bad));
  return {given.begin(), given.end()};
}

}  // namespace

class Solver::Impl {
 public:
  Impl(Problem problem, Options options)
      : problem_(std::move(problem)),
        options_(std::move(options)),
        formulation_{problem_, nullptr, options_.threads} {
    validate(options_);
    const auto start = Clock::now();
    validate_structure(problem_);
    validate_magnitudes(problem_);
    // Verifying the last point makes a few passes over the data like these. On a huge problem that would
    // overrun the time limit noticeably, so the iteration ends that much sooner.
    reserved_seconds_ = std::max(0.0, 4 * seconds_since(start) - 0.3);
    convexity_ = validate_convexity(problem_);
  }

  Solution solve() {
    Budget budget(options_, reserved_seconds_);
    seconds_ = {};
    steps_ = 0;
    if (convexity_ == Convexity::nearly) {
      say(Severity::warning,
          "Q is convex only to about five digits, and is treated as convex: an optimum may be only a "
          "stationary point. Give Q more digits, or add a little to its diagonal");
    }
    Solution solution;
    try {
      solution = find_answer(budget);
    } catch (...) {
      backend_.reset();  // It may have been left anywhere.
      throw;
    }
    solution.iterations = steps_;
    solution.device = device_ == Device::cuda ? "cuda" : "cpu";
    solution.seconds = seconds_;
    solution.seconds.total = budget.seconds();
    return solution;
  }

  void warm_start(std::span<const double> primal, std::span<const double> dual) {
    start_ = {starting_vector("the primal start", primal, problem_.variables.size()),
              starting_vector("the dual start", dual, problem_.rows.size())};
    checkpoint_.reset();
  }

  void resume(Checkpoint checkpoint) {
    if (checkpoint.fingerprint != fingerprint(problem_))
      throw InvalidInput("the checkpoint belongs to another problem");
    warm_start(checkpoint.primal, checkpoint.dual);
    checkpoint_ = std::move(checkpoint);
  }

  const Problem& problem() const { return problem_; }

 private:
  Solution find_answer(Budget& budget) {
    if (options_.device == Device::cuda) {
      const kernels::CudaProbe gpu = kernels::probe_cuda();
      if (!gpu.usable) throw DeviceError("the GPU was asked for, but: " + gpu.description);
      device_ = Device::cuda;
    }
    if (const auto crossed = find_crossed_bounds(problem_)) {
      say(Severity::note, "Infeasible: " + *crossed);
      return {{},
              Status::primal_infeasible,
              {},
              std::vector<double>(problem_.rows.size()),
              std::vector<double>(problem_.variables.size())};
    }
    if (checkpoint_) steps_ = checkpoint_->iterations;
    if (options_.presolve && !presolve_tried_) run_presolve(budget.deadline());
    while (true) {
      if (!set_up(budget.deadline())) {
        if (start_.primal.empty()) warm_start({}, start_.dual);
        return judge(problem_, formulation_.tidy(start_), options_, Status::time_limit);
      }
      if (std::optional<Solution> solution = iterate(budget)) return std::move(*solution);
    }
  }

  void run_presolve(Deadline deadline) {
    const PhaseTimer timer(seconds_.presolve);
    formulation_.presolved = presolve(problem_, deadline);
    presolve_tried_ = !has_passed(deadline) || formulation_.presolved;
    const Problem& reduced = formulation_.working();
    say(Severity::note,
        !formulation_.presolved
            ? "Presolve: the problem is left as it is"
            : fmt::format("Presolve: {} of {} rows, {} of {} columns and {} of {} nonzeros remain",
                          reduced.rows.size(), problem_.rows.size(), reduced.variables.size(),
                          problem_.variables.size(), reduced.constraints.nonzeros(),
                          problem_.constraints.nonzeros()));
  }

  /// When the solve should leave the CPU for a GPU.
  std::int64_t steps_until_gpu() const {
    const bool may_move = options_.device == Device::automatic && device_ == Device::cpu && !gpu_ruled_out_;
    return may_move ? steps_before_gpu(formulation_.working()) : std::numeric_limits<std::int64_t>::max();
  }

  std::unique_ptr<Backend> make_backend(Deadline deadline) {
    const Problem& working = formulation_.working();
    if (device_ == Device::cuda || steps_ >= steps_until_gpu()) {
      try {
        const kernels::CudaProbe gpu = kernels::probe_cuda();
        if (!gpu.usable) throw DeviceError(gpu.description);
        auto backend = make_cuda_backend(working);
        const char* why = steps_ > 0 ? ", because the solve has run long enough to repay starting it"
                                     : ", because the problem is large enough to repay starting it";
        say(Severity::note, "Device: " + gpu.description + (options_.device == Device::automatic ? why : ""));
        device_ = Device::cuda;
        return backend;
      } catch (const DeviceError& error) {
        if (options_.device == Device::cuda) throw;
        gpu_ruled_out_ = true;
        device_ = Device::cpu;
        say(Severity::note, fmt::format("Device: CPU, as a GPU is not to be had: {}", error.what()));
      }
    } else {
      say(Severity::note,
          options_.device == Device::cpu
              ? "Device: CPU"
              : "Device: CPU, because the problem is too small to repay starting a GPU at once");
    }
    return make_cpu_backend(working, options_.threads, deadline);
  }

  /// Returns false if time runs out.
  bool set_up(Deadline deadline) {
    if (backend_) return true;
    if (has_passed(deadline)) return false;
    const PhaseTimer timer(seconds_.setup);
    std::unique_ptr<Backend> backend = make_backend(deadline);
    if (!backend || !backend->choose_scales(deadline)) return false;
    for (const int count : block_lengths()) backend->prepare(count);
    backend_ = std::move(backend);
    return true;
  }

  /// Returns nothing if the solve must be set up again, on another device or without presolve.
  std::optional<Solution> iterate(Budget& budget) {
    Run run(formulation_, *backend_, options_, budget);
    if (checkpoint_) {
      run.resume(*std::exchange(checkpoint_, std::nullopt));
    } else {
      run.start_at(std::exchange(start_, {}), steps_);
    }
    start_ = {};
    std::optional<Solution> solution = run.finish(steps_until_gpu());
    if (!solution && !run.presolve_failed() && !kernels::probe_cuda().usable) {
      gpu_ruled_out_ = true;
      solution = run.finish(steps_until_gpu());
    }
    steps_ = run.steps();
    seconds_.iterate += run.seconds();
    if (solution) return solution;

    start_ = run.best_point();
    if (run.presolve_failed()) {
      say(Severity::note, "The reduced problem's answer does not carry over; continuing without presolve");
      formulation_.presolved.reset();
    } else {
      checkpoint_ = run.checkpoint();
    }
    backend_.reset();
    return std::nullopt;
  }

  void say(Severity severity, const std::string& message) const {
    if (options_.on_message) options_.on_message(severity, message);
  }

  Problem problem_;
  Options options_;
  Formulation formulation_;
  Convexity convexity_ = Convexity::exact;
  double reserved_seconds_ = 0;
  bool presolve_tried_ = false;
  Device device_ = Device::cpu;
  bool gpu_ruled_out_ = false;
  std::unique_ptr<Backend> backend_;
  Point start_;  ///< empty unless the next solve has been given a start
  std::optional<Checkpoint> checkpoint_;
  std::int64_t steps_ = 0;
  Seconds seconds_;
};

Solver::Solver(Problem problem, Options options)
    : impl_(std::make_unique<Impl>(std::move(problem), std::move(options))) {}
Solver::Solver(Solver&&) noexcept = default;
Solver& Solver::operator=(Solver&&) noexcept = default;
Solver::~Solver() = default;

Solution Solver::solve() { return impl_->solve(); }
void Solver::warm_start(std::span<const double> primal, std::span<const double> dual) {
  impl_->warm_start(primal, dual);
}
void Solver::resume(Checkpoint checkpoint) { impl_->resume(std::move(checkpoint)); }
const Problem& Solver::problem() const { return impl_->problem(); }

const char* version() { return HALCONE_VERSION; }

}  // namespace halcone
