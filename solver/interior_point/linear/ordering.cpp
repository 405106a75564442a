#include "solver/interior_point/linear/ordering.hpp"

#include <algorithm>
#include <utility>

namespace halcone::interior {
namespace {

using Indices = std::vector<std::int32_t>;

/// Marks the nodes that are eliminated first, because they give a neighbour with an empty diagonal a pivot.
/// On a linear program this leaves the normal equations, which lose far less accuracy than other orders do.
/// No two are neighbours, and each has few, since those all become joined.
std::vector<bool> early_nodes(const Graph& graph, const Diagonal& diagonal) {
  constexpr std::size_t most_neighbours = 60;
  std::vector<bool> early(graph.size());
  for (std::int32_t node = 0; node < graph.size(); ++node) {
    if (diagonal.is_empty[node] || graph[node].size() > most_neighbours) continue;
    const auto is_empty = [&](std::int32_t other) -> bool { return diagonal.is_empty[other]; };
    const auto is_in_the_way = [&](std::int32_t other) {
      return early[other] || (other != node && diagonal.signs[other] == diagonal.signs[node]);
    };
    early[node] =
        std::ranges::any_of(graph[node], is_empty) && std::ranges::none_of(graph[node], is_in_the_way);
  }
  return early;
}

/// The graph of the `rest` of the nodes, once the early ones have gone and joined their neighbours.
Graph graph_after(const Graph& graph, const std::vector<bool>& early, const Indices& rest,
                  const kernels::Poll& poll) {
  Indices numbers(graph.size()), seen_from(graph.size(), -1);
  for (std::int32_t k = 0; k < std::ssize(rest); ++k) numbers[rest[k]] = k;
  Graph after;
  for (const std::int32_t node : rest) {
    const auto join = [&](std::int32_t other) {
      if (std::exchange(seen_from[other], node) != node) after.neighbours.push_back(numbers[other]);
    };
    for (const std::int32_t other : graph[node]) {
      if (early[other]) {
        seen_from[other] = node;
        std::ranges::for_each(graph[other], join);
      } else {
        join(other);
      }
    }
    if (static_cast<double>(after.neighbours.size()) > 2 * Graph::most_positions) throw std::bad_alloc();
    after.starts.push_back(static_cast<std::int32_t>(after.neighbours.size()));
    if (after.size() % 4096 == 0) poll();
  }
  return after;
}

}  // namespace

std::vector<std::int32_t> elimination_order(const Graph& graph, const Diagonal& diagonal,
                                            const kernels::Poll& poll) {
  const std::vector<bool> early = early_nodes(graph, diagonal);
  Indices order, rest;
  for (std::int32_t node = 0; node < graph.size(); ++node) (early[node] ? order : rest).push_back(node);
  for (const std::int32_t k : elimination::minimum_degree_order(graph_after(graph, early, rest, poll), poll))
    order.push_back(rest[k]);
  return order;
}

}  // namespace halcone::interior
