// One solve's limits and callbacks.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <halcone/options.hpp>

#include "kernels/sparse/poll.hpp"
#include "solver/core/deadline.hpp"
#include "solver/core/ranks.hpp"

namespace halcone {

/// What the solve may do next. It is the same on every rank.
struct Allowance {
  std::optional<Status> stop;
  std::int64_t iterations = 0;  ///< the most that the next block may take without running far past a limit
  int slice = 0;                ///< how many of them may pass before the caller is asked whether to stop
  bool checkpoint_due = false;
};

class Controller {
 public:
  static constexpr double poll_interval = 0.2;  // seconds

  /// Thrown by `set_up_poll` when the caller asks for a stop.
  struct Interrupted {};

  /// The iteration ends `reserved_seconds` before the time limit, which leaves time to verify its last point.
  /// A short limit is never used up by that.
  Controller(const Options& options, double reserved_seconds, const Ranks& ranks = only_rank());

  Deadline deadline() const { return deadline_; }
  double seconds() const { return seconds_since(start_); }

  // Ranks have their own clocks and callbacks, so each of these makes one collective call to agree.

  Allowance poll() const;
  bool interrupted() const { return ranks_.any(interrupted_); }
  bool out_of_time() const { return ranks_.any(has_passed(deadline_)); }
  bool takes_checkpoints() const { return ranks_.any(options_.on_checkpoint != nullptr); }

  void spend(std::int64_t iterations, double seconds);
  double seconds_per_iteration() const { return seconds_per_iteration_; }
  void expect_seconds_per_iteration(double seconds);

  /// Calls `on_progress`. If that asks for a stop, the next `poll` says so.
  void report(const Progress& progress);
  void say(Severity severity, std::string_view message) const;

  /// For long work on one process. It calls `on_progress` now and then, and is false once time has run out or
  /// that has asked for a stop.
  bool may_go_on(std::int64_t iterations);

  /// A poll for kernels::PollScope that throws kernels::WorkAbandoned once `may_go_on` is false. It never
  /// does on ranks.
  kernels::Poll long_work_poll(const std::function<std::int64_t()>& iterations);

  /// Why work was abandoned.
  Status reason_to_abandon() const { return interrupted_ ? Status::interrupted : Status::time_limit; }

  /// How long a solve that ends with this status may spend on its last point, and a poll that enforces that.
  double grace(Status status) const;
  kernels::Poll grace_poll(Status status) const;

  /// Says a warning, and keeps it for the solution.
  void warn(std::string message);
  const std::vector<std::string>& warnings() const { return warnings_; }

  void deliver(const Checkpoint& checkpoint);
  void restart_checkpoint_timer();

  /// Calls `on_progress` now and then during a long presolve or set-up. `iterations` must outlive the poll.
  kernels::Poll set_up_poll(const std::int64_t& iterations) const;

 private:
  static constexpr double least_seconds = 1e-9;

  const Options& options_;
  const Ranks& ranks_;
  Clock::time_point start_ = Clock::now();
  Deadline deadline_;
  std::int64_t iterations_left_;
  double seconds_per_iteration_ = least_seconds;
  double last_checkpoint_ = 0;
  double last_report_ = 0;
  bool iterated_since_checkpoint_ = false;
  bool interrupted_ = false;
  std::vector<std::string> warnings_;
};

}  // namespace halcone
