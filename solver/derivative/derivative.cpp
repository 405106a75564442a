// The public functions, which check their vectors and put them in tables.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <halcone/derivative.hpp>

#include "solver/batch/job.hpp"
#include "solver/core/refuse.hpp"
#include "solver/derivative/differentiator.hpp"

namespace halcone {
namespace implicit {
namespace {

using batch::ByField;
using batch::Field;
using Vector = std::vector<double>;

/// Null for a field that the type lacks.
Vector DataVectors::*member_of(const DataVectors* /*type*/, Field field) {
  constexpr ByField<Vector DataVectors::*> members{{&DataVectors::objective, &DataVectors::variable_lower,
                                                    &DataVectors::variable_upper, &DataVectors::row_lower,
                                                    &DataVectors::row_upper, nullptr, nullptr,
                                                    &DataVectors::constraints, &DataVectors::quadratic}};
  return members[field];
}

Vector PointVectors::*member_of(const PointVectors* /*type*/, Field field) {
  return field == Field::primal ? &PointVectors::primal
         : field == Field::dual ? &PointVectors::dual
                                : nullptr;
}

/// The tables of one call, in the host's memory.
class HostTables {
 public:
  HostTables(const Problem& problem, std::size_t count) : problem_(problem), count_(count) {}

  /// `row_of(scenario)` gives a whole vector, or an empty one for `otherwise`. If all are empty, there is no
  /// table.
  tables::Table gather(Field field, const std::function<const Vector&(std::size_t)>& row_of,
                       const Vector& otherwise) {
    const std::int64_t length = batch::length_of(field, problem_);
    bool needed = false;
    for (std::size_t k = 0; k < count_; ++k) needed = needed || !row_of(k).empty();
    if (!needed && !batch::is_point(field)) return {};
    const auto table = make(field);
    for (std::size_t k = 0; k < count_; ++k)
      std::ranges::copy(row_of(k).empty() ? otherwise : row_of(k), table[k]);
    return {table.data, length};
  }

  tables::BasicTable<double> make(Field field) {
    const std::int64_t length = batch::length_of(field, problem_);
    return {storage_.emplace_back(count_ * length).data(), length};
  }

