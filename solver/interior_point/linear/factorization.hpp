// The LDLᵀ factorization of a symmetric quasi-definite matrix. Such a matrix can be factored in any order
// without pivoting (Vanderbei), and the sign of each pivot is known beforehand.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "kernels/dense/algebra.hpp"
#include "solver/elimination/graph.hpp"

namespace halcone::interior {

using elimination::FactorSize;
using elimination::Position;

/// What is known of each unknown's diagonal entry before its value is.
struct Diagonal {
  std::vector<double> signs;
  std::vector<bool> is_empty;  ///< It holds only regularisation.
};

class Factorization {
 public:
  virtual ~Factorization() = default;

  virtual FactorSize size() const = 0;

  /// Sets the matrix to zero, and returns its storage. It must come before the members below.
  virtual std::span<double> clear() = 0;

  /// Where an entry of the pattern is stored.
  virtual std::int64_t slot(Position position) const = 0;

  /// Overwrites the matrix.
  virtual void factor(kernels::DenseAlgebra& algebra) = 0;

  /// Overwrites the right-hand side.
  virtual void solve(std::span<double> vector) = 0;
};

/// `pattern` may repeat positions, and must include the diagonal. Null if the factor would have more than
/// `most_entries`.
std::unique_ptr<Factorization> make_sparse_factorization(const Diagonal& diagonal,
                                                         std::vector<Position> pattern, double most_entries,
                                                         const kernels::Poll& poll);

/// Eliminates the unknowns by increasing stage. Those of one stage must have the same sign.
std::unique_ptr<Factorization> make_dense_factorization(const std::vector<double>& signs,
                                                        const std::vector<int>& stages);

}  // namespace halcone::interior
