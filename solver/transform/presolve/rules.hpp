// The reductions. Each is one sweep whose time is near linear in the nonzeros, and may throw Contradiction.
// A sweep first finds, on all threads, the lines that it would leave as they are. It then takes the others in
// order, so its result is that of one thread.
#pragma once

#include "solver/transform/presolve/workspace.hpp"

namespace halcone::presolving {

/// Empty, singleton, redundant and forcing rows, and redundant sides.
void reduce_rows(Workspace& work);

/// Fixed and empty columns, and those that no row keeps from the bound that their cost favours.
void reduce_columns(Workspace& work);

/// Singleton columns.
void absorb_slacks(Workspace& work);

void substitute_doubletons(Workspace& work);
void merge_parallel_rows(Workspace& work);

/// Merges parallel columns of equal worth, and fixes those that a parallel one dominates.
void merge_parallel_columns(Workspace& work);

/// Drops entries of a cone's tail that are always zero. A cone without a tail becomes sign bounds.
void trim_cones(Workspace& work);

/// If a cone's rows only copy variables, moves the cone to those variables.
void move_cones_to_columns(Workspace& work);

/// If a cone's variables are only the slacks of equations, moves the cone to those rows.
void move_cones_to_rows(Workspace& work);

/// The values that a row can take within its columns' bounds.
struct Activity {
  Range range{0, 0};
  Range magnitude{0, 0};  ///< for each end, the sum of its terms' magnitudes
};

/// Leaves out the column `except`.
Activity activity_of(const Workspace& work, std::int32_t row, std::int32_t except = -1);

/// Throws Contradiction if the row's activity cannot reach its bounds.
void require_satisfiable(const Workspace& work, std::int32_t row, const Activity& activity);

/// Whether a shortfall, among terms of this total magnitude, is more than an error in the data's last digits.
inline bool is_violation(double shortfall, double magnitude) { return shortfall > 1e-9 * (1 + magnitude); }

/// Narrows `bounds` towards `implied`, without crossing them. Returns the ends that `implied` tightens.
inline Range tighten(Range& bounds, Range implied) {
  const Range gained{implied.lower > bounds.lower ? implied.lower : -infinity,
                     implied.upper < bounds.upper ? implied.upper : infinity};
  bounds = bounds.narrowed_to(implied);
  return gained;
}

/// A pivot is at least this share of the entries that are divided by it.
inline constexpr double smallest_pivot = 1e-3;

}  // namespace halcone::presolving
