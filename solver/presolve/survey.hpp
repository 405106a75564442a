#pragma once

#include <halcone/problem.hpp>

#include "solver/presolve/watch.hpp"

namespace halcone::presolving {

/// Estimates the share of an iteration's cost that the rules would remove at first sight. It takes one pass
/// over the matrix and no copy of it.
double removable_share(const Problem& problem, Watch& watch);

}  // namespace halcone::presolving
