#include "report/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace halcone::report {

std::string ProgressTable::add(const Progress& progress) {
  if (std::isnan(progress.primal_objective)) return "";  // a check of polishing, which has no figures
  if (progress.method != Method::interior_point && progress.iterations < next_iterations_ &&
      progress.seconds < next_seconds_)
    return "";
  std::string text;
  if (!started_) {
    text =
        fmt::format("\n{:>11} {:>9} {:>17} {:>17} {:>11} {:>9} {:>9} {:>13}\n", "iteration", "seconds",
                    "primal objective", "dual objective", "primal res.", "dual res.", "gap", "componentwise");
  }
  started_ = true;
  next_iterations_ = std::max<std::int64_t>(2 * progress.iterations, 1);
  next_seconds_ = progress.seconds + std::clamp(0.2 * progress.seconds, 2.0, 300.0);
  const ComponentwiseFigures& own = progress.componentwise;
  const std::string worst =
      std::isnan(own.gap)
          ? ""
          : fmt::format(" {:>13.2e}", std::max({own.primal_residual, own.dual_residual, own.gap}));
  return text + fmt::format("{:>11} {:>9.2f} {:>17.8e} {:>17.8e} {:>11.2e} {:>9.2e} {:>9.2e}{}\n",
                            progress.iterations, progress.seconds, progress.primal_objective,
                            progress.dual_objective, progress.primal_residual, progress.dual_residual,
                            progress.gap, worst);
}

std::string trace_line(const Progress& progress) {
  std::string line = std::to_string(progress.iterations);
  for (const double value :
       {progress.seconds, progress.primal_objective, progress.dual_objective, progress.primal_residual,
        progress.dual_residual, progress.gap, progress.primal_weight, progress.fixed_point_error}) {
    line += std::isnan(value) ? "," : fmt::format(",{}", value);
  }
  return line + (progress.restarted ? ",1\n" : ",0\n");
}

}  // namespace halcone::report
