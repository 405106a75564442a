#include "python/native/monitor.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <tuple>
#include <utility>

#include <halcone/solver.hpp>

#include "python/native/convert.hpp"
#include "report/conflict.hpp"
#include "report/describe.hpp"
#include "report/text.hpp"

namespace halcone::python {
namespace {

/// The fields of halcone.Progress, after `iterations`.
std::array<double, 6> record(const Progress& progress) {
  return {progress.seconds,         progress.primal_objective, progress.dual_objective,
          progress.primal_residual, progress.dual_residual,    progress.gap};
}

template <class... Arguments>
nb::object call_python(nb::handle function, const Arguments&... arguments) {
  PyObject* result = call_or_sleep(PyObject_CallObject, function.ptr(), nb::make_tuple(arguments...).ptr());
  if (!result) throw nb::python_error();
  return nb::steal(result);
}

}  // namespace

Monitor::Monitor(nb::object on_progress, nb::object log, bool main_thread)
    : on_progress_(std::move(on_progress)),
      log_(std::move(log)),
      polling_thread_(main_thread ? std::this_thread::get_id() : std::thread::id()) {}

template <class Call>
void Monitor::in_python(const Call& call) {
  if (kept_) return;
  const WithoutGil::Pause held(*released_);
  try {
    call();
  } catch (const nb::python_error&) {
    kept_ = std::current_exception();
  }
}

void Monitor::raise_kept() const {
  if (kept_) std::rethrow_exception(kept_);
}

bool Monitor::poll_signals() {
  // Taking the GIL from a busy thread costs 5 ms, which would swamp the checks of a small problem.
  constexpr std::chrono::milliseconds interval(100);
  const auto now = std::chrono::steady_clock::now();
  if (std::this_thread::get_id() == polling_thread_ && now - last_poll_ >= interval) {
    last_poll_ = now;
    in_python([] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    });
  }
  return !kept_;
}

bool Monitor::on_progress(const Progress& progress) {
  remember(progress);
  if (!log_.is_none()) log(table_.add(progress));
  bool carry_on = true;
  if (!on_progress_.is_none()) {
    in_python([&] {
      const auto call = [&](auto... figures) {
        return call_python(on_progress_, progress.iterations, figures...);
      };
      carry_on = std::apply(call, record(progress)).is(Py_True);
    });
  }
  return poll_signals() && carry_on;
}

void Monitor::on_message(Severity severity, std::string_view message) {
  if (severity == Severity::warning) {
    warnings_.emplace_back(message);
  } else if (!log_.is_none()) {
    log("note: " + report::printable(message) + '\n');
  }
}

void Monitor::log_problem(const Problem& problem) {
  if (log_.is_none()) return;
  const ProblemSummary summary = summarize(problem);
  log(fmt::format("Halcone {}\n{}{}", version(), report::describe_problem(problem, summary),
                  report::range_warnings(summary)));
}

void Monitor::log_solution(const Problem& problem, const Solution& solution, const Options& options) {
  if (log_.is_none() || kept_) return;
  const Verdict verdict{.largest_violation = solution.largest_violation,
                        .violated_row = solution.violated_row};
  const std::string conflict =
      is_certificate(solution.status)
          ? report::describe_conflict(problem, solution.status, find_conflict(problem, solution, options))
          : "";
  const Seconds& seconds = solution.seconds;
  log('\n' + report::labelled("status", to_string(solution.status)) + report::describe_figures(solution) +
      report::describe_figures(solution.componentwise) + report::describe_violation(problem, verdict) +
      conflict + report::describe_method(solution.method) +
      report::labelled("iterations", report::grouped(solution.iterations) + " on " + solution.device) +
      report::labelled("seconds",
                       fmt::format("{:.3f} ({})", seconds.total, report::describe_phases(seconds))));
}

void Monitor::log(std::string_view text) {
  if (!text.empty()) in_python([&] { call_python(log_, to_text(text)); });
}

void Monitor::remember(const Progress& progress) {
  if (std::isnan(progress.primal_objective) || checks_++ % spacing_ != 0) return;
  if (history_.size() == most_records) {
    for (std::size_t i = 0; i < most_records / 2; ++i) history_[i] = history_[2 * i];
    history_.resize(most_records / 2);
    spacing_ *= 2;
  }
  history_.push_back(progress);
}

std::vector<double> Monitor::history() const {
  std::vector<double> values;
  for (const Progress& progress : history_) {
    values.push_back(static_cast<double>(progress.iterations));
    for (const double figure : record(progress)) values.push_back(figure);
  }
  return values;
}

}  // namespace halcone::python
