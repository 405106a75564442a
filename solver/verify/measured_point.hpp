#pragma once

#include <algorithm>
#include <vector>

#include "solver/core/problem_view.hpp"
#include "solver/core/residuals.hpp"

namespace halcone {

/// A point of a minimisation, with the products and projections that both criteria read.
struct MeasuredPoint {
  MeasuredPoint(const ProblemView& viewed, const std::vector<double>& primal, const std::vector<double>& dual,
                LargeMatrices large_matrices);

  /// The magnitudes of the terms of each reduced cost.
  std::vector<double> reduced_cost_terms() const;

  double cost(std::int32_t j) const { return sign * problem.objective[j]; }
  double curvature(std::int32_t j) const { return qx.empty() ? 0 : sign * qx[j]; }

  /// The part of a reduced cost that the variable's cone, or these of its bounds, can carry.
  double carried(std::int32_t j, Interval bounds) const {
    return variables.in_cone(j) ? carried_in_cones[j] : bounds.multipliers().clamp(reduced_costs[j]);
  }

  const ProblemView& view;
  const Problem& problem;
  LargeMatrices large;
  double sign;
  DomainView rows, variables;
  const std::vector<double>& x;
  std::vector<double> y, activity, excess, qx, reduced_costs, carried_in_cones;
};

}  // namespace halcone
