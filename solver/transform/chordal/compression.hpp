// Restates whole semidefinite cones as sparse ones, on the entries that the data touch.
#pragma once

#include "solver/transform/chordal/matrix_transform.hpp"
#include "solver/transform/chordal/sparse_blocks.hpp"

namespace halcone::chordal {

class Compression final : public MatrixTransform {
 public:
  /// `blocks` are from `find_blocks`, and include all that are sparse already.
  Compression(const Problem& source, std::vector<SparseBlock> blocks, int threads);

  Point apply(const Point& point) const override;

 private:
  std::vector<double> undo_side(const HeldVector& held, FactorReader& factors,
                                std::vector<MatrixFactor>& made) const override;

  std::vector<SparseBlock> blocks_;  ///< without their patterns, which the new problem has
  int threads_;
};

}  // namespace halcone::chordal
