// Reads large semidefinite blocks without storing their whole triangles.
#pragma once

#include <cstdint>
#include <vector>

#include "io/model/coordinates.hpp"

namespace halcone::io {

/// One side of a problem whose matrices follow its scalars. Coordinates are read with indices into whole
/// triangles, and then renumbered so that each sparse matrix keeps only its diagonal and the entries that
/// they name.
class SparseBlocks {
 public:
  /// Matrices from `sparse_order` on are sparse.
  SparseBlocks(std::int32_t scalars, const std::vector<std::int32_t>& orders, std::int32_t sparse_order);

  /// Which index of some coordinates counts along this side.
  struct Indices {
    Coordinates& coordinates;
    std::int32_t Triplet::*member;
  };

  /// Takes all the indices of this side at once.
  void renumber(std::initializer_list<Indices> all);

  /// The side's entries, before `renumber` without those of sparse matrices that are off the diagonal.
  std::int64_t size() const;

  /// Adds the matrices' cones to a domain whose bounds have `size()` entries.
  void add_cones(Domain& domain) const;

 private:
  struct Matrix {
    std::int32_t order;
    std::int64_t whole_start, start;
    std::vector<std::int32_t> kept;  ///< indices in its triangle; empty if it is whole

    std::int64_t size() const;
  };

  Matrix* matrix_at(std::int32_t whole_index);
  void place_matrices();

  std::int32_t scalars_;
  std::vector<Matrix> matrices_;
};

}  // namespace halcone::io
