#include "solver/transform/network/spanning_forest.hpp"

#include <bit>
#include <numeric>

namespace halcone::network {
namespace {

/// A counting sort on the leading bits, which rank stiffnesses to within about 6%.
std::vector<std::int32_t> stiffest_first(std::span<const Link> links) {
  constexpr int dropped_bits = 19, ranks = 1 << (31 - dropped_bits);
  const auto rank_of = [](const Link& link) {
    return ranks - 1 - (std::bit_cast<std::int32_t>(link.stiffness) >> dropped_bits);
  };
  std::vector<std::int32_t> places(ranks), order(links.size());
  for (const Link& link : links) ++places[rank_of(link)];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0);
  for (std::int32_t k = 0; k < std::ssize(links); ++k) order[places[rank_of(links[k])]++] = k;
  return order;
}

class DisjointSets {
 public:
  explicit DisjointSets(std::int32_t count) : parents_(count, -1) {}

  /// False if the two are joined already, or if that would make a set of over `largest` members.
  bool join(std::int32_t a, std::int32_t b, std::int32_t largest) {
    a = leader_of(a);
    b = leader_of(b);
    if (a == b || -(parents_[a] + parents_[b]) > largest) return false;
    if (parents_[a] > parents_[b]) std::swap(a, b);
    parents_[a] += std::exchange(parents_[b], a);
    return true;
  }

  void prefetch(std::int32_t member) const { __builtin_prefetch(&parents_[member]); }

 private:
  std::int32_t leader_of(std::int32_t member) const {
    while (parents_[member] >= 0) member = parents_[member];
    return member;
  }

  std::vector<std::int32_t> parents_;  ///< A leader has minus the size of its set.
};

}  // namespace

SpanningForest::SpanningForest(std::span<const Link> links, std::int32_t columns, std::int32_t largest_tree,
                               presolving::Watch& watch)
    : nodes(columns) {
  // Kruskal's method. A node keeps the exclusive or of its links' indices, which for a leaf is its one link.
  struct Attached {
    std::int32_t count = 0, indices = 0;
  };
  std::vector<Attached> attached(columns);
  const auto attach = [&](std::int32_t k, int change) {
    watch.spend(8);
    for (const std::int32_t j : {links[k].from, links[k].to})
      attached[j] = {attached[j].count + change, attached[j].indices ^ k};
  };
  DisjointSets trees(columns);
  const std::vector<std::int32_t> order = stiffest_first(links);
  for (std::size_t next = 0; next < order.size(); ++next) {
    // This order leaps about in memory, so the links and then their ends are fetched ahead.
    if (constexpr std::size_t lead = 8; next + 2 * lead < order.size()) {
      __builtin_prefetch(&links[order[next + 2 * lead]]);
      for (const Link& coming = links[order[next + lead]]; const std::int32_t j : {coming.from, coming.to}) {
        trees.prefetch(j);
        __builtin_prefetch(&attached[j]);
      }
    }
    const std::int32_t k = order[next];
    if (trees.join(links[k].from, links[k].to, largest_tree)) attach(k, 1);
  }

  // The leaves are picked off layer by layer.
  std::vector<std::int32_t> leaves;
  for (std::int32_t j = 0; j < columns; ++j) {
    if (attached[j].count == 1) leaves.push_back(j);
  }
  for (std::size_t next = 0; next < leaves.size(); ++next) {
    if (constexpr std::size_t lead = 8; next + 2 * lead < leaves.size()) {
      __builtin_prefetch(&attached[leaves[next + 2 * lead]]);
      __builtin_prefetch(&nodes[leaves[next + 2 * lead]]);
      __builtin_prefetch(&links[attached[leaves[next + lead]].indices]);
    }
    const std::int32_t j = leaves[next];
    if (attached[j].count == 0) continue;
    const std::int32_t k = nodes[j].link = attached[j].indices;
    attach(k, -1);
    children.push_back(j);
    if (const std::int32_t parent = links[k].other_end(j); attached[parent].count == 1)
      leaves.push_back(parent);
  }
  for (std::int32_t j = 0; j < columns; ++j) nodes[j].root = j;
  for (auto j = children.rbegin(); j != children.rend(); ++j) {
    Node& node = nodes[*j];
    const Node& parent = nodes[links[node.link].other_end(*j)];
    node = {node.link, parent.depth + 1, parent.root};
  }
}

}  // namespace halcone::network
