#include "solver/transform/reduce.hpp"

#include <limits>

#include "solver/core/parameters.hpp"
#include "solver/core/sparse_matrices.hpp"
#include "solver/transform/chordal/compression.hpp"
#include "solver/transform/chordal/decomposition.hpp"
#include "solver/transform/network/cycle_form.hpp"

namespace halcone {
namespace {

class Chain final : public chordal::FactorKeeping {
 public:
  Chain(std::unique_ptr<Presolved> first, std::unique_ptr<Presolved> second)
      : first_(std::move(first)), second_(std::move(second)) {}

  const Problem& problem() const override { return second_->problem(); }
  Point apply(const Point& point) const override { return second_->apply(first_->apply(point)); }
  Point undo(const Point& point) const override { return first_->undo(second_->undo(point)); }
  Point undo_ray(Status claim, const Point& ray) const override {
    return first_->undo_ray(claim, second_->undo_ray(claim, ray));
  }
  bool take_new_costs() override { return first_->take_new_costs() && second_->take_new_costs(); }
  /// `newer` must stay whole if this fails. A presolve that absorbs takes `newer`'s contents, so it must be
  /// the last step. Only a split could follow it, and those are refused.
  bool absorb(Presolved& newer) override {
    auto* other = dynamic_cast<Chain*>(&newer);
    return other && !splits_matrices() && !other->splits_matrices() && first_->absorb(*other->first_) &&
           second_->absorb(*other->second_);
  }
  bool splits_matrices() const override { return first_->splits_matrices() || second_->splits_matrices(); }

 private:
  std::unique_ptr<Presolved> first_, second_;
};

std::unique_ptr<Presolved> split_matrices(const Problem& problem, const Options& options) {
  std::vector<chordal::SparseBlock> blocks = chordal::find_blocks(
      problem, options.presolve ? Parameters::least_chordal_order : std::numeric_limits<int>::max());
  std::erase_if(blocks, [&](const chordal::SparseBlock& block) {
    return !is_sparse_matrix(block.cone) && !chordal::BlockWork(block).repays_splitting(options.method);
  });
  if (blocks.empty()) return nullptr;
  auto sparse = std::make_unique<chordal::Compression>(problem, std::move(blocks), options.threads);
  auto split = std::make_unique<chordal::Decomposition>(sparse->problem(), options.threads);
  return chain(std::move(sparse), std::move(split));
}

}  // namespace

std::unique_ptr<Presolved> chain(std::unique_ptr<Presolved> first, std::unique_ptr<Presolved> second) {
  if (!first || !second) return first ? std::move(first) : std::move(second);
  return std::make_unique<Chain>(std::move(first), std::move(second));
}

/// The cycle form comes first, because presolve's substitutions would hide the differences that it looks for.
std::unique_ptr<Presolved> simplify(const Problem& problem, Deadline deadline, const kernels::Poll& poll,
                                    int threads, Deferral* deferral) {
  std::unique_ptr<Presolved> first = cycle_form(problem, deadline, poll, threads);
  std::unique_ptr<Presolved> second =
      presolve(first ? first->problem() : problem, deadline, poll, threads, deferral);
  return chain(std::move(first), std::move(second));
}

/// Splitting comes first, since presolve is slow on a large matrix's empty entries. A modelling package
/// states a matrix variable by rows that copy it, and only presolve shows that such a matrix is sparse.
std::unique_ptr<Presolved> reduce_problem(const Problem& problem, const Options& options, Deadline deadline,
                                          const kernels::Poll& poll, Deferral* deferral) {
  std::unique_ptr<Presolved> first = split_matrices(problem, options);
  if (!options.presolve) return first;
  std::unique_ptr<Presolved> second;
  if (first) {
    second = simplify(first->problem(), deadline, poll, options.threads, deferral);
  } else {
    first = simplify(problem, deadline, poll, options.threads, deferral);
    if (first) second = split_matrices(first->problem(), options);
  }
  return chain(std::move(first), std::move(second));
}

}  // namespace halcone
