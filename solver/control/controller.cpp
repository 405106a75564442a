#include "solver/control/controller.hpp"

#include <algorithm>

#include "kernels/long_work.hpp"
#include "solver/core/parameters.hpp"

namespace halcone {
namespace {

/// What one rank's clock and callbacks ask for.
struct Request {
  bool interrupted;
  bool out_of_time;
  bool checkpoint_due;
  double iterations;
  double slice;

  void merge(const Request& other) {
    interrupted = interrupted || other.interrupted;
    out_of_time = out_of_time || other.out_of_time;
    checkpoint_due = checkpoint_due || other.checkpoint_due;
    iterations = std::min(iterations, other.iterations);
    slice = std::min(slice, other.slice);
  }
};

}  // namespace

Controller::Controller(const Options& options, double reserved_seconds, const Ranks& ranks)
    : options_(options),
      ranks_(ranks),
      deadline_(
          deadline_after(start_, std::max(options.time_limit - reserved_seconds,
                                          (1 - Parameters::largest_reserved_share) * options.time_limit))),
      iterations_left_(options.iteration_limit) {}

Allowance Controller::poll() const {
  constexpr double grace = 0.05;  // seconds
  const auto iterations_in = [&](double seconds) {
    return std::clamp(seconds / seconds_per_iteration_, 1.0, 1e9);
  };
  const Request request = ranks_.merged(
      Request{interrupted_, has_passed(deadline_),
              options_.on_checkpoint && iterated_since_checkpoint_ &&
                  seconds() - last_checkpoint_ >= options_.checkpoint_interval,
              iterations_in(seconds_between(Clock::now(), deadline_) + grace), iterations_in(poll_interval)});
  if (request.interrupted) return {Status::interrupted};
  if (iterations_left_ <= 0) return {Status::iteration_limit};
  if (request.out_of_time) return {Status::time_limit};
  return {std::nullopt, std::min(iterations_left_, static_cast<std::int64_t>(request.iterations)),
          static_cast<int>(request.slice), request.checkpoint_due};
}

void Controller::spend(std::int64_t iterations, double seconds) {
  iterations_left_ -= iterations;
  iterated_since_checkpoint_ = true;
  expect_seconds_per_iteration(seconds / static_cast<double>(iterations));
}

void Controller::expect_seconds_per_iteration(double seconds) {
  seconds_per_iteration_ = std::max(seconds, least_seconds);
}

bool Controller::may_go_on(std::int64_t iterations) {
  if (const double now = seconds(); now - last_report_ >= poll_interval / 2) report({{}, iterations, now});
  return !interrupted_ && !has_passed(deadline_);
}

kernels::Poll Controller::long_work_poll(const std::function<std::int64_t()>& iterations) {
  if (ranks_.count() > 1) return kernels::never_stop;
  return [this, iterations] {
    if (!may_go_on(iterations())) throw kernels::WorkAbandoned{};
  };
}

double Controller::grace(Status status) const {
  if (ranks_.count() > 1 || (status != Status::time_limit && status != Status::interrupted))
    return std::numeric_limits<double>::infinity();
  return std::max(Parameters::stopping_grace, Parameters::stopping_grace_share * seconds());
}

kernels::Poll Controller::grace_poll(Status status) const {
  return [end = deadline_after(Clock::now(), grace(status))] {
    if (has_passed(end)) throw kernels::WorkAbandoned{};
  };
}

// The caller's callbacks may use the library themselves, so they run outside the solve's PollScope.
void Controller::report(const Progress& progress) {
  const kernels::PollScope unpolled(nullptr);
  last_report_ = progress.seconds;
  if (options_.on_progress && !options_.on_progress(progress)) interrupted_ = true;
}

void Controller::say(Severity severity, std::string_view message) const {
  const kernels::PollScope unpolled(nullptr);
  if (options_.on_message) options_.on_message(severity, message);
}

void Controller::warn(std::string message) {
  say(Severity::warning, warnings_.emplace_back(std::move(message)));
}

void Controller::deliver(const Checkpoint& checkpoint) {
  const kernels::PollScope unpolled(nullptr);
  if (options_.on_checkpoint) options_.on_checkpoint(checkpoint);
  restart_checkpoint_timer();
}

void Controller::restart_checkpoint_timer() {
  last_checkpoint_ = seconds();
  iterated_since_checkpoint_ = false;
}

kernels::Poll Controller::set_up_poll(const std::int64_t& iterations) const {
  constexpr double interval = 0.1;  // seconds
  // One rank cannot leave the set-up while the others are in the middle of an exchange.
  if (!options_.on_progress || ranks_.count() > 1) return kernels::never_stop;
  return [this, &iterations, due = interval]() mutable {
    const double now = seconds();
    if (now < due) return;
    due = now + interval;
    const kernels::PollScope unpolled(nullptr);
    if (!options_.on_progress({{}, iterations, now})) throw Interrupted{};
  };
}

}  // namespace halcone
