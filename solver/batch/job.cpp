#include "solver/batch/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>

#include "kernels/cpu/threads.hpp"
#include "solver/backend/device_choice.hpp"
#include "solver/core/validate.hpp"
#include "solver/verify/certificate.hpp"
#include "solver/verify/tolerances.hpp"

namespace halcone::batch {
namespace {

constexpr std::chrono::milliseconds poll_interval{5};

const std::vector<double>& given(const Scenario& scenario, Field field) {
  return scenario.*scenario_members[field];
}

const std::vector<double>& values_of(const Problem& problem, const Scenario& scenario, Field field) {
  const std::vector<double>& own = given(scenario, field);
  return own.empty() && !is_point(field) ? *data_of(problem)[field] : own;
}

}  // namespace

std::int64_t problem_size(const Problem& problem) {
  return problem.constraints.nonzeros() + problem.quadratic.nonzeros() + problem.rows.size() +
         problem.variables.size();
}

void fill_with_scenario(const Problem& problem, const Scenario& scenario, Problem& own) {
  for (const Field field : all_fields) {
    if (!is_point(field)) *data_of(own)[field] = values_of(problem, scenario, field);
  }
}

std::optional<Convexity> validate_scenario(const Problem& problem, const Scenario& scenario,
                                           std::size_t number, std::optional<Problem>& room) {
  const auto of = [&](Field field) -> const std::vector<double>& {
    return values_of(problem, scenario, field);
  };
  try {
    validate_objective(of(Field::objective), problem.variables.size());
    validate_bounds("variable", problem.variables, of(Field::variable_lower), of(Field::variable_upper));
    validate_bounds("row", problem.rows, of(Field::row_lower), of(Field::row_upper));
    if (!scenario.primal_start.empty() || !scenario.dual_start.empty())
      starting_point(problem, scenario.primal_start, scenario.dual_start);
    if (scenario.constraints.empty() && scenario.quadratic.empty()) return std::nullopt;

    require_size("the list of A's values", of(Field::constraints).size(), problem.constraints.values.size());
    require_size("the list of Q's values", of(Field::quadratic).size(), problem.quadratic.values.size());
    Problem& own = room ? *room : room.emplace(problem);
    fill_with_scenario(problem, scenario, own);
    validate_structure(own);
    validate_magnitudes(own);
    return scenario.quadratic.empty() ? std::nullopt : std::optional(validate_convexity(own));
  } catch (const InvalidInput& error) {
    throw InvalidInput(fmt::format("scenario {}: {}", number, error.what()));
  }
}

Job::Job(const Problem& shared_problem, std::span<const Scenario> scenarios, const Options& given_options)
    : problem(shared_problem), options(given_options), scenarios_(scenarios), answers_(scenarios.size()) {
  validate(options);
  deadline_ = deadline_after(started_, options.time_limit);
  validate_structure(problem);
  validate_magnitudes(problem);
  shared_noise_ = Noise::find({problem, options.threads});
  shared_convexity_ = validate_convexity(problem);
  if (shared_convexity_ == Convexity::nearly) say(Severity::warning, nearly_convex_warning);
  convexities_.resize(scenarios.size());
  for (const Field field : all_fields) {
    varying_[field] = std::ranges::any_of(
        scenarios, [&](const Scenario& scenario) { return !given(scenario, field).empty(); });
  }

  constexpr std::int64_t size_of_all_copies = 100'000'000;
  workers_.resize(std::clamp<std::int64_t>(size_of_all_copies / (1 + problem_size(problem)), 1,
                                           kernels::resolve_threads(options.threads)));
  for_each(scenarios.size(), workers_for_pass(scenarios.size()), [&](Worker& worker, std::size_t scenario) {
    convexities_[scenario] =
        validate_scenario(problem, scenarios[scenario], scenario, worker.problem).value_or(shared_convexity_);
    if (bounds_cross(scenario)) answer(scenario, crossed_bounds_certificate(problem));
  });
  for (std::size_t scenario = 0; scenario < scenarios.size(); ++scenario) {
    if (!answers_[scenario]) open_.push_back(scenario);
  }
}

void Job::reopen(std::span<const Scenario> scenarios, std::vector<std::size_t> open,
                 const ByField<bool>& varying) {
  last_poll_ = started_ = Clock::now();
  deadline_ = deadline_after(started_, options.time_limit);
  scenarios_ = scenarios;
  open_ = std::move(open);
  varying_ = varying;
  for (Worker& worker : workers_) worker.problem.reset();
  answers_.assign(scenarios.size(), std::nullopt);
  convexities_.assign(scenarios.size(), varies(Field::quadratic) ? Convexity::exact : shared_convexity_);
  interrupted_ = false;
  iterations_ = 0;
}

const Noise& Job::noise() const {
  static const Noise none;
  return varies(Field::constraints) ? none : shared_noise_;
}

bool Job::bounds_cross(std::size_t scenario) const {
  const auto ordered = [&](Field lower, Field upper) {
    return std::ranges::equal(values(scenario, lower), values(scenario, upper), std::less_equal{});
  };
  return !ordered(Field::variable_lower, Field::variable_upper) ||
         !ordered(Field::row_lower, Field::row_upper);
}

const std::vector<double>& Job::shared(Field field) const {
  static const Scenario unchanged;
  return values_of(problem, unchanged, field);
}

const std::vector<double>& Job::values(std::size_t scenario, Field field) const {
  return values_of(problem, scenarios_[scenario], field);
}

Point Job::start(std::size_t scenario) const {
  return starting_point(problem, values(scenario, Field::primal), values(scenario, Field::dual));
}

Formulation Job::formulate(Worker& worker, std::size_t scenario) const {
  Problem& own = worker.problem ? *worker.problem : worker.problem.emplace(problem);
  for (const Field field : all_fields) {
    if (!is_point(field) && varies(field)) *data_of(own)[field] = values(scenario, field);
  }
  return {.original = own, .threads = worker.threads, .in_batch = true};
}

Options Job::options_for(const Worker& worker) const {
  return {.tolerance = options.tolerance,
          .feasibility_tolerance = options.feasibility_tolerance,
          .gap_tolerance = options.gap_tolerance,
          .norm = options.norm,
          .time_limit = deadline_ == Deadline::max()
                            ? infinity
                            : std::max(0.0, seconds_between(Clock::now(), deadline_)),
          .iteration_limit = options.iteration_limit,
          .threads = worker.threads,
          .criterion = options.criterion,
          .method = options.method};
}

int Job::workers_for_pass(std::size_t count) const {
  constexpr std::size_t least_entries = 100'000;
  const std::size_t entries = matrices_vary() ? static_cast<std::size_t>(problem_size(problem))
                                              : problem.variables.lower.size() + problem.rows.lower.size();
  return count * entries < least_entries ? 1 : most_workers();
}

void Job::for_each(std::size_t count, int workers, const std::function<void(Worker&, std::size_t)>& work) {
  workers = static_cast<int>(std::min<std::size_t>(workers, count));
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::condition_variable changed;
  int busy = 0;
  std::exception_ptr failure;
  std::size_t failed_at = count + 1;

  const auto attempt = [&](std::size_t i, const auto& action) {
    try {
      action();
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (i < failed_at) failure = std::current_exception();
      failed_at = std::min(failed_at, i);
      failing_ = true;
      next = count;
    }
  };
  const auto keep_polling = [&] { attempt(count, [&] { poll_if_due(); }); };
  const auto serve = [&](int number) {
    workers_[number].threads = workers == 1 ? options.threads : 1;
    std::unique_lock lock(mutex);
    ++busy;
    lock.unlock();
    for (std::size_t i = next++; i < count; i = next++) {
      attempt(i, [&] { work(workers_[number], i); });
      if (number == 0) keep_polling();
    }
    lock.lock();
    if (--busy == 0) changed.notify_one();
    while (number == 0 && !changed.wait_for(lock, poll_interval, [&] { return busy == 0; })) {
      lock.unlock();
      keep_polling();
      lock.lock();
    }
  };

  kernels::for_each_share(workers, serve);
  failing_ = false;
  if (failure) std::rethrow_exception(failure);
}

std::optional<Status> Job::stopped() const {
  if (interrupted_ || failing_) return Status::interrupted;
  if (has_passed(deadline_)) return Status::time_limit;
  return std::nullopt;
}

std::optional<Status> Job::poll() {
  if (options.on_progress && !interrupted_ && !failing_ &&
      !options.on_progress({{}, iterations_, seconds_since(started_)}))
    interrupted_ = true;
  last_poll_ = Clock::now();
  return stopped();
}

std::optional<Status> Job::poll_if_due() {
  return Clock::now() - last_poll_ >= poll_interval ? poll() : stopped();
}

void Job::say(Severity severity, const std::string& message) const {
  if (options.on_message) options.on_message(severity, message);
}

void Job::answer(std::size_t scenario, Solution solution) { answers_[scenario] = std::move(solution); }

std::vector<Solution> Job::finish(const char* device) {
  std::erase_if(open_, [&](std::size_t scenario) { return answers_[scenario].has_value(); });
  const Status status = stopped().value_or(Status::interrupted);
  // Measuring a start costs as much as several iterations. The caller has asked to stop, so the starts are
  // measured only if that is cheap.
  constexpr double affordable_cost = 5e7;
  const bool measured = iteration_cost(problem) * static_cast<double>(open_.size()) <= affordable_cost;
  for_each(open_.size(), most_workers(), [&](Worker& worker, std::size_t i) {
    Point point = start(open_[i]);
    if (!measured) return answer(open_[i], {{}, status, std::move(point.primal), std::move(point.dual)});
    const Formulation formulation = formulate(worker, open_[i]);
    answer(open_[i], formulation.judge(formulation.tidy(std::move(point)), options_for(worker), status));
  });

  std::vector<Solution> solutions;
  solutions.reserve(answers_.size());
  const double seconds = seconds_since(started_);
  for (std::size_t scenario = 0; scenario < answers_.size(); ++scenario) {
    solutions.push_back(std::move(answers_[scenario]).value_or(Solution{}));
    solutions.back().device = device;
    solutions.back().criterion = Tolerances::from(options).criterion;
    if (convexities_[scenario] == Convexity::nearly)
      solutions.back().warnings.emplace_back(nearly_convex_warning);
    solutions.back().seconds.total = seconds;
  }
  return solutions;
}

}  // namespace halcone::batch
