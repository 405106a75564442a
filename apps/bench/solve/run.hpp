#pragma once

#include <string>

#include <halcone/solution.hpp>

namespace halcone::bench {

/// One solver's run on one file. A figure that the solver did not give is NaN.
struct Run {
  std::string file;
  std::string solver;
  std::string status;
  double seconds = no_value;  ///< From the process's start to its end.
  double time_limit = no_value;
  double objective = no_value;
  double iterations = no_value;
  double iterate_seconds = no_value;
  double rows = no_value;
  double columns = no_value;
  double nonzeros = no_value;

  bool solved() const {
    return seconds <= time_limit && (status == "optimal" || status == "primal_infeasible" ||
                                     status == "dual_infeasible" || status == "finished");
  }

  double microseconds_per_iteration() const {
    return iterations > 0 && iterate_seconds > 0 ? 1e6 * iterate_seconds / iterations : no_value;
  }

  /// The bytes that a plain double-precision iteration moves, over the time that this solver took for one.
  double gigabytes_per_second() const {
    constexpr double per_nonzero = 2 * (8 + 4);      // a value and an index, in each of two products
    constexpr double per_row_or_column = 4 + 8 * 8;  // an offset and eight vector entries
    return 1e-3 * (per_nonzero * nonzeros + per_row_or_column * (rows + columns)) /
           microseconds_per_iteration();
  }
};

}  // namespace halcone::bench
