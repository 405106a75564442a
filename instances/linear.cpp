// Linear programs.
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "instances/families.hpp"

namespace halcone::instances {
namespace {

/// Ten sources and ten sinks of one unit each, among the balance rows of one commodity.
void add_commodity_rows(Domain& rows, int nodes, Random& random) {
  const std::int32_t first = rows.add_bounded(0, 0, nodes);
  for (int placed = 0; placed < 20;) {
    const std::int32_t row = first + random.below(nodes);
    if (rows.lower[row] == 0) rows.lower[row] = rows.upper[row] = placed++ % 2 ? 1 : -1;
  }
}

/// A graph grown by preferential attachment. Link k joins the pages at 2k and 2k + 1 of the result.
std::vector<std::int32_t> link_ends(std::int32_t pages, int links_per_page, Random& random) {
  std::vector<std::int32_t> ends;
  ends.reserve(std::size_t{2} * links_per_page * pages);
  for (std::int32_t page = 0; page < links_per_page; ++page) ends.insert(ends.end(), {links_per_page, page});
  for (std::int32_t page = links_per_page + 1; page < pages; ++page) {
    const auto earlier = std::ssize(ends);
    while (std::ssize(ends) < earlier + 2 * links_per_page) {
      const std::int32_t target = ends[random.below(earlier)];
      if (std::find(ends.begin() + earlier, ends.end(), target) == ends.end()) {
        ends.insert(ends.end(), {page, target});
      }
    }
  }
  return ends;
}

}  // namespace

Instance flow(std::int64_t commodities, Random& random) {
  constexpr int side = 100, nodes = side * side, arcs = 4 * nodes;
  Builder builder(arcs * commodities, 3 * arcs * commodities);
  Domain& rows = builder.problem.rows;
  builder.problem.variables.add_bounded(0, infinity, arcs * commodities);

  std::vector<double> length(arcs);
  for (double& value : length) {
    value = random.uniform(1, 2);
    rows.add_bounded(-infinity, 2 + commodities * random.uniform(0.01, 0.02));
  }
  for (std::int64_t commodity = 0; commodity < commodities; ++commodity) {
    const std::int32_t balance = rows.size();
    add_commodity_rows(rows, nodes, random);
    for (int node = 0, arc = 0; node < nodes; ++node) {
      const int line = node - node % side;
      for (const int neighbour : {line + (node + 1) % side, line + (node + side - 1) % side,
                                  (node + side) % nodes, (node + nodes - side) % nodes}) {
        builder.entry(arc, 1);
        builder.entry(balance + node, 1);
        builder.entry(balance + neighbour, -1);
        builder.end_column(length[arc++]);
      }
    }
  }
  return {builder.finish()};
}

Instance transport(std::int64_t sites, Random& random) {
  Builder builder(sites * sites, 2 * sites * sites);
  builder.problem.rows.add_bounded(1, 1, 2 * sites);
  builder.problem.variables.add_bounded(0, infinity, sites * sites);

  std::vector<std::array<double, 2>> points(2 * sites);
  for (auto& point : points) {
    for (double& coordinate : point) coordinate = random.uniform();
  }
  for (std::int64_t from = 0; from < sites; ++from) {
    for (std::int64_t to = sites; to < 2 * sites; ++to) {
      const double dx = points[from][0] - points[to][0], dy = points[from][1] - points[to][1];
      builder.entry(from, 1);
      builder.entry(to, 1);
      builder.end_column(std::sqrt(dx * dx + dy * dy));
    }
  }
  return {builder.finish()};
}

// The ranks are the least x with x ≥ damping·Px + 1 − damping. They average 1, since P's columns sum to 1.
Instance pagerank(std::int64_t pages, Random& random) {
  constexpr int links_per_page = 3;
  constexpr double damping = 0.85;
  Builder builder(pages, (1 + 2 * links_per_page) * pages);
  builder.problem.rows.add_bounded(1 - damping, infinity, pages);
  builder.problem.variables.add_bounded(0, infinity, pages);

  // Chain the link ends of each page together, in increasing order.
  const std::vector<std::int32_t> ends = link_ends(pages, links_per_page, random);
  std::vector<std::int32_t> first(pages, -1), next(ends.size()), degree(pages);
  for (auto k = static_cast<std::int32_t>(ends.size()); k-- > 0;) {
    next[k] = std::exchange(first[ends[k]], k);
    ++degree[ends[k]];
  }
  for (std::int32_t page = 0; page < pages; ++page) {
    builder.entry(page, 1);
    for (std::int32_t k = first[page]; k >= 0; k = next[k])
      builder.entry(ends[k ^ 1], -damping / degree[page]);
    builder.end_column(1);
  }
  return {builder.finish(), static_cast<double>(pages)};
}

// Draws x and y, then sets b = Ax and c = Aᵀy + s, where s ≥ 0 is zero wherever x is not.
Instance planted(std::int64_t columns, Random& random) {
  constexpr int per_column = 10;
  Builder builder(columns, per_column * columns);
  Domain& rows = builder.problem.rows;
  rows.add_bounded(0, 0, columns / 2);
  builder.problem.variables.add_bounded(0, infinity, columns);

  std::vector<double> dual(rows.size());
  for (double& value : dual) value = random.bell();
  double optimum = 0;
  for (std::int64_t column = 0; column < columns; ++column) {
    const double primal = random.chance(0.3) ? random.uniform() : 0;
    double cost = primal > 0 ? 0 : random.uniform();
    for (const std::int32_t row : random.distinct(per_column, rows.size())) {
      const double value = random.bell();
      builder.entry(row, value);
      rows.lower[row] += value * primal;
      cost += value * dual[row];
    }
    builder.end_column(cost);
    optimum += cost * primal;
  }
  rows.upper = rows.lower;
  return {builder.finish(), optimum};
}

}  // namespace halcone::instances
