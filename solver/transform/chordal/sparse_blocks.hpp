// Finds the entries of semidefinite cones that the data touch, and prices the ways of solving them.
#pragma once

#include <vector>

#include <halcone/problem.hpp>
#include <halcone/solution.hpp>

#include "solver/elimination/clique_tree.hpp"

namespace halcone::chordal {

/// A semidefinite cone of either kind.
struct SparseBlock {
  bool in_rows;
  Cone cone;
  MatrixPattern pattern;
  double neighbours = 0;  ///< the variables, or rows, that it shares entries of A with
};

/// The sparse cones, and the whole ones of at least this order. Those on variables come first. Costs and
/// apexes that are rounding noise are left out of a pattern.
std::vector<SparseBlock> find_blocks(const Problem& problem, int least_order);

/// The cliques into which a matrix is split, merged where that makes projections cheaper.
elimination::CliqueTree merged_cliques(const MatrixPattern& pattern);

/// Modelled times in nanoseconds, of a projection and of a step of the interior-point method.
struct BlockWork {
  explicit BlockWork(const SparseBlock& block);

  bool repays_splitting(Method method) const;

  double whole_projection, whole_step;
  double split_projection = 0, split_step = 0;
};

}  // namespace halcone::chordal
