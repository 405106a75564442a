// The structure of a sparse factor. A supernode is a run of its columns that have the same rows below the
// run, and so can be stored as one dense panel.
#pragma once

#include <optional>

#include "solver/elimination/graph.hpp"

namespace halcone::elimination {

struct Supernode {
  std::int32_t first = 0;  ///< column
  std::int32_t width = 0;
  std::int32_t height = 0;  ///< its rows, which begin with those of its own columns
  std::int64_t rows_start = 0;
  std::int64_t entries_start = 0;
};

/// Rows and columns are numbered in the order of elimination.
struct Supernodes {
  /// Nothing if the factor would have more than `most_entries`.
  static std::optional<Supernodes> find(const Graph& graph, const std::vector<std::int32_t>& order,
                                        double most_entries, const kernels::Poll& poll);

  std::span<const std::int32_t> rows_of(const Supernode& node) const {
    return {rows.data() + node.rows_start, static_cast<std::size_t>(node.height)};
  }

  std::vector<std::int32_t> places;  ///< for each node of the graph, its column
  std::vector<std::int32_t> owners;  ///< for each column, its supernode
  std::vector<Supernode> nodes;
  std::vector<std::int32_t> rows;
  FactorSize size;
};

}  // namespace halcone::elimination
