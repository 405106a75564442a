// The pattern of a sparse symmetric matrix, and an order in which to eliminate its rows.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/sparse/poll.hpp"

namespace halcone::elimination {

/// An entry of either triangle.
struct Position {
  std::int32_t row;
  std::int32_t column;
};

/// What a factorization will take. It has been ordered and counted, but has not yet allocated its factor.
struct FactorSize {
  double entries = 0;
  double operations = 0;  ///< of floating point
  double blocks = 0;      ///< the dense blocks that it is made of
};

/// The pattern of a symmetric matrix, with both triangles and the diagonal.
struct Graph {
  /// The pattern must have fewer than `most_positions`.
  Graph(std::int32_t nodes, std::span<const Position> pattern, const kernels::Poll& poll);
  Graph() = default;

  /// The ordering counts in 32 bits, and needs room to work.
  static constexpr double most_positions = 4e8;

  std::int32_t size() const { return static_cast<std::int32_t>(starts.size()) - 1; }
  std::span<const std::int32_t> operator[](std::int32_t node) const {
    return {neighbours.data() + starts[node], neighbours.data() + starts[node + 1]};
  }

  std::vector<std::int32_t> starts{0};
  std::vector<std::int32_t> neighbours;
};

/// The nodes in an order that makes little fill, by approximate minimum degree.
std::vector<std::int32_t> minimum_degree_order(Graph given, const kernels::Poll& poll);

}  // namespace halcone::elimination
