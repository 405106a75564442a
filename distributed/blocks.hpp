// Sends each entry of a matrix from the rank that gives it to the rank whose block holds it.
#pragma once

#include "distributed/placement.hpp"

namespace halcone::distributed {

/// A rank's rectangle of a matrix.
struct Rectangle {
  SparseMatrix entries;
  std::int32_t first_row = 0;
  std::int32_t first_column = 0;
};

/// Returns this rank's block. Its rows are those that its line along `rows_along` owns, member after member,
/// and its columns likewise those of the line that crosses it.
SparseMatrix make_block(const World& world, GridShape shape, Rectangle given, const Placement& rows,
                        Along rows_along, const Placement& columns);

}  // namespace halcone::distributed
