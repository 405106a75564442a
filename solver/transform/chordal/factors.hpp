// Between semidefinite matrices and their factors. Matrices are packed as in a cone.
#pragma once

#include <span>
#include <vector>

#include <halcone/solution.hpp>

#include "solver/elimination/clique_tree.hpp"

namespace halcone::chordal {

/// Writes the whole triangle of sign·RRᵀ.
void write_product(const MatrixFactor& factor, double sign, double* packed, int threads);

/// A factor of a matrix that is semidefinite or nearly so, with as few columns as its rank needs.
MatrixFactor factor_of_triangle(std::span<const double> packed);

/// A factor of a matrix that has these `blocks` on the tree's cliques, with as many columns as the largest
/// has nodes. Where blocks disagree the parent's entry counts, and the diagonal is raised as far as that
/// requires. The factor is empty if the blocks are not finite.
MatrixFactor complete(const elimination::CliqueTree& tree, std::vector<std::vector<double>> blocks,
                      int threads);

}  // namespace halcone::chordal
