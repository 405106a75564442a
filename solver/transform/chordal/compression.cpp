#include "solver/transform/chordal/compression.hpp"

#include "solver/core/sparse_matrices.hpp"
#include "solver/transform/chordal/factors.hpp"

namespace halcone::chordal {

Compression::Compression(const Problem& source, std::vector<SparseBlock> blocks, int threads)
    : MatrixTransform(source), blocks_(std::move(blocks)), threads_(threads) {
  auto next = blocks_.begin();
  for (const bool in_rows : {false, true}) {
    const auto replace = [&](const Cone& cone, Domain& domain, std::span<std::int32_t> places) {
      if (next == blocks_.end() || next->in_rows != in_rows || next->cone != cone) return false;
      const std::int32_t start = domain.add_sparse_matrix(std::move(next++->pattern));
      const MatrixPattern& pattern = domain.patterns.back();
      for (std::int32_t e = 0; e < pattern.size(); ++e) {
        const std::int64_t packed =
            kernels::SemidefiniteCone::position(pattern.order, pattern.rows[e], pattern.columns[e]);
        places[is_sparse_matrix(cone) ? e : packed] = start + e;
      }
      return true;
    };
    sides_[in_rows] = Renumbering(side_of(source, in_rows), side_of(problem_, in_rows), replace);
  }
  copy_data(source, sides_[0], sides_[1], {}, problem_);
}

Point Compression::apply(const Point& point) const {
  Point moved{sides_[0].to_copy(point.primal, problem_.variables.size()),
              sides_[1].to_copy(point.dual, problem_.rows.size())};
  FactorReader factors(point);
  for (const SparseBlock& block : blocks_) {
    if (is_sparse_matrix(block.cone)) {
      moved.factors.push_back(factors.next());
      continue;
    }
    const HeldVector held = block.in_rows ? dual_of(point) : primal_of(point);
    std::vector<double> matrix(block.cone.size);
    for (std::int32_t k = 0; k < block.cone.size; ++k)
      matrix[k] = held.matrix_entry(side_of(source_, block.in_rows), block.cone.start + k);
    moved.factors.push_back(factor_of_triangle(matrix));
  }
  return moved;
}

std::vector<double> Compression::undo_side(const HeldVector& held, FactorReader& factors,
                                           std::vector<MatrixFactor>& made) const {
  const Domain& domain = side_of(source_, held.in_rows);
  std::vector<double> values = sides_[held.in_rows].to_source(held.values);
  for (const SparseBlock& block : blocks_) {
    if (block.in_rows != held.in_rows) continue;
    const MatrixFactor& factor = factors.next();
    if (is_sparse_matrix(block.cone)) {
      made.push_back(factor);
    } else if (factor.order > 0) {
      const std::int32_t start = block.cone.start;
      write_product(factor, held.sign, &values[start], threads_);
      for (std::int32_t i = start; held.from_apex && i < start + block.cone.size; ++i)
        values[i] += domain.lower[i];
    }
  }
  return values;
}

}  // namespace halcone::chordal
