#include "report/describe.hpp"

#include <fmt/format.h>

#include <cmath>

#include "report/text.hpp"
#include "solver/verify/tolerances.hpp"

namespace halcone::report {
namespace {

std::string describe_cones(const ConeTally& tally) {
  const std::string largest = tally.largest == tally.smallest ? "" : " to " + grouped(tally.largest);
  return labelled("cones", fmt::format("{} {}, of {}{} entries", grouped(tally.count), tally.name,
                                       grouped(tally.smallest), largest));
}

std::string describe_range(std::string_view label, MagnitudeRange range) {
  if (range.largest == 0) return "";
  return labelled(label, fmt::format("{:.1e} to {:.1e}", range.smallest, range.largest));
}

std::string describe_objective(std::string_view label, double value) {
  return std::isnan(value) ? "" : labelled(label, fmt::format("{:.10g}", value + 0.0));
}

std::string describe_residual(std::string_view label, double value) {
  return std::isnan(value) ? "" : labelled(label, fmt::format("{:.2e}", value));
}

// Past this, rounding in the large terms reaches the tightest tolerances in common use.
constexpr double harmful_magnitude = 1e9;

std::string spread_warning(std::string_view what, MagnitudeRange range) {
  if (range.largest <= harmful_magnitude * range.smallest) return "";
  return fmt::format(
      "warning: {} range from {:.0e} to {:.0e}, which slows convergence; rescale the "
      "model's units, and drop entries that are only rounding noise\n",
      what, range.smallest, range.largest);
}

std::string size_warning(std::string_view what, MagnitudeRange range, std::string_view remedy) {
  if (range.largest <= harmful_magnitude) return "";
  return fmt::format("warning: {} reach {:.0e}, which costs accuracy; {}\n", what, range.largest, remedy);
}

}  // namespace

std::string labelled(std::string_view label, std::string_view value) {
  return fmt::format("{:<19}{}\n", label, printable(value));
}

std::string describe_size(const Problem& problem) {
  std::string size = fmt::format("{} rows, {} columns, {} nonzeros", grouped(problem.rows.size()),
                                 grouped(problem.variables.size()), grouped(problem.constraints.nonzeros()));
  if (problem.quadratic.nonzeros() > 0)
    size += fmt::format(", {} in Q", grouped(problem.quadratic.nonzeros()));
  return labelled("size", size);
}

std::string describe_problem(const Problem& problem, const ProblemSummary& summary) {
  const char* sense = problem.sense == Sense::minimize ? "minimise" : "maximise";
  std::string text = problem.name.empty() ? "" : labelled("name", problem.name);
  text += labelled("sense", sense) + describe_size(problem) + describe_integers(problem.integers.size());
  for (const ConeTally& tally : summary.cones) text += describe_cones(tally);
  return text + describe_range("matrix entries", summary.matrix) +
         describe_range("costs", summary.objective) + describe_range("entries of Q", summary.quadratic) +
         describe_range("row bounds", summary.row_bounds) +
         describe_range("variable bounds", summary.variable_bounds);
}

std::string describe_integers(std::size_t count) {
  if (count == 0) return "";
  return labelled("integer variables", grouped(count) + ", relaxed to continuous");
}

std::string describe_figures(const Figures& figures) {
  return describe_objective("primal objective", figures.primal_objective) +
         describe_objective("dual objective", figures.dual_objective) +
         describe_residual("primal residual", figures.primal_residual) +
         describe_residual("dual residual", figures.dual_residual) + describe_residual("gap", figures.gap);
}

std::string describe_figures(const ComponentwiseFigures& figures) {
  if (std::isnan(figures.gap)) return "";
  return labelled("componentwise", fmt::format("primal {:.2e}, dual {:.2e}, gap {:.2e}",
                                               figures.primal_residual, figures.dual_residual, figures.gap)) +
         labelled("objective error", fmt::format("about {:.1e}", figures.objective_error));
}

std::string describe_phases(const Seconds& seconds) {
  return fmt::format("validate {:.3f}, presolve {:.3f}, setup {:.3f}, iterate {:.3f}, verify {:.3f}",
                     seconds.validate, seconds.presolve, seconds.setup, seconds.iterate, seconds.verify);
}

std::string describe_method(Method method) { return labelled("method", method_name(method)); }

Verdict find_largest_violation(const Problem& problem, const Solution& solution, Options options) {
  if (!std::isnan(solution.largest_violation))
    return {.largest_violation = solution.largest_violation, .violated_row = solution.violated_row};
  options.criterion = Criterion::normwise;
  return verify(problem, solution, options);
}

std::string describe_violation(const Problem& problem, const Verdict& verdict) {
  if (verdict.violated_row < 0) return "";
  return labelled("largest violation", fmt::format("{:.2e} in row {}", verdict.largest_violation,
                                                   problem.row_name(verdict.violated_row)));
}

std::string range_warnings(const ProblemSummary& summary) {
  constexpr std::string_view bound_remedy = "use larger units, and leave out bounds that stand for infinity";
  return spread_warning("matrix entries", summary.matrix) +
         spread_warning("entries of Q", summary.quadratic) +
         size_warning("costs", summary.objective,
                      "divide the objective by a constant, or lower its penalty terms") +
         size_warning("row bounds", summary.row_bounds, bound_remedy) +
         size_warning("variable bounds", summary.variable_bounds, bound_remedy);
}

}  // namespace halcone::report