 private:
  const Problem& problem_;
  std::size_t count_;
  std::vector<Vector> storage_;
};

/// `label` begins a message, and `whose` ends the vector's name.
void check_vector(const Problem& problem, Field field, const Vector& vector, const std::string& label,
                  const char* whose) {
  const std::int64_t length = batch::length_of(field, problem);
  const char* name = batch::field_names[field];
  if (std::ssize(vector) != length)
    refuse("{}`{}` of the {} has {} entries, but should have {}", label, name, whose, vector.size(), length);
  const auto bad = std::ranges::find_if(vector, [](double value) { return !std::isfinite(value); });
  if (bad != vector.end())
    refuse("{}entry {} of `{}` of the {} is {}", label, bad - vector.begin(), name, whose, *bad);
}

template <class Given>
void check_arguments(const Problem& problem, std::span<const Scenario> scenarios,
                     std::span<const Solution> solutions, std::span<const Given> given, const char* what,
                     bool in_batch) {
  validate_structure(problem);
  validate_magnitudes(problem);
  if (solutions.size() != scenarios.size() || given.size() != scenarios.size()) {
    refuse("each of the {} scenarios needs a solution and a {}, but there are {} and {} of those",
           scenarios.size(), what, solutions.size(), given.size());
  }
  std::optional<Problem> room;
  for (std::size_t k = 0; k < scenarios.size(); ++k) {
    const std::string label = in_batch ? fmt::format("scenario {}: ", k) : "";
    if (in_batch) batch::validate_scenario(problem, scenarios[k], k, room);
    if (!is_certificate(solutions[k].status)) {
      check_vector(problem, Field::primal, solutions[k].primal, label, "solution");
      check_vector(problem, Field::dual, solutions[k].dual, label, "solution");
    } else if (!in_batch) {
      refuse("there is no solution to differentiate: the status is {}", to_string(solutions[k].status));
    }
    for (const Field field : batch::all_fields) {
      const auto member = member_of(given.data(), field);
      if (member && !(given[k].*member).empty()) check_vector(problem, field, given[k].*member, label, what);
    }
  }
}

template <class Result, class Given>
std::vector<Result> differentiate(const Problem& problem, std::span<const Scenario> scenarios,
                                  std::span<const Solution> solutions, std::span<const Given> given,
                                  const Options& options, bool in_batch) {
  constexpr Mode mode = std::is_same_v<Result, Gradient> ? Mode::reverse : Mode::forward;
  check_arguments(problem, scenarios, solutions, given, mode == Mode::reverse ? "loss" : "change", in_batch);
  std::vector<Result> results(scenarios.size());
  HostTables host(problem, results.size());
  Request request{mode, std::ssize(results)};
  const Vector none;
  const auto if_solved = [&](std::size_t k, const Vector* vector) -> const Vector& {
    return is_certificate(solutions[k].status) ? none : *vector;
  };
  for (const Field field : batch::all_fields) {
    const auto datum = [&](std::size_t k) -> const Vector& {
      if (!batch::is_point(field)) return scenarios[k].*batch::scenario_members[field];
      return if_solved(k, field == Field::primal ? &solutions[k].primal : &solutions[k].dual);
    };
    request.data[field] =
        host.gather(field, datum, batch::is_point(field) ? none : *batch::data_of(problem)[field]);
    if (const auto member = member_of(given.data(), field)) {
      request.given[field] = host.gather(
          field, [&](std::size_t k) -> const Vector& { return if_solved(k, &(given[k].*member)); }, none);
    } else {
      request.results[field] = host.make(field);
    }
  }

  const bool solved_on_gpu = !solutions.empty() && solutions.front().device == "cuda";
  const Outcomes outcomes = Differentiator(problem).from_host(request, options, solved_on_gpu);
  for (std::size_t k = 0; k < results.size(); ++k) {
    for (const Field field : batch::all_fields) {
      const auto& table = request.results[field];
      if (const auto member = member_of(results.data(), field))
        (results[k].*member).assign(table[k], table[k + 1]);
    }
    const Outcome& outcome = outcomes.of_scenarios[k];
    static_cast<DerivativeReport&>(results[k]) = {outcome.residual, outcome.iterations, outcomes.device,
                                                  warnings_of(outcome, solutions[k].status, options)};
  }
  return results;
}

}  // namespace
}  // namespace implicit

Gradient gradient(const Problem& problem, const Solution& solution, const PointVectors& loss,
                  const Options& options) {
  const Scenario unchanged;
  return std::move(implicit::differentiate<Gradient>(problem, {&unchanged, 1}, {&solution, 1},
                                                     std::span<const PointVectors>(&loss, 1), options, false)
                       .front());
}

Derivative derivative(const Problem& problem, const Solution& solution, const DataVectors& change,
                      const Options& options) {
  const Scenario unchanged;
  return std::move(implicit::differentiate<Derivative>(problem, {&unchanged, 1}, {&solution, 1},
                                                       std::span<const DataVectors>(&change, 1), options,
                                                       false)
                       .front());
}

std::vector<Gradient> gradient_batch(const Problem& problem, std::span<const Scenario> scenarios,
                                     std::span<const Solution> solutions,
                                     std::span<const PointVectors> losses, const Options& options) {
  return implicit::differentiate<Gradient>(problem, scenarios, solutions, losses, options, true);
}

std::vector<Derivative> derivative_batch(const Problem& problem, std::span<const Scenario> scenarios,
                                         std::span<const Solution> solutions,
                                         std::span<const DataVectors> changes, const Options& options) {
  return implicit::differentiate<Derivative>(problem, scenarios, solutions, changes, options, true);
}

}  // namespace halcone
