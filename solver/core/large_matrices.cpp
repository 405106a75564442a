#include "solver/core/large_matrices.hpp"

#include <cmath>
#include <numeric>
#include <optional>

#include "kernels/long_work.hpp"
#include "solver/core/lanczos.hpp"
#include "solver/elimination/cholesky.hpp"

namespace halcone {
namespace {

using elimination::SymmetricMatrix;
using kernels::SemidefiniteCone;

struct SparseValues {
  MatrixPattern pattern;
  std::vector<double> values;
};

/// The diagonal and the nonzeros of a whole matrix, if there are few.
std::optional<SparseValues> as_sparse(const Cone& cone, const double* packed) {
  constexpr double sparse_share = 0.05;
  const auto nonzeros = static_cast<double>(cone.size - std::count(packed, packed + cone.size, 0.0));
  if (nonzeros > sparse_share * cone.size) return std::nullopt;
  const int order = SemidefiniteCone::order(cone.size);
  SparseValues sparse{pattern_of_triangle(order, [&](std::int32_t index) { return packed[index] != 0; })};
  for (std::int32_t e = 0; e < sparse.pattern.size(); ++e)
    sparse.values.push_back(
        packed[SemidefiniteCone::position(order, sparse.pattern.rows[e], sparse.pattern.columns[e])]);
  return sparse;
}

/// A lower bound on the multiple of `sizes` that the diagonal needs, by Lanczos's method.
double estimate_shift(const MatrixPattern& pattern, const double* values, const std::vector<double>& sizes) {
  constexpr int rounds = 200;
  std::vector<double> scaled(pattern.size()), previous(sizes.size()), current(sizes.size());
  for (std::int32_t e = 0; e < pattern.size(); ++e) {
    const std::int32_t i = pattern.rows[e], j = pattern.columns[e];
    const double entry = values[e] * (i == j ? 0.5 : SemidefiniteCone::unpacking(i, j));
    if (entry != 0) scaled[e] = -entry / std::sqrt(sizes[i]) / std::sqrt(sizes[j]);
  }
  for (std::size_t i = 0; i < current.size(); ++i) current[i] = scattered_value(i);
  const auto dot = [](const auto& a, const auto& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  LanczosMatrix tridiagonal;
  double length = std::sqrt(dot(current, current));
  for (int round = 0; round < std::min(rounds, pattern.order) && length > 1e-8; ++round) {
    for (std::size_t i = 0; i < current.size(); ++i) {
      current[i] /= length;
      previous[i] *= -length;
    }
    for (std::int32_t e = 0; e < pattern.size(); ++e) {
      previous[pattern.rows[e]] += scaled[e] * current[pattern.columns[e]];
      previous[pattern.columns[e]] += scaled[e] * current[pattern.rows[e]];
    }
    const double diagonal = dot(current, previous);
    if (!std::isfinite(diagonal)) return 0;
    tridiagonal.add_row(length, diagonal);
    for (std::size_t i = 0; i < current.size(); ++i) previous[i] -= diagonal * current[i];
    length = std::sqrt(dot(previous, previous));
    std::swap(previous, current);
  }
  return tridiagonal.largest_eigenvalue();
}

}  // namespace

bool is_semidefinite(const Cone& cone, const double* packed, int threads) {
  constexpr double rounding = 1e-11;
  const int order = SemidefiniteCone::order(cone.size);
  std::vector<double> shift(order);
  for (int j = 0; j < order; ++j) shift[j] = rounding * packed[SemidefiniteCone::position(order, j, j)];
  kernels::DenseAlgebra algebra(threads, kernels::poll_long_work);
  const std::optional<SparseValues> sparse = as_sparse(cone, packed);
  if (!sparse) return SymmetricMatrix(order, packed).is_definite(shift, algebra);
  return SymmetricMatrix(elimination::cliques_for_factoring(sparse->pattern), sparse->values.data())
      .is_definite(shift, algebra);
}

void shift_into_cone(const Domain& domain, const Cone& cone, double* packed, const double* terms,
                     int threads) {
  const std::vector<std::int32_t> diagonal = diagonal_entries(domain, cone);
  std::vector<double> sizes(diagonal.size());
  std::ranges::transform(diagonal, sizes.begin(), [&](std::int32_t entry) { return terms[entry]; });
  kernels::DenseAlgebra algebra(threads, kernels::poll_long_work);
  const auto sparse_shift = [&](const MatrixPattern& pattern, const double* values) {
    return SymmetricMatrix(elimination::cliques_for_factoring(pattern), values)
        .least_shift(sizes, algebra, estimate_shift(pattern, values, sizes));
  };
  std::vector<double> shift;
  if (is_sparse_matrix(cone)) {
    shift = sparse_shift(domain.patterns[cone.weights], packed);
  } else if (const std::optional<SparseValues> sparse = as_sparse(cone, packed)) {
    shift = sparse_shift(sparse->pattern, sparse->values.data());
  } else {
    shift = SymmetricMatrix(matrix_order(domain, cone), packed).least_shift(sizes, algebra);
  }
  for (std::size_t j = 0; j < shift.size(); ++j) packed[diagonal[j]] += shift[j];
}

}  // namespace halcone
