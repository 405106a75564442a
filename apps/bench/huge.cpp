#include "apps/bench/huge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>

#include <cmath>

#include <halcone/solver.hpp>

#include "apps/common/console.hpp"
#include "report/text.hpp"
#include "solver/core/deadline.hpp"

namespace halcone::bench {
namespace {

using apps::print;

void print_figures(std::int64_t iterations, double seconds, const Figures& figures) {
  print(fmt::format("{:>10} {:>10.2f} {:>10.1e} {:>10.1e} {:>10.1e}\n", iterations, seconds,
                    figures.primal_residual, figures.dual_residual, figures.gap));
}

}  // namespace

Options announce(const PlantedLp& planted, std::int64_t nonzeros, Options options) {
  print(fmt::format("{} rows, {} columns, {} nonzeros\n", report::grouped(planted.problem.constraints.rows),
                    report::grouped(planted.all_columns), report::grouped(nonzeros)));
  print(fmt::format("{:>10} {:>10} {:>10} {:>10} {:>10}\n", "iteration", "seconds", "primal", "dual", "gap"));

  options.on_message = [](Severity, std::string_view message) { apps::print_message("note", message); };
  options.on_progress = [next = std::int64_t{0}](const Progress& progress) mutable {
    if (progress.iterations < next) return true;
    print_figures(progress.iterations, progress.seconds, progress);
    next = progress.iterations * 3 / 2;
    return true;
  };
  return options;
}

std::int64_t peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * 1024;
}

void print_result(const HugeResult& result) {
  const Solution& solution = result.solution;
  const Seconds& seconds = solution.seconds;
  print_figures(solution.iterations, seconds.total, solution);
  print(fmt::format("{} on {}: objective {:.10g}, planted {:.10g}, relative error {:.1e}\n",
                    to_string(solution.status), solution.device, solution.primal_objective, result.optimum,
                    std::fabs(solution.primal_objective - result.optimum) / (1 + std::fabs(result.optimum))));
  print(
      fmt::format("seconds: generate {:.2f}, validate {:.2f}, presolve {:.2f}, setup {:.2f}, iterate {:.2f}, "
                  "verify {:.2f}\n",
                  result.generating, result.validating, seconds.presolve, seconds.setup, seconds.iterate,
                  seconds.verify));
  print(fmt::format("peak bytes on the host: {}\n", fmt::join(result.peak_bytes, " ")));
}

Status run_huge(const HugeBenchOptions& options) {
  const auto start = Clock::now();
  PlantedLp planted(options.nonzeros, options.per_column);
  planted.problem.rows = {planted.right_side, std::move(planted.right_side)};
  const double generating = seconds_since(start);
  const Options watched = announce(planted, planted.problem.constraints.nonzeros(), options.solver);
  Solver solver(std::move(planted.problem), watched);
  const double validating = seconds_since(start) - generating;
  const HugeResult result{solver.solve(), planted.optimum, generating, validating, {peak_bytes()}};
  print_result(result);
  return result.solution.status;
}

}  // namespace halcone::bench
