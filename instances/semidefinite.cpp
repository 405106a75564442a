// Semidefinite programs. A block is its lower triangle by columns, with off-diagonal entries times √2.
#include <numbers>

#include "instances/families.hpp"

namespace halcone::instances {
namespace {

constexpr std::int64_t triangle(std::int64_t order) { return order * (order + 1) / 2; }

}  // namespace

// Maximise Σ weight·(1 − Xᵢⱼ)/2 over the edges of a random graph, with X semidefinite and Xᵢᵢ = 1.
Instance maxcut(std::int64_t nodes, Random& random) {
  constexpr double mean_degree = 6;
  Builder builder(triangle(nodes), nodes);
  Problem& problem = builder.problem;
  problem.sense = Sense::maximize;
  problem.rows.add_bounded(1, 1, nodes);
  problem.variables.add_cone(ConeKind::semidefinite, triangle(nodes));

  for (std::int64_t node = 0; node < nodes; ++node) {
    builder.entry(node, 1);
    builder.end_column(0);
    for (std::int64_t other = node + 1; other < nodes; ++other) {
      if (random.chance(mean_degree / (nodes - 1))) {
        const double weight = random.uniform(0.5, 1.5);
        problem.objective_constant += weight / 2;
        builder.end_column(-weight / 2 / std::numbers::sqrt2);
      } else {
        builder.end_column(0);
      }
    }
  }
  return {builder.finish()};
}

// Minimise Σ tₖ with tₖ·I − Cₖ − Σⱼ xⱼ·Aₖⱼ semidefinite and −1 ≤ x ≤ 1. Each xⱼ moves three of the blocks.
Instance eigenvalues(std::int64_t blocks, Random& random) {
  constexpr int smallest_order = 3, largest_order = 10, blocks_per_parameter = 3;
  constexpr int above_mean_order = 7;
  Builder builder(2 * blocks,
                  (above_mean_order + blocks_per_parameter * triangle(above_mean_order)) * blocks);
  Domain& rows = builder.problem.rows;

  builder.problem.variables.add_bounded(-infinity, infinity, blocks);
  for (std::int64_t block = 0; block < blocks; ++block) {
    const int order = smallest_order + random.below(largest_order - smallest_order + 1);
    const std::int32_t start = rows.add_cone(ConeKind::semidefinite, triangle(order));
    for (std::int32_t row = start; row < rows.size(); ++row) rows.lower[row] = random.bell();
    for (std::int32_t row = start, height = order; height > 0; row += height--) builder.entry(row, 1);
    builder.end_column(1);
  }
  builder.problem.variables.add_bounded(-1, 1, blocks);
  for (std::int64_t parameter = 0; parameter < blocks; ++parameter) {
    for (const std::int32_t block : random.distinct(blocks_per_parameter, blocks)) {
      const Cone& cone = rows.cones[block];
      for (std::int32_t i = 0; i < cone.size; ++i) builder.entry(cone.start + i, random.bell());
    }
    builder.end_column(0);
  }
  return {builder.finish()};
}

}  // namespace halcone::instances
