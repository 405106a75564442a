#include "solver/elimination/clique_tree.hpp"

#include <algorithm>
#include <limits>
#include <new>
#include <numeric>

#include "kernels/long_work.hpp"
#include "solver/elimination/supernodes.hpp"

namespace halcone::elimination {
namespace {

/// The cliques' nodes are numbered by their `places` in the order of elimination.
struct PlacedCliques {
  std::vector<std::int32_t> places;
  std::vector<Clique> cliques;
};

PlacedCliques find_cliques(const MatrixPattern& pattern) {
  constexpr double dense_share = 0.2;
  if (pattern.size() > dense_share * pattern.order * pattern.order) {
    std::vector<std::int32_t> all(pattern.order);
    std::iota(all.begin(), all.end(), 0);
    return {all, {{all, pattern.order}}};
  }
  if (pattern.size() >= Graph::most_positions) throw std::bad_alloc();
  std::vector<Position> positions(pattern.size());
  for (std::int32_t e = 0; e < pattern.size(); ++e) positions[e] = {pattern.rows[e], pattern.columns[e]};
  const kernels::Poll poll = kernels::poll_long_work;
  const Graph graph(pattern.order, positions, poll);
  std::optional<Supernodes> factor =
      Supernodes::find(graph, minimum_degree_order(graph, poll), std::numeric_limits<double>::max(), poll);
  if (!factor) throw std::bad_alloc();
  PlacedCliques found{std::move(factor->places)};
  for (const Supernode& node : factor->nodes) {
    const auto rows = factor->rows_of(node);
    found.cliques.push_back({{rows.begin(), rows.end()},
                             node.width,
                             node.height > node.width ? factor->owners[rows[node.width]] : -1});
  }
  return found;
}

/// The cliques' `parent` is out of date afterwards.
void merge_cliques(std::vector<Clique>& cliques, CliqueTree::Cost cost) {
  for (Clique& child : cliques) {
    if (child.parent < 0) continue;
    Clique& parent = cliques[child.parent];
    if (cost(child.own + parent.size(), parent.separator()) >=
        cost(child.size(), child.separator()) + cost(parent.size(), parent.separator()))
      continue;
    parent.nodes.insert(parent.nodes.begin(), child.nodes.begin(), child.nodes.begin() + child.own);
    std::inplace_merge(parent.nodes.begin(), parent.nodes.begin() + child.own, parent.nodes.end());
    parent.own += child.own;
    child = {};
  }
  std::erase_if(cliques, [](const Clique& clique) { return clique.nodes.empty(); });
}

int index_in(const Clique& clique, std::int32_t place) {
  return static_cast<int>(std::ranges::lower_bound(clique.nodes, place) - clique.nodes.begin());
}

}  // namespace

CliqueTree::CliqueTree(const MatrixPattern& pattern, CliqueTree::Cost cost) : order(pattern.order) {
  PlacedCliques found = find_cliques(pattern);
  const std::vector<std::int32_t>& places = found.places;
  cliques = std::move(found.cliques);
  merge_cliques(cliques, cost);

  std::vector<std::int32_t> owners(order), nodes(order);
  for (std::int32_t k = 0; k < std::ssize(cliques); ++k) {
    for (int i = 0; i < cliques[k].own; ++i) owners[cliques[k].nodes[i]] = k;
  }
  for (Clique& clique : cliques) {
    clique.parent = clique.separator() > 0 ? owners[clique.nodes[clique.own]] : -1;
    for (int i = clique.own; i < clique.size(); ++i)
      clique.in_parent.push_back(index_in(cliques[clique.parent], clique.nodes[i]));
  }
  for (std::int32_t e = 0; e < pattern.size(); ++e) {
    const auto [first, last] = std::minmax(places[pattern.rows[e]], places[pattern.columns[e]]);
    const Clique& clique = cliques[owners[first]];
    entries.push_back({owners[first], index_in(clique, last), index_in(clique, first)});
  }
  for (std::int32_t node = 0; node < order; ++node) nodes[places[node]] = node;
  for (Clique& clique : cliques) {
    for (std::int32_t& place : clique.nodes) place = nodes[place];
  }
}

}  // namespace halcone::elimination
