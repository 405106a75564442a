// Sparse semidefinite programs on square grids. Each has one sparse cone.
#include <algorithm>
#include <map>
#include <numbers>

#include <halcone/error.hpp>

#include "instances/families.hpp"
#include "io/model/semidefinite.hpp"

namespace halcone::instances {
namespace {

struct GridEdge {
  std::int32_t from, to;
};

/// The edges to the right and downwards from each node in turn.
std::vector<GridEdge> grid_edges(std::int64_t side, std::int64_t rows_per_node) {
  if (side * side > io::largest_order / rows_per_node)
    throw InvalidInput("that size is past the limit of " + std::to_string(io::largest_order) +
                       " on a matrix's order");
  const auto width = static_cast<std::int32_t>(side);
  std::vector<GridEdge> edges;
  for (std::int32_t node = 0; node < width * width; ++node) {
    if ((node + 1) % width > 0) edges.push_back({node, node + 1});
    if (node + width < width * width) edges.push_back({node, node + width});
  }
  return edges;
}

/// Rows that are linear in the entries of a symmetric matrix.
class MatrixRows {
 public:
  explicit MatrixRows(std::int32_t order) : order_(order) {
    for (std::int32_t i = 0; i < order; ++i) entries_[{i, i}];
  }

  void add(std::int32_t row, std::int32_t i, std::int32_t j, double coefficient) {
    entries_[std::minmax(i, j)][row] += i == j ? coefficient : coefficient / std::numbers::sqrt2;
  }

  /// Appends the matrix as a sparse cone of variables with no cost.
  void append_to(Builder& builder) const {
    MatrixPattern pattern{order_};
    for (const auto& [position, column] : entries_) {
      pattern.columns.push_back(position.first);
      pattern.rows.push_back(position.second);
      for (const auto& [row, value] : column) builder.entry(row, value);
      builder.end_column(0);
    }
    builder.problem.variables.add_sparse_matrix(std::move(pattern));
  }

 private:
  std::int32_t order_;
  std::map<std::pair<std::int32_t, std::int32_t>, std::map<std::int32_t, double>> entries_;
};

}  // namespace

// Minimise Σ yᵢ with diag(y) − L/4 semidefinite, where L is the grid's Laplacian. Its weights have both
// signs, since a grid with positive weights can have all its edges cut.
Instance grid_maxcut(std::int64_t side, Random& random) {
  const std::vector<GridEdge> edges = grid_edges(side, 1);
  const auto nodes = static_cast<std::int32_t>(side * side);
  Builder builder(nodes, nodes);
  builder.problem.variables.add_bounded(-infinity, infinity, nodes);
  MatrixPattern pattern{nodes};
  std::vector<double> apex, degrees(nodes);
  auto edge = edges.begin();
  for (std::int32_t node = 0; node < nodes; ++node) {
    const std::size_t diagonal = apex.size();
    builder.entry(std::ssize(apex), 1);
    builder.end_column(1);
    pattern.rows.push_back(node);
    apex.push_back(0);
    for (; edge != edges.end() && edge->from == node; ++edge) {
      const double weight = random.bell();
      degrees[node] += weight;
      degrees[edge->to] += weight;
      pattern.rows.push_back(edge->to);
      apex.push_back(-weight / 4 * std::numbers::sqrt2);
    }
    apex[diagonal] = degrees[node] / 4;
    pattern.columns.resize(apex.size(), node);
  }
  builder.problem.rows.add_sparse_matrix(std::move(pattern));
  builder.problem.rows.lower = std::move(apex);
  return {builder.finish()};
}

// Meet each bus's demand at the least cost, in MW, MVAr and euros an hour. The matrix stands for the products
// of the real and imaginary parts of the voltages. Demand can also be shed, at a penalty.
Instance power_flow(std::int64_t side, Random& random) {
  constexpr double base_power = 100, shedding_cost = 3000;
  constexpr double line_share = 0.4;  // of the downward edges; the first column's keep the network whole
  const std::vector<GridEdge> edges = grid_edges(side, 2);
  const auto buses = static_cast<std::int32_t>(side * side);
  const auto active = [](std::int32_t bus) { return 3 * bus; };
  const auto reactive = [](std::int32_t bus) { return 3 * bus + 1; };
  const auto voltage = [](std::int32_t bus) { return 3 * bus + 2; };
  Builder builder(12L * buses, 40L * buses);
  Problem& problem = builder.problem;
  const auto add_source = [&](std::int32_t row, double least, double most, double cost) {
    problem.variables.add_bounded(least, most);
    builder.entry(row, 1);
    builder.end_column(cost);
  };

  MatrixRows matrix(2 * buses);
  for (std::int32_t bus = 0; bus < buses; ++bus) {
    const double demand = random.uniform(5, 25);
    problem.rows.add_bounded(demand, demand);
    problem.rows.add_bounded(0.3 * demand, 0.3 * demand);
    problem.rows.add_bounded(0.94 * 0.94, 1.06 * 1.06);
    for (const std::int32_t part : {2 * bus, 2 * bus + 1}) matrix.add(voltage(bus), part, part, 1);
    add_source(active(bus), 0, demand, shedding_cost);
    if (bus % 5 > 0) continue;
    const double capacity = random.uniform(100, 200);
    add_source(active(bus), 0, capacity, random.uniform(20, 80));
    add_source(reactive(bus), -capacity / 2, capacity / 2, 0);
  }
  for (const GridEdge edge : edges) {
    if (edge.to > edge.from + 1 && edge.from % side > 0 && !random.chance(line_share)) continue;
    const double reactance = random.uniform(0.02, 0.08);
    const double resistance = reactance * random.uniform(0.1, 0.3);
    const double scale = base_power / (resistance * resistance + reactance * reactance);
    const double conductance = scale * resistance, susceptance = -scale * reactance;
    // The power that leaves bus i for bus j is conj(admittance)·(|Vᵢ|² − Vᵢ·conj(Vⱼ)).
    for (const auto& [i, j] : {std::pair{edge.from, edge.to}, std::pair{edge.to, edge.from}}) {
      const auto add_flow = [&, i = i, j = j](std::int32_t row, double real, double imaginary) {
        for (const std::int32_t part : {0, 1}) {
          matrix.add(row, 2 * i + part, 2 * i + part, -real);
          matrix.add(row, 2 * i + part, 2 * j + part, real);
        }
        matrix.add(row, 2 * i + 1, 2 * j, imaginary);
        matrix.add(row, 2 * i, 2 * j + 1, -imaginary);
      };
      add_flow(active(i), conductance, susceptance);
      add_flow(reactive(i), -susceptance, conductance);
    }
  }
  matrix.append_to(builder);
  return {builder.finish()};
}

}  // namespace halcone::instances
