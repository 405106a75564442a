#include "apps/cli/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "apps/cli/job.hpp"
#include "report/conflict.hpp"
#include "report/describe.hpp"
#include "report/text.hpp"
#include "solver/verify/tolerances.hpp"

namespace halcone::apps {
namespace {

using Json = nlohmann::ordered_json;

/// A conflict that could not be thinned may have millions of members.
constexpr std::size_t most_members_in_json = 10'000;

template <class Name>
Json members_as_json(const std::vector<ConflictMember>& members, const Name& name) {
  Json list = Json::array();
  for (const auto& [index, bound] : std::span(members).first(std::min(members.size(), most_members_in_json)))
    list.push_back({{"index", index}, {"name", name(index)}, {"bound", report::bound_name(bound)}});
  return list;
}

Json conflict_as_json(const Problem& problem, const Conflict& conflict) {
  return {{"rows", members_as_json(conflict.rows, [&](std::int32_t i) { return problem.row_name(i); })},
          {"variables",
           members_as_json(conflict.variables, [&](std::int32_t j) { return problem.column_name(j); })},
          {"size", conflict.rows.size() + conflict.variables.size()},
          {"irreducible", conflict.irreducible}};
}

const char* meaning(const Report& report) {
  if (!report.problem) return "stopped before the problem was read";
  switch (report.solution.status) {
    case Status::optimal:
      return report.is_vertex ? "the tolerances are met, at a vertex" : "the tolerances are met";
    case Status::primal_infeasible: return "no point meets the constraints";
    case Status::dual_infeasible: return "unbounded, if any point meets the constraints";
    case Status::numerical_error: return "the iteration broke down; try rescaling the model";
    case Status::stalled: return "progress has stopped; the figures are those of the best iterate";
    default: return "not solved; the figures are those of the best iterate";
  }
}

}  // namespace

std::string in_words(const Report& report) {
  const Solution& solution = report.solution;
  std::string text =
      report::labelled("status", fmt::format("{} ({})", to_string(solution.status), meaning(report)));
  if (!report.problem) return text;
  text += report::describe_integers(report.problem->integers.size()) + report::describe_figures(solution) +
          report::describe_figures(solution.componentwise);
  if (report.verdict) text += report::describe_violation(*report.problem, *report.verdict);
  if (report.conflict) text += report::describe_conflict(*report.problem, solution.status, *report.conflict);
  return text + report::describe_method(solution.method) +
         report::labelled("iterations",
                          fmt::format("{} on {}", report::grouped(solution.iterations), solution.device)) +
         report::labelled("seconds",
                          fmt::format("{:.3f} (read {:.3f}, {})", report.total_seconds, report.read_seconds,
                                      report::describe_phases(solution.seconds)));
}

std::string as_json(const Report& report) {
  const auto& [solution, problem, verdict, read_seconds, total_seconds, conflict, is_vertex] = report;
  const Json null;

  // The library writes NaN and infinity as null.
  Json json;
  json["status"] = to_string(solution.status);
  json["primal_objective"] = solution.primal_objective;
  json["dual_objective"] = solution.dual_objective;
  json["primal_residual"] = solution.primal_residual;
  json["dual_residual"] = solution.dual_residual;
  json["gap"] = solution.gap;
  json["largest_violation"] = verdict ? verdict->largest_violation : no_value;
  json["violated_row"] =
      verdict && verdict->violated_row >= 0 ? Json(problem->row_name(verdict->violated_row)) : null;
  json["iterations"] = solution.iterations;
  json["device"] = problem ? Json(solution.device) : null;
  json["ranks"] = std::max(job_ranks(), 1);
  json["rows"] = problem ? Json(problem->rows.size()) : null;
  json["columns"] = problem ? Json(problem->variables.size()) : null;
  json["nonzeros"] = problem ? Json(problem->constraints.nonzeros()) : null;
  json["relaxed_integers"] = problem ? Json(problem->integers.size()) : null;
  json["seconds"] = {{"read", read_seconds},
                     {"presolve", solution.seconds.presolve},
                     {"setup", solution.seconds.setup},
                     {"iterate", solution.seconds.iterate},
                     {"total", total_seconds},
                     {"validate", solution.seconds.validate},
                     {"verify", solution.seconds.verify}};
  json["criterion"] = criterion_name(solution.criterion);
  json["componentwise_primal_residual"] = solution.componentwise.primal_residual;
  json["componentwise_dual_residual"] = solution.componentwise.dual_residual;
  json["componentwise_gap"] = solution.componentwise.gap;
  json["objective_error"] = solution.componentwise.objective_error;
  json["warnings"] = solution.warnings;
  json["method"] = problem ? Json(method_name(solution.method)) : null;
  json["conflict"] = conflict ? conflict_as_json(*problem, *conflict) : null;
  json["vertex"] = is_vertex;
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace halcone::apps
