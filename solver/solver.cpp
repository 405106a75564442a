// The pipeline: validate, presolve, upload, choose steps, iterate, postsolve, verify.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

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

/// Overwrites in place, so that views of the problem stay valid. Returns whether anything changed.
bool overwrite(std::vector<double>& stored, std::span<const double> given) {
  if (std::ranges::equal(stored, given)) return false;
  std::ranges::copy(given, stored.begin());
  return true;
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
    if (convexity_ == Convexity::nearly) say(Severity::warning, nearly_convex_warning);
    Solution solution;
    try {
      solution = find_answer(budget);
    } catch (...) {
      backend_.reset();  // It may have been left anywhere.
      throw;
    }
    if (!solution.primal.empty() && solution.status != Status::dual_infeasible)
      start_ = {solution.primal, solution.dual};
    solution.iterations = steps_;
    solution.device = device_.name();
    solution.seconds = seconds_;
    solution.seconds.total = budget.seconds();
    return solution;
  }

  void warm_start(std::span<const double> primal, std::span<const double> dual) {
    start_ = starting_point(problem_, primal, dual);
    checkpoint_.reset();
  }

  void resume(Checkpoint checkpoint) {
    if (checkpoint.fingerprint != fingerprint(problem_))
      throw InvalidInput("the checkpoint belongs to another problem");
    warm_start(checkpoint.primal, checkpoint.dual);
    checkpoint_ = std::move(checkpoint);
  }

  void update_objective(std::span<const double> objective) {
    validate_objective(objective, problem_.variables.size());
    if (overwrite(problem_.objective, objective)) note_new_data();
  }

  void update_bounds(const char* entry, Domain Problem::*side, std::span<const double> lower,
                     std::span<const double> upper) {
    Domain& domain = problem_.*side;
    if (lower.empty()) lower = domain.lower;
    if (upper.empty()) upper = domain.upper;
    validate_bounds(entry, domain, lower, upper);
    const std::vector<double> new_upper(upper.begin(),
                                        upper.end());  // It may be a view of the old lower bounds.
    const bool lower_changed = overwrite(domain.lower, lower);
    if (overwrite(domain.upper, new_upper) || lower_changed) note_new_data();
  }

  void set_options(Options options) {
    validate(options);
    const bool moves = options.device != options_.device || options.gpu != options_.gpu;
    if (moves || options.stream != options_.stream || options.threads != options_.threads) backend_.reset();
    if (moves) device_.reset();
    if (options.presolve != options_.presolve) forget_presolve();
    options_ = std::move(options);
    formulation_.threads = options_.threads;
  }

  const Options& options() const { return options_; }
  const Problem& problem() const { return problem_; }

 private:
  void note_new_data() {
    checkpoint_.reset();
    backend_.reset();
    forget_presolve();
  }

  void forget_presolve() {
    backend_.reset();
    formulation_.presolved.reset();
    presolve_tried_ = false;
  }

  Solution find_answer(Budget& budget) {
    device_.check_request();
    if (const auto crossed = find_crossed_bounds(problem_)) {
      say(Severity::note, "Infeasible: " + *crossed);
      return crossed_bounds_certificate(problem_);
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

  /// Returns false if time runs out.
  bool set_up(Deadline deadline) {
    if (backend_) return true;
    if (has_passed(deadline)) return false;
    const PhaseTimer timer(seconds_.setup);
    PlacedBackend backend = device_.make_backend(formulation_.working(), steps_, deadline);
    const kernels::GpuScope scope = device_.enter();
    if (!backend || !backend->choose_scales(deadline)) return false;
    for (const int count : block_lengths()) backend->prepare(count);
    backend_ = std::move(backend);
    return true;
  }

  /// Returns nothing if the solve must be set up again, on another device or without presolve.
  std::optional<Solution> iterate(Budget& budget) {
    const kernels::GpuScope scope = device_.enter();
    Run run(formulation_, *backend_, options_, budget);
    if (checkpoint_) {
      run.resume(*std::exchange(checkpoint_, std::nullopt));
    } else {
      run.start_at(start_, steps_);
    }
    const auto finish = [&] { return run.finish(device_.steps_until_gpu(formulation_.working())); };
    std::optional<Solution> solution = finish();
    if (!solution && !run.presolve_failed() && !device_.has_gpu()) solution = finish();
    steps_ = run.steps();
    seconds_.iterate += run.seconds();
    if (solution) return solution;

    if (run.presolve_failed()) {
      start_ = run.best_point();
      say(Severity::note, "The reduced problem's answer does not carry over; continuing without presolve");
      formulation_.presolved.reset();
    } else {
      checkpoint_ = run.checkpoint();
      start_ = {checkpoint_->primal, checkpoint_->dual};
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
  DeviceChoice device_{options_};
  PlacedBackend backend_;
  Point start_;  ///< the last solve's point or a given one; empty for the origin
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
void Solver::update_objective(std::span<const double> objective) { impl_->update_objective(objective); }
void Solver::update_variable_bounds(std::span<const double> lower, std::span<const double> upper) {
  impl_->update_bounds("variable", &Problem::variables, lower, upper);
}
void Solver::update_row_bounds(std::span<const double> lower, std::span<const double> upper) {
  impl_->update_bounds("row", &Problem::rows, lower, upper);
}
void Solver::set_options(Options options) { impl_->set_options(std::move(options)); }
const Options& Solver::options() const { return impl_->options(); }
const Problem& Solver::problem() const { return impl_->problem(); }

const char* version() { return HALCONE_VERSION; }

}  // namespace halcone
