#pragma once

#include <vector>

#include <halcone/verify.hpp>

namespace halcone {

struct Evaluation {
  Verdict verdict;
  std::vector<double> reduced_costs;
};

/// The part of `verify` that judges a point. The duals and reduced costs are in the problem's own sense.
Evaluation evaluate(const Problem& problem, const std::vector<double>& primal,
                    const std::vector<double>& dual, const Options& options);

}  // namespace halcone
