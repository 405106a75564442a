// The tests that a ray must pass before a problem is called infeasible or unbounded (docs/accuracy.md).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <halcone/verify.hpp>

#include "solver/point.hpp"

namespace halcone {

/// Violations are taken in the coordinates that `scales` gives, or as they stand if it is null.
Verdict test_dual_ray(const Problem& problem, const std::vector<double>& ray, const Point* scales, int threads);
Verdict test_primal_ray(const Problem& problem, const std::vector<double>& ray, const Point* scales, int threads);

/// Names a row or variable whose lower bound is above its upper, which is a certificate by itself.
std::optional<std::string> find_crossed_bounds(const Problem& problem);

}  // namespace halcone
