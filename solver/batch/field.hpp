#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <halcone/batch.hpp>

namespace halcone::batch {

/// The vectors of a Scenario. `primal` and `dual` are its start, and in a table may be any point.
enum class Field : std::uint8_t {
  objective,
  variable_lower,
  variable_upper,
  row_lower,
  row_upper,
  primal,
  dual,
  constraints,
  quadratic
};

inline constexpr std::array all_fields{Field::objective, Field::variable_lower, Field::variable_upper,
                                       Field::row_lower, Field::row_upper,      Field::primal,
                                       Field::dual,      Field::constraints,    Field::quadratic};
inline constexpr std::size_t field_count = all_fields.size();

/// A value for each field.
template <class T>
struct ByField {
  std::array<T, field_count> values{};

  constexpr T& operator[](Field field) { return values[static_cast<int>(field)]; }
  constexpr const T& operator[](Field field) const { return values[static_cast<int>(field)]; }
};

inline constexpr ByField<const char*> field_names{{"objective", "variable_lower", "variable_upper",
                                                   "row_lower", "row_upper", "primal", "dual", "constraints",
                                                   "quadratic"}};

inline constexpr ByField<std::vector<double> Scenario::*> scenario_members{
    {&Scenario::objective, &Scenario::variable_lower, &Scenario::variable_upper, &Scenario::row_lower,
     &Scenario::row_upper, &Scenario::primal_start, &Scenario::dual_start, &Scenario::constraints,
     &Scenario::quadratic}};

constexpr bool is_point(Field field) { return field == Field::primal || field == Field::dual; }
constexpr bool is_matrix(Field field) { return field == Field::constraints || field == Field::quadratic; }

/// The problem's own vector for each field, and null for the point's.
template <class AnyProblem>
auto data_of(AnyProblem& problem) {
  return ByField<decltype(&problem.objective)>{
      {&problem.objective, &problem.variables.lower, &problem.variables.upper, &problem.rows.lower,
       &problem.rows.upper, nullptr, nullptr, &problem.constraints.values, &problem.quadratic.values}};
}

inline std::int64_t length_of(Field field, const Problem& problem) {
  if (is_point(field)) return (field == Field::primal ? problem.variables : problem.rows).size();
  return std::ssize(*data_of(problem)[field]);
}

}  // namespace halcone::batch
