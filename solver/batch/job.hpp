// One call of solve_batch: its data, its clock, its threads and its answers.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <halcone/batch.hpp>

#include "solver/batch/field.hpp"
#include "solver/core/deadline.hpp"
#include "solver/core/noise.hpp"
#include "solver/core/validate.hpp"
#include "solver/transform/formulation.hpp"

namespace halcone::batch {

/// Nonzeros, rows and columns together.
std::int64_t problem_size(const Problem& problem);

/// A thread's own copy of the problem, which it fills with one scenario after another.
struct Worker {
  std::optional<Problem> problem;
  int threads = 1;  ///< for the work on one scenario
};

/// Puts a scenario's data into `own`, which is a copy of `problem` or an earlier result of this.
void fill_with_scenario(const Problem& problem, const Scenario& scenario, Problem& own);

/// Throws InvalidInput, naming the scenario by its `number`, unless it fits the valid `problem`. Returns the
/// convexity of its own Q, if it has one. `room` is for a Worker's copy of the problem.
std::optional<Convexity> validate_scenario(const Problem& problem, const Scenario& scenario,
                                           std::size_t number, std::optional<Problem>& room);

class Job {
 public:
  /// Validates everything, and answers the scenarios whose bounds cross. The arguments must outlive it.
  Job(const Problem& shared_problem, std::span<const Scenario> scenarios, const Options& given_options);

  /// Begins another call, for scenarios whose data are on a device and have been checked there. Those in
  /// `open` need solving, and have their own values of the fields that are `varying`.
  void reopen(std::span<const Scenario> scenarios, std::vector<std::size_t> open,
              const ByField<bool>& varying);

  /// The scenarios that need solving.
  const std::vector<std::size_t>& open() const { return open_; }

  /// In the shared matrix; none if the scenarios have their own.
  const Noise& noise() const;

  bool varies(Field field) const { return varying_[field]; }
  bool matrices_vary() const { return varies(Field::constraints) || varies(Field::quadratic); }

  // Both are empty for a start that is not given.
  const std::vector<double>& shared(Field field) const;
  const std::vector<double>& values(std::size_t scenario, Field field) const;

  /// Throws InvalidInput if it is not valid.
  Point start(std::size_t scenario) const;

  /// Fills the worker's problem with this scenario. The result is valid until the worker is given another
  /// scenario, and the problem's address never changes.
  Formulation formulate(Worker& worker, std::size_t scenario) const;

  /// The caller's tolerances and limits, with the worker's threads and no callbacks.
  Options options_for(const Worker& worker) const;

  /// The most threads that can have a scenario each.
  int most_workers() const { return static_cast<int>(workers_.size()); }

  /// How many threads are worth starting for one pass over the vectors of `count` scenarios.
  int workers_for_pass(std::size_t count) const;

  /// Calls `work(worker, i)` for each i below `count`, on up to `workers` threads, and polls meanwhile.
  /// Worker number 0 is the calling thread. If calls throw, the job stops and the lowest i's exception is
  /// thrown again.
  void for_each(std::size_t count, int workers, const std::function<void(Worker&, std::size_t)>& work);
  int number_of(const Worker& worker) const { return static_cast<int>(&worker - workers_.data()); }

  /// Why the job must stop, if it must. Any thread may ask.
  std::optional<Status> stopped() const;

  /// Reports progress, and then does as `stopped`. Only the thread that called solve_batch may call this.
  std::optional<Status> poll();
  std::optional<Status> poll_if_due();

  Deadline deadline() const { return deadline_; }
  void count_iterations(std::int64_t more) { iterations_ += more; }
  void say(Severity severity, const std::string& message) const;

  void answer(std::size_t scenario, Solution solution);

  /// The answer so far, as it was given.
  const std::optional<Solution>& answer_of(std::size_t scenario) const { return answers_[scenario]; }
  Convexity convexity_of(std::size_t scenario) const { return convexities_[scenario]; }

  /// Returns all the answers. A scenario that never began, because the job stopped, is answered with its
  /// start.
  std::vector<Solution> finish(const char* device);

  const Problem& problem;
  const Options& options;

 private:
  bool bounds_cross(std::size_t scenario) const;

  Clock::time_point started_ = Clock::now();
  Clock::time_point last_poll_ = started_;
  Deadline deadline_;
  Noise shared_noise_;
  Convexity shared_convexity_ = Convexity::exact;
  std::vector<Convexity> convexities_;
  ByField<bool> varying_;
  std::span<const Scenario> scenarios_;
  std::vector<std::optional<Solution>> answers_;
  std::vector<std::size_t> open_;
  std::vector<Worker> workers_;
  std::atomic<bool> interrupted_ = false;
  std::atomic<bool> failing_ = false;  ///< while `for_each` winds down after an exception
  std::atomic<std::int64_t> iterations_ = 0;
};

}  // namespace halcone::batch
