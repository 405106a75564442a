#pragma once

#include <cstdint>

#include <halcone/problem.hpp>

namespace halcone::instances {

/// Fills a problem's matrix in place, a column at a time. The caller adds the rows and variables to
/// the domains of `problem`.
class Builder {
 public:
  /// Reserves room for about this many. Throws InvalidInput if either is past `size_limit`.
  Builder(std::int64_t columns, std::int64_t nonzeros);

  /// Adds to the open column, in any order of rows but once for each; increasing order is the fastest.
  void entry(std::int64_t row, double value);

  /// Closes the open column, and opens the next.
  void end_column(double cost);

  Problem finish();

  Problem problem;
};

}  // namespace halcone::instances
