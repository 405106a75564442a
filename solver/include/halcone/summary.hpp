#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <halcone/problem.hpp>

namespace halcone {

/// The smallest and largest magnitude among finite nonzero values; both are 0 if there are none.
struct MagnitudeRange {
  double smallest = 0;
  double largest = 0;
};

/// The cones of one kind, on rows and variables together.
struct ConeTally {
  ConeKind kind = ConeKind::second_order;
  std::string name;
  std::int64_t count = 0;
  std::int32_t smallest = 0;
  std::int32_t largest = 0;
};

struct ProblemSummary {
  std::vector<ConeTally> cones;
  MagnitudeRange matrix, objective, quadratic, row_bounds, variable_bounds;
  std::int64_t device_bytes = 0;  ///< An upper estimate of the GPU memory that a solve needs.
};

ProblemSummary summarize(const Problem& problem);

}  // namespace halcone
