// What all the scenarios of a batch share, laid out for a divisible team (kernels/batch/tiers.hpp).
//
// The variables and then the rows are numbered as one list of entries. Over them lies the symmetric matrix
// H = [Q, Aᵀ; A, 0] of the minimisation, which is stored line by line.
#pragma once

#include <halcone/problem.hpp>

#include "kernels/batch/team_launch.hpp"
#include "kernels/batch/tiers.hpp"
#include "kernels/portable.hpp"
#include "solver/tables/table.hpp"

namespace halcone::tables {

struct PlacedCone {
  ConeKind kind;  ///< of the cone in which x or y lies, so for rows the dual of their own
  ConeKind dual_kind;
  std::int32_t start;
  std::int32_t size;
  std::int32_t heads;           ///< a power cone's number of exponents, or a semidefinite block's order
  std::int32_t first_exponent;  ///< as in a kernels::SoloCone
  std::int64_t room;  ///< where a semidefinite block's spectrum begins in a scenario's room for them
};

struct Structure {
  std::int32_t variables = 0;
  std::int32_t size = 0;
  std::int32_t constraint_entries = 0;
  std::int32_t quadratic_entries = 0;
  double sign = 1;  ///< −1 for a maximisation
  double constant = 0;
  double infinite_from = infinity;  ///< the magnitude from which a bound that is not an apex is infinite

  const std::int32_t* starts = nullptr;
  const std::int32_t* indices = nullptr;
  const std::int32_t* sources = nullptr;  ///< each entry's place among A's values, or after them among Q's
  const std::int32_t* mirrors = nullptr;  ///< for each of Q's values, the place of its transpose, or −1
  kernels::Tiers lines;

  const PlacedCone* cones = nullptr;
  const std::int32_t* cone_of = nullptr;  ///< −1 outside the cones
  const double* exponents = nullptr;
  kernels::Tiers cones_by_size;
  std::int64_t spectrum_room = 0;

  /// The shared problem's data, and H's values for them.
  ByField<const double*> shared;
  const double* values = nullptr;

  std::int64_t work = 0;  ///< the operations in one pass over the matrix and the cones

  HALCONE_HOST_DEVICE std::int32_t entries() const { return 2 * constraint_entries + quadratic_entries; }
  HALCONE_HOST_DEVICE std::int32_t cone_count() const { return cones_by_size.starts.back(); }

  HALCONE_HOST_DEVICE std::int32_t length(Field field) const {
    if (batch::is_matrix(field)) return field == Field::constraints ? constraint_entries : quadratic_entries;
    const bool of_rows = field == Field::row_lower || field == Field::row_upper || field == Field::dual;
    return of_rows ? size - variables : variables;
  }
};

/// Whether the problem is small enough for a Structure, which counts in 32 bits.
bool fits_in_structure(const Problem& problem);

/// `problem` must be valid, and fit.
Structure place_structure(const Problem& problem, kernels::Memory& memory);

}  // namespace halcone::tables
