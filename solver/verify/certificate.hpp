// The tests that a ray must pass before a problem is called infeasible or unbounded (docs/accuracy.md).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <halcone/verify.hpp>

#include "solver/core/noise.hpp"
#include "solver/core/problem_view.hpp"
#include "solver/verify/floors.hpp"

namespace halcone {

struct RayTest {
  /// The share of its own terms that each entry's violation may be. The solver asks more of its own rays.
  double violation_share = RayTotals::tolerance;
};

Verdict test_dual_ray(const ProblemView& view, const Noise& noise, FloorsCache& floors,
                      const std::vector<double>& given, const RayTest& test);
Verdict test_primal_ray(const ProblemView& view, const Noise& noise, FloorsCache& floors,
                        const std::vector<double>& given, const RayTest& test);

Verdict test_dual_ray_normwise(const ProblemView& view, const std::vector<double>& given);
Verdict test_primal_ray_normwise(const ProblemView& view, const std::vector<double>& given);

/// Whether the ray's sparse matrices are the products of these factors. The tests above take that for
/// granted.
bool has_its_factors(const Problem& problem, Status claim, const std::vector<double>& ray,
                     std::span<const MatrixFactor> factors);

/// A rejection if the ray is outside the signs and cones in which a proof of `claim` must lie.
std::optional<Verdict> reject_stray_ray(const ProblemView& view, Status claim,
                                        const std::vector<double>& ray);

/// Names a row or variable whose lower bound is above its upper, which is a certificate by itself.
std::optional<std::string> find_crossed_bounds(const Problem& problem, int threads = 1);
Solution crossed_bounds_certificate(const Problem& problem);

}  // namespace halcone
