#pragma once

#include <vector>

#include <halcone/solution.hpp>

namespace halcone {

/// A value for each variable, and a multiplier for each row.
struct Point {
  std::vector<double> primal;
  std::vector<double> dual;
  std::vector<MatrixFactor> factors;  ///< as in a Solution; a starting point may lack them
};

}  // namespace halcone
