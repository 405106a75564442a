#include "kernels/cpu/blocked_projection.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/cones/semidefinite.hpp"
#include "kernels/cpu/dispatch.hpp"
#include "kernels/cpu/inverse_iteration.hpp"
#include "kernels/cpu/semidefinite_projection.hpp"
#include "kernels/dense/divide_and_conquer.hpp"

namespace halcone::kernels {
namespace {

template <int Width>
bool factor_by_inverse_iteration(const Tridiagonal& tridiagonal, MatrixView factor) {
  std::vector<PanelRow<Width>> panels(std::int64_t{panels_for<Width>(factor.columns)} * factor.rows);
  if (!InverseIteration<Width>().form_factors(tridiagonal, factor.columns, panels.data())) return false;
  for (int j = 0; j < factor.columns; ++j) {
    for (int i = 0; i < factor.rows; ++i) factor(i, j) = panels[j / Width * factor.rows + i].lanes[j % Width];
  }
  return true;
}

}  // namespace

/// Returns an F whose FFᵀ is the positive part of `tridiagonal`, which has about `expected` eigenvalues.
MatrixView BlockedProjection::factor_positive_part(const Tridiagonal& tridiagonal, int expected,
                                                   DenseAlgebra& algebra) {
  // Inverse iteration finds a few vectors sooner, but it has one thread and does not poll.
  constexpr int most_by_inverse_iteration = 256;
  const int order = static_cast<int>(tridiagonal.diagonal().size());
  const auto make_room = [&](int columns) {
    if (const auto size = static_cast<std::size_t>(order) * columns; factor_size_ < size) {
      factor_ = std::make_unique_for_overwrite<double[]>(size);
      factor_size_ = size;
    }
    return MatrixView{factor_.get(), order, columns, order};
  };
  if (expected <= most_by_inverse_iteration) {
    const MatrixView factor = make_room(expected);
    const auto iterate =
        has_avx512() ? factor_by_inverse_iteration<wide_panel> : factor_by_inverse_iteration<narrow_panel>;
    if (iterate(tridiagonal, factor)) return factor;
  }
  MatrixView factor = make_room(order);
  const std::vector<double> values = divide_and_conquer(tridiagonal, tridiagonal.noise(), factor, algebra);
  factor.columns = static_cast<int>(values.size());
  for (int j = 0; j < factor.columns; ++j) {
    const double root = std::sqrt(values[j]);
    for (int i = 0; i < order; ++i) factor(i, j) *= root;
  }
  return factor;
}

void BlockedProjection::project(double* packed, int order, DenseAlgebra& algebra) {
  const std::optional<UnitScale> scale = scale_for_projection(packed, order);
  if (!scale) return;
  Tridiagonal tridiagonal = reduction_.reduce(packed, order, scale->down, algebra);
  const int expected = keep_cheaper_side(tridiagonal, packed);
  if (expected == 0) return;
  const MatrixView factor = factor_positive_part(tridiagonal, expected, algebra);
  reduction_.transform_back(factor, algebra);
  add_to_packed(factor, scale->up, packed, algebra);
}

void add_to_packed(MatrixView factor, double scale, double* packed, DenseAlgebra& algebra) {
  constexpr int widest_slab = 256;
  constexpr double operations_per_entry = 30;
  const int order = factor.rows;
  std::vector<double> slab(static_cast<std::size_t>(order) * widest_slab);
  for (int left = 0; left < order; left += widest_slab) {
    const int height = order - left;
    const MatrixView sums{slab.data(), height, std::min(widest_slab, height), order};
    algebra.add_product(1, factor.block(left, 0, height, factor.columns),
                        factor.block(left, 0, sums.columns, factor.columns).transposed(), sums, Part::lower);
    algebra.for_each(sums.columns, operations_per_entry * height, [&](int j) {
      double* const column = packed + SemidefiniteCone::position(order, left + j, left + j) - j;
      double* const sum = &sums(0, j);
      column[j] += scale * sum[j];
      for (int i = j + 1; i < height; ++i) column[i] += scale * std::numbers::sqrt2 * sum[i];
      std::fill_n(sum, height, 0.0);
    });
  }
}

}  // namespace halcone::kernels
