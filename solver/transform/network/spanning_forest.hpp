// A forest of the stiffest links. Each potential but the roots is then its parent plus a small correction.
#pragma once

#include <span>

#include "solver/transform/network/potentials.hpp"

namespace halcone::network {

struct SpanningForest {
  struct Node {
    std::int32_t link = -1;  ///< the index of the link to its parent; −1 for a root
    std::int32_t depth = 0;
    std::int32_t root = 0;
  };

  /// No tree gets more than `largest_tree` of the `columns`. Each is rooted at its centre.
  SpanningForest(std::span<const Link> links, std::int32_t columns, std::int32_t largest_tree,
                 presolving::Watch& watch);

  std::vector<Node> nodes;             ///< for each column
  std::vector<std::int32_t> children;  ///< the columns that have a parent, each before its own parent
};

}  // namespace halcone::network
