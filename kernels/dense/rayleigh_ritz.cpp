#include "kernels/dense/rayleigh_ritz.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/cones/semidefinite.hpp"
#include "kernels/cpu/dispatch.hpp"
#include "kernels/dense/spectrum.hpp"

namespace halcone::kernels {

/// This is Cholesky's factorization by columns, which builds the factor's inverse alongside.
Combinations orthonormalising_combinations(MatrixView gram, double shift) {
  const double least_pivot = shift > 0 ? 0 : 1e-9;
  const int size = gram.rows;
  Combinations factor(size, size);
  Combinations result(size, size);
  int kept = 0;
  run_vectorised([&] {
    for (int j = 0; j < size; ++j) {
      double* const column = &factor(0, kept);
      double* const combination = &result(0, kept);
      for (int i = j; i < size; ++i) column[i] = gram(i, j);
      column[j] *= 1 + shift;
      std::fill_n(combination, j, 0.0);
      combination[j] = 1;
      for (int k = 0; k < kept; ++k) {
        const double* const earlier_column = &factor(0, k);
        const double* const earlier_combination = &result(0, k);
        const double along = earlier_column[j];
        for (int i = j; i < size; ++i) column[i] -= along * earlier_column[i];
        for (int i = 0; i < j; ++i) combination[i] -= along * earlier_combination[i];
      }
      if (!(column[j] > least_pivot * gram(j, j))) continue;
      const double per_length = 1 / std::sqrt(column[j]);
      for (int i = j; i < size; ++i) column[i] *= per_length;
      for (int i = 0; i <= j; ++i) combination[i] *= per_length;
      ++kept;
    }
  });
  result.columns = kept;
  return result;
}

RitzPairs rayleigh_ritz(MatrixView gram, MatrixView form, DenseAlgebra& algebra) {
  Combinations basis = orthonormalising_combinations(gram);
  const int size = basis.columns;
  Combinations half(gram.rows, size), reduced(size, size);
  algebra.add_product(1, form, basis.view(), half.view());
  algebra.add_product(1, basis.view().transposed(), half.view(), reduced.view(), Part::lower);

  std::vector<double> packed;
  for (int j = 0; j < size; ++j) {
    for (int i = j; i < size; ++i) packed.push_back(reduced(i, j) * SemidefiniteCone::packing(i, j));
  }
  // Shifting the matrix makes it definite, and keeps its eigenvectors.
  const double shift = 1.5 * std::sqrt(std::inner_product(packed.begin(), packed.end(), packed.begin(), 0.0));
  for (int j = 0; j < size; ++j) packed[SemidefiniteCone::position(size, j, j)] += shift;
  std::vector<double> values(size);
  RitzPairs pairs{{}, {gram.rows, size}};
  if (size == 0 || !decompose_definite(packed.data(), values, reduced.view())) return pairs;

  std::vector<int> by_value(size);
  std::iota(by_value.begin(), by_value.end(), 0);
  std::ranges::sort(by_value, {}, [&](int j) { return std::pair(-values[j], j); });
  for (int j = 0; j < size; ++j) {
    pairs.values.push_back(values[by_value[j]] - shift);
    std::copy_n(&reduced(0, by_value[j]), size, &half(0, j));
  }
  algebra.add_product(1, basis.view(), half.view().block(0, 0, size, size), pairs.vectors.view());
  return pairs;
}

}  // namespace halcone::kernels
