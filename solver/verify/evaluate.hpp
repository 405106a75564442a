// The part of `verify` that judges a point.
#pragma once

#include <vector>

#include <halcone/verify.hpp>

#include "solver/core/problem_view.hpp"
#include "solver/verify/floors.hpp"

namespace halcone {

struct Evaluation {
  Verdict verdict;
  std::vector<double> reduced_costs;
};

/// When to measure the componentwise figures although the verdict does not rest on them.
enum class Explain { never, if_accepted, always };

/// What a point is judged with, besides its vectors.
struct Scrutiny {
  Explain explain = Explain::never;
  std::span<const MatrixFactor> factors;

  /// Large matrices are first shifted. If the point then fails, they are projected, at many times the cost.
  bool projects_if_needed = true;
};

/// The duals and reduced costs are in the problem's own sense. Ranks agree on the figures and on acceptance;
/// the rest of the verdict is about their own entries.
Evaluation evaluate(const ProblemView& view, FloorsCache& floors, const std::vector<double>& primal,
                    const std::vector<double>& dual, const Options& options, const Scrutiny& scrutiny = {});

}  // namespace halcone
