#include "solver/elimination/supernodes.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace halcone::elimination {
namespace {

using Indices = std::vector<std::int32_t>;

Indices inverse_of(const Indices& permutation) {
  Indices inverse(permutation.size());
  for (std::size_t k = 0; k < permutation.size(); ++k) inverse[permutation[k]] = static_cast<std::int32_t>(k);
  return inverse;
}

/// A column's parent is the row of its first entry below the diagonal, or −1.
struct EliminationTree {
  Indices parents;
  Indices heights;  ///< the entries of each column, with the diagonal
};

/// Row k of the factor has the columns on the paths from its entries in the matrix up to k.
std::optional<EliminationTree> grow_tree(const Graph& graph, const Indices& order, double most_entries,
                                         const kernels::Poll& poll) {
  const Indices places = inverse_of(order);
  EliminationTree tree{Indices(order.size(), -1), Indices(order.size(), 1)};
  Indices last_row(order.size(), -1);
  std::int64_t entries = 0, next_poll = 0;
  for (std::int32_t k = 0; k < graph.size(); ++k) {
    for (const std::int32_t neighbour : graph[order[k]]) {
      for (std::int32_t j = places[neighbour]; j < k && last_row[j] != k; j = tree.parents[j]) {
        if (tree.parents[j] < 0) tree.parents[j] = k;
        last_row[j] = k;
        ++tree.heights[j];
        ++entries;
      }
    }
    if (static_cast<double>(entries) > most_entries) return std::nullopt;
    if (entries < next_poll) continue;
    poll();
    next_poll = entries + (1 << 22);
  }
  return tree;
}

/// New numbers under which every subtree is a run of columns. A column's tallest child comes just before it.
Indices postorder(const EliminationTree& tree) {
  const auto size = static_cast<std::int32_t>(tree.parents.size());
  Indices descendants(size, 1), tallest_child(size, -1);
  for (std::int32_t j = 0; j < size; ++j) {
    const std::int32_t parent = tree.parents[j];
    if (parent < 0) continue;
    descendants[parent] += descendants[j];
    std::int32_t& tallest = tallest_child[parent];
    if (tallest < 0 || tree.heights[j] >= tree.heights[tallest]) tallest = j;
  }
  Indices numbers(size), free_end(size);
  std::int32_t roots_end = size;
  for (std::int32_t j = size - 1; j >= 0; --j) {
    const std::int32_t parent = tree.parents[j];
    if (parent >= 0 && tallest_child[parent] == j) {
      numbers[j] = numbers[parent] - 1;
    } else {
      std::int32_t& end = parent < 0 ? roots_end : free_end[parent];
      numbers[j] = end - 1;
      end -= descendants[j];
    }
    free_end[j] = numbers[j] - (tallest_child[j] < 0 ? 0 : descendants[tallest_child[j]]);
  }
  return numbers;
}

/// A few stored zeros are worth having wider panels for.
bool is_dense_enough(double width, double height, double entries) {
  const double zeros = 1 - entries / (width * height - 0.5 * width * (width - 1));
  return zeros <= (width <= 8 ? 0.3 : width <= 32 ? 0.15 : 0.05);
}

std::vector<Supernode> group_columns(const EliminationTree& tree) {
  const auto size = static_cast<std::int32_t>(tree.parents.size());
  std::vector<Supernode> nodes;
  double last_entries = 0;
  for (std::int32_t first = 0, end = 0; first < size; first = end) {
    double entries = tree.heights[first];
    for (end = first + 1;
         end < size && tree.parents[end - 1] == end && tree.heights[end] == tree.heights[end - 1] - 1; ++end)
      entries += tree.heights[end];
    const std::int32_t before = first > 0 && tree.parents[first - 1] == first ? nodes.back().width : 0;
    const Supernode joined{first - before, before + end - first, before + tree.heights[first]};
    if (before > 0 && is_dense_enough(joined.width, joined.height, last_entries + entries)) {
      nodes.back() = joined;
      last_entries += entries;
    } else {
      nodes.push_back({first, end - first, tree.heights[first]});
      last_entries = entries;
    }
  }
  return nodes;
}

/// Row k belongs to the supernodes on the paths from its entries in the matrix up to its own.
void list_rows(const Graph& graph, const EliminationTree& tree, Supernodes& found) {
  std::vector<std::int64_t> ends;
  for (const Supernode& node : found.nodes) {
    ends.push_back(node.rows_start + node.width);
    std::iota(found.rows.begin() + node.rows_start, found.rows.begin() + ends.back(), node.first);
  }
  const Indices order = inverse_of(found.places);
  for (std::int32_t k = 0; k < graph.size(); ++k) {
    for (const std::int32_t neighbour : graph[order[k]]) {
      for (std::int32_t j = found.places[neighbour]; j < k;) {
        const std::int32_t owner = found.owners[j];
        if (found.rows[ends[owner] - 1] >= k) break;
        found.rows[ends[owner]++] = k;
        j = tree.parents[found.nodes[owner].first + found.nodes[owner].width - 1];
      }
    }
  }
}

}  // namespace

std::optional<Supernodes> Supernodes::find(const Graph& graph, const Indices& order, double most_entries,
                                           const kernels::Poll& poll) {
  const std::optional<EliminationTree> grown = grow_tree(graph, order, most_entries, poll);
  if (!grown) return std::nullopt;
  const Indices numbers = postorder(*grown);
  EliminationTree tree = *grown;
  Supernodes found{.places = Indices(order.size())};
  for (std::size_t j = 0; j < order.size(); ++j) {
    found.places[order[j]] = numbers[j];
    tree.parents[numbers[j]] = grown->parents[j] < 0 ? -1 : numbers[grown->parents[j]];
    tree.heights[numbers[j]] = grown->heights[j];
  }

  found.nodes = group_columns(tree);
  std::int64_t rows = 0, entries = 0;
  for (Supernode& node : found.nodes) {
    found.owners.insert(found.owners.end(), node.width,
                        static_cast<std::int32_t>(&node - found.nodes.data()));
    node.rows_start = std::exchange(rows, rows + node.height);
    node.entries_start = std::exchange(entries, entries + std::int64_t{node.height} * node.width);
    for (std::int32_t j = 0; j < node.width; ++j)
      found.size.operations += 1.0 * (node.height - j) * (node.height - j);
  }
  found.size.entries = static_cast<double>(entries);
  found.size.blocks = static_cast<double>(found.nodes.size());
  if (found.size.entries > most_entries) return std::nullopt;
  found.rows.resize(rows);
  list_rows(graph, tree, found);
  return found;
}

}  // namespace halcone::elimination
