// A pattern with the fill of its Cholesky factor is chordal: it is a union of dense blocks, its cliques, that
// form a tree. A matrix on it can be factored, decomposed or completed one clique at a time.
#pragma once

#include <cstdint>
#include <vector>

#include <halcone/problem.hpp>

namespace halcone::elimination {

struct Clique {
  /// Indices of the matrix, in the order of elimination. The first `own` are in no later clique. The rest are
  /// the *separator*, which the parent has too.
  std::vector<std::int32_t> nodes;
  int own = 0;
  std::int32_t parent = -1;
  std::vector<int> in_parent;  ///< where each node of the separator is among the parent's

  int size() const { return static_cast<int>(nodes.size()); }
  int separator() const { return size() - own; }
};

/// An entry of the lower triangle of a clique.
struct CliqueEntry {
  std::int32_t clique;
  int row;
  int column;
};

struct CliqueTree {
  /// Takes the numbers of a clique's nodes and of its separator's.
  using Cost = double (*)(double size, double separator);

  /// A clique joins its parent if one clique would cost less than the two.
  CliqueTree(const MatrixPattern& pattern, Cost cost);

  std::int32_t order;
  std::vector<Clique> cliques;       ///< Children come before their parents.
  std::vector<CliqueEntry> entries;  ///< each entry of the pattern, in the last clique that has it
};

}  // namespace halcone::elimination
