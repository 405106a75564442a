#include "solver/transform/chordal/sparse_blocks.hpp"

#include <cmath>

#include "solver/core/noise.hpp"
#include "solver/core/parameters.hpp"
#include "solver/core/sparse_matrices.hpp"
#include "solver/core/work.hpp"

namespace halcone::chordal {
namespace {

std::vector<SparseBlock> blocks_of(const Domain& domain, bool in_rows, int least_order) {
  std::vector<SparseBlock> blocks;
  for (const Cone& cone : domain.cones) {
    if (is_sparse_matrix(cone)) {
      blocks.push_back({in_rows, cone, domain.patterns[cone.weights]});
    } else if (matrix_order(domain, cone) >= least_order) {
      blocks.push_back({in_rows, cone});
    }
  }
  return blocks;
}

/// `is_used` takes an index of the whole side.
template <class IsUsed>
void find_patterns(std::vector<SparseBlock>& blocks, const IsUsed& is_used) {
  for (SparseBlock& block : blocks) {
    if (is_sparse_matrix(block.cone)) continue;
    block.pattern =
        pattern_of_triangle(kernels::SemidefiniteCone::order(block.cone.size),
                            [&](std::int32_t index) { return is_used(block.cone.start + index); });
  }
}

void describe_variable_blocks(const Problem& problem, std::vector<SparseBlock>& blocks) {
  const SparseMatrix& matrix = problem.constraints;
  const auto has_entries = [](const SparseMatrix& in, std::int32_t j) {
    return in.nonzeros() > 0 && in.column_starts[j] < in.column_starts[j + 1];
  };
  const double noise = noise_in_costs(problem);
  find_patterns(blocks, [&](std::int32_t j) {
    return std::fabs(problem.objective[j]) > noise || has_entries(matrix, j) ||
           has_entries(problem.quadratic, j);
  });
  std::vector<const SparseBlock*> last_met_by(matrix.rows);
  for (SparseBlock& block : blocks) {
    const std::int64_t end = matrix.column_starts[block.cone.start + block.cone.size];
    for (std::int64_t k = matrix.column_starts[block.cone.start]; k < end; ++k)
      block.neighbours += std::exchange(last_met_by[matrix.row_indices[k]], &block) != &block;
  }
}

void describe_row_blocks(const Problem& problem, std::vector<SparseBlock>& blocks) {
  const SparseMatrix& matrix = problem.constraints;
  std::vector<bool> has_entries(matrix.rows);
  for (std::int32_t j = 0; j < matrix.columns; ++j) {
    std::int32_t met_until = 0;
    for (std::int64_t k = matrix.column_starts[j]; k < matrix.column_starts[j + 1]; ++k) {
      const std::int32_t i = matrix.row_indices[k];
      has_entries[i] = true;
      if (i < met_until) continue;
      const auto block = std::ranges::partition_point(
          blocks, [&](const SparseBlock& other) { return other.cone.start + other.cone.size <= i; });
      if (block == blocks.end() || i < block->cone.start) continue;
      ++block->neighbours;
      met_until = block->cone.start + block->cone.size;
    }
  }
  const double noise = noise_in_bounds(problem);
  find_patterns(blocks,
                [&](std::int32_t i) { return has_entries[i] || std::fabs(problem.rows.lower[i]) > noise; });
}

double clique_projection_time(double order) { return 500 + matrix_projection_time(order); }

/// A block's share of a step, if its Schur complement has this many rows.
double step_time(double order, double neighbours) {
  return matrix_barrier_time(order, Parameters::dense_operation_time) +
         neighbours * neighbours * (10 + neighbours / 3 * Parameters::dense_operation_time);
}

}  // namespace

std::vector<SparseBlock> find_blocks(const Problem& problem, int least_order) {
  std::vector<SparseBlock> blocks = blocks_of(problem.variables, false, least_order);
  if (!blocks.empty()) describe_variable_blocks(problem, blocks);
  std::vector<SparseBlock> in_rows = blocks_of(problem.rows, true, least_order);
  if (!in_rows.empty()) describe_row_blocks(problem, in_rows);
  std::ranges::move(in_rows, std::back_inserter(blocks));
  return blocks;
}

elimination::CliqueTree merged_cliques(const MatrixPattern& pattern) {
  return elimination::CliqueTree(pattern, [](double size, double) { return clique_projection_time(size); });
}

BlockWork::BlockWork(const SparseBlock& block)
    : whole_projection(clique_projection_time(block.pattern.order)),
      whole_step(step_time(block.pattern.order, block.neighbours)) {
  const elimination::CliqueTree tree = merged_cliques(block.pattern);
  std::vector<double> neighbours(tree.cliques.size());
  for (const elimination::CliqueEntry& entry : tree.entries)
    neighbours[entry.clique] = std::min(neighbours[entry.clique] + 1, block.neighbours);
  for (std::size_t k = 0; k < tree.cliques.size(); ++k) {
    const elimination::Clique& clique = tree.cliques[k];
    const auto links = static_cast<double>(kernels::SemidefiniteCone::size(clique.separator()));
    if (clique.parent >= 0) neighbours[clique.parent] += links;
    split_projection += clique_projection_time(clique.size());
    // A clique with too many neighbours keeps its own entries as unknowns.
    const auto entries = static_cast<double>(kernels::SemidefiniteCone::size(clique.size()));
    split_step += step_time(clique.size(), std::min(neighbours[k] + links, 2 * entries));
  }
}

/// The links between cliques slow PDHG's convergence, and can make the interior-point method's steps far
/// dearer.
bool BlockWork::repays_splitting(Method method) const {
  if (whole_projection < Parameters::least_chordal_gain * split_projection) return false;
  if (method == Method::pdhg || whole_step > Parameters::hopeless_interior_step) return true;
  return whole_step > Parameters::least_step_worth_splitting && split_step < whole_step;
}

}  // namespace halcone::chordal
