// Finds a problem's *potentials*: free variables without cost that its rows use only in differences, as a
// power grid does its phase angles, and a pipe network its pressures.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <halcone/problem.hpp>

#include "solver/transform/presolve/watch.hpp"

namespace halcone::network {

/// An equation with just two potentials, whose coefficients are opposite.
struct Link {
  std::int32_t row = 0;
  std::int32_t from = 0, to = 0;
  float stiffness = 0;  ///< those coefficients' magnitude over the largest of the row's others
  double value = 0;     ///< the coefficient of `to`

  std::int32_t other_end(std::int32_t j) const { return from + to - j; }
  double coefficient(std::int32_t j) const { return j == to ? value : -value; }
};

/// No row with a potential is longer.
inline constexpr int longest_potential_row = 8;

struct Potentials {
  SparseMatrix by_row;                     ///< the transpose of the matrix
  std::vector<std::uint8_t> is_potential;  ///< for each column
  std::vector<Link> links;                 ///< in the order of their rows
};

/// A cone's upper bounds are infinite, so none of its rows passes.
inline bool is_equation(const Domain& rows, std::int32_t i) { return rows.lower[i] == rows.upper[i]; }

/// Whether the variable is free, and has no cost. A cone's apex is finite, so none of its variables passes.
inline bool is_free_of_charge(const Problem& problem, std::int32_t j) {
  return problem.objective[j] == 0 && problem.variables.lower[j] == -infinity &&
         problem.variables.upper[j] == infinity;
}

/// Nothing unless links join a fair share of the variables. Rounding noise has no say.
std::optional<Potentials> find_potentials(const Problem& problem, presolving::Watch& watch);

}  // namespace halcone::network
