#include "kernels/dense/spectrum.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/cones/elementary.hpp"
#include "kernels/cones/semidefinite.hpp"
#include "kernels/cpu/dispatch.hpp"
#include "kernels/cpu/householder.hpp"
#include "kernels/cpu/tridiagonal.hpp"
#include "kernels/dense/blocked_reduction.hpp"
#include "kernels/dense/divide_and_conquer.hpp"
#include "kernels/long_work.hpp"

namespace halcone::kernels {
namespace {

DenseAlgebra algebra_for_spectra(int order, int threads) {
  return {threads, order >= least_polled_order ? poll_long_work : never_stop};
}

/// Calls `use(reduction, tridiagonal, unit)` for the matrix divided by `unit`. Does nothing if an entry is
/// not finite.
template <class Use>
void with_tridiagonal(const double* packed, int order, DenseAlgebra& algebra, const Use& use) {
  double magnitudes = 0;
  for (std::int64_t i = 0; i < SemidefiniteCone::size(order); ++i) magnitudes += std::fabs(packed[i]);
  if (!std::isfinite(magnitudes)) return;
  const UnitScale scale(magnitudes);
  constexpr int least_blocked_order = 512;
  if (order >= least_blocked_order) {
    BlockedReduction reduction;
    Tridiagonal tridiagonal = reduction.reduce(packed, order, scale.down, algebra);
    return use(reduction, tridiagonal, scale.up);
  }
  const auto reduce = [&](auto reduction) {
    reduction.reduce(packed, order, scale.down);
    Tridiagonal tridiagonal;
    tridiagonal.assign(reduction.diagonal(), reduction.below());
    use(reduction, tridiagonal, scale.up);
  };
  constexpr int least_wide_order = 16;
  if (order >= least_wide_order && has_avx512()) return reduce(HouseholderReduction<wide_panel>{});
  reduce(HouseholderReduction<narrow_panel>{});
}

/// These return the eigenvalues above rounding error, and form the eigenvectors only if that is all of them.
template <int Width>
std::vector<double> find_eigenpairs(HouseholderReduction<Width>& reduction, Tridiagonal& tridiagonal,
                                    MatrixView vectors, DenseAlgebra& /*algebra*/) {
  const int order = vectors.rows;
  const auto found = tridiagonal.find_positive(order);
  std::vector<double> values(found.size());
  std::ranges::transform(found, values.begin(), &Tridiagonal::Eigenvalue::value);
  if (std::ssize(found) < order) return values;
  const int count = panels_for<Width>(order);
  std::vector<PanelRow<Width>> panels(static_cast<std::size_t>(count) * order);
  const auto panel_of = [&](int j) { return panels.data() + std::ptrdiff_t{j / Width} * order; };
  for (int first = 0; first < order; first += Width)
    tridiagonal.form_factors(found.subspan(first, std::min(Width, order - first)), panel_of(first));
  reduction.transform_back(panels.data(), count);
  for (int j = 0; j < order; ++j) {
    const double per_length = 1 / std::sqrt(found[j].value);
    for (int i = 0; i < order; ++i) vectors(i, j) = per_length * panel_of(j)[i].lanes[j % Width];
  }
  return values;
}

std::vector<double> find_eigenpairs(BlockedReduction& reduction, Tridiagonal& tridiagonal, MatrixView vectors,
                                    DenseAlgebra& algebra) {
  std::vector<double> values = divide_and_conquer(tridiagonal, tridiagonal.noise(), vectors, algebra);
  if (std::ssize(values) == vectors.rows) reduction.transform_back(vectors, algebra);
  return values;
}

}  // namespace

double least_eigenvalue(const double* packed, int order, double scale, int threads) {
  DenseAlgebra algebra = algebra_for_spectra(order, threads);
  double least = -HUGE_VAL;
  with_tridiagonal(packed, order, algebra, [&](auto&, const Tridiagonal& matrix, double unit) {
    double low = -matrix.norm();
    double high = matrix.norm();
    while (high - low > 1e-6 * std::max(std::fabs(low), scale / unit)) {
      const double middle = 0.5 * (low + high);
      (matrix.count_above(middle) == order ? low : high) = middle;
    }
    least = unit * low;
  });
  return least;
}

bool decompose_definite(const double* packed, std::span<double> values, MatrixView vectors, int threads) {
  const int order = vectors.rows;
  DenseAlgebra algebra = algebra_for_spectra(order, threads);
  bool definite = false;
  with_tridiagonal(packed, order, algebra, [&](auto& reduction, Tridiagonal& matrix, double unit) {
    const auto found = find_eigenpairs(reduction, matrix, vectors, algebra);
    definite = std::ssize(found) == order;
    if (!definite) return;
    for (int j = 0; j < order; ++j) values[j] = unit * found[j];
  });
  return definite;
}

}  // namespace halcone::kernels
