#include "solver/low_rank/restatement.hpp"

#include <algorithm>

#include "solver/core/parameters.hpp"
#include "solver/low_rank/augmented_lagrangian.hpp"
#include "solver/transform/chordal/compression.hpp"
#include "solver/transform/reduce.hpp"

namespace halcone::low_rank {
namespace {

bool has_only_matrices(const Problem& problem, int least_order) {
  int largest = 0;
  for (const Domain* domain : {&problem.variables, &problem.rows}) {
    for (const Cone& cone : domain->cones) {
      if (matrix_order(*domain, cone) == 0) return false;
      largest = std::max(largest, matrix_order(*domain, cone));
    }
  }
  return largest >= least_order && problem.quadratic.nonzeros() == 0;
}

/// Whether a matrix on rows has a variable for most of its entries, as when it only copies a matrix variable.
bool has_copied_matrix(const std::vector<chordal::SparseBlock>& blocks) {
  return std::ranges::any_of(blocks, [](const chordal::SparseBlock& block) {
    return block.in_rows && !is_sparse_matrix(block.cone) && 2 * block.neighbours > block.cone.size;
  });
}

double interior_step_work(const std::vector<chordal::SparseBlock>& blocks, const Options& options) {
  double total = 0;
  for (const chordal::SparseBlock& block : blocks) {
    const chordal::BlockWork work(block);
    const bool splits =
        is_sparse_matrix(block.cone) || (options.presolve && work.repays_splitting(options.method));
    total += splits ? work.split_step : work.whole_step;
  }
  return total;
}

}  // namespace

std::unique_ptr<Restatement> Restatement::of(const Problem& problem, const Options& options,
                                             Deadline deadline, const kernels::Poll& poll) {
  const bool asked = options.method == Method::low_rank;
  if (!has_only_matrices(problem, asked ? 1 : Parameters::least_low_rank_order)) return nullptr;
  std::vector<chordal::SparseBlock> blocks = chordal::find_blocks(problem, 1);
  std::unique_ptr<Presolved> presolved;
  if (options.presolve && has_copied_matrix(blocks) && !has_sparse_matrices(problem))
    presolved = presolve(problem, deadline, poll, options.threads);
  if (presolved) blocks = chordal::find_blocks(presolved->problem(), 1);
  if (blocks.empty()) return nullptr;

  const double budget = asked ? infinity : Parameters::low_rank_budget * interior_step_work(blocks, options);
  const bool is_presolved = presolved != nullptr;
  auto sparse = std::make_unique<chordal::Compression>(presolved ? presolved->problem() : problem,
                                                       std::move(blocks), options.threads);
  auto made = std::make_unique<Restatement>(
      Restatement{{problem, chain(std::move(presolved), std::move(sparse)), options.threads},
                  nullptr,
                  budget,
                  is_presolved});
  made->form = FactoredForm::of(made->formulation.working());
  if (!made->form) return nullptr;
  const double step = Descent::step_work(*made->form, AugmentedLagrangian::first_rank(*made->form));
  return budget >= Parameters::fewest_low_rank_iterations * step ? std::move(made) : nullptr;
}

}  // namespace halcone::low_rank
