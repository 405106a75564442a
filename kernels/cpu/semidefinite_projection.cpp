#include "kernels/cpu/semidefinite_projection.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <array>
#include <limits>
#include <numbers>
#include <vector>

#include "kernels/cones/elementary.hpp"
#include "kernels/cones/semidefinite.hpp"
#include "kernels/cpu/dispatch.hpp"
#include "kernels/cpu/tridiagonal.hpp"

namespace halcone::kernels {
namespace {

/// M + Π(−M) carries the rounding errors of M, so it is inside the cone to its own rounding only if M has a
/// positive eigenvalue of at least this share of its norm.
constexpr double least_share_for_complement = 1e-3;

/// Applies I − weight·uuᵀ to `rows`, where u is 1 and then `tail`.
void reflect(double weight, const double* tail, int tail_size, PanelRow* rows) {
  constexpr int chains = 4;
  std::array<PanelRow, chains> sums{rows[0]};
  int i = 0;
  for (; i + chains <= tail_size; i += chains) {
    for (int k = 0; k < chains; ++k) sums[k].lanes += tail[i + k] * rows[i + k + 1].lanes;
  }
  for (; i < tail_size; ++i) sums[0].lanes += tail[i] * rows[i + 1].lanes;
  const PanelRow::Lanes along = weight * ((sums[0].lanes + sums[1].lanes) + (sums[2].lanes + sums[3].lanes));
  rows[0].lanes -= along;
  for (i = 0; i < tail_size; ++i) rows[i + 1].lanes -= tail[i] * along;
}

/// Adds `scale` times panel·panelᵀ to a packed matrix. `columns` is room for the panel's transpose.
void add_outer_products(const PanelRow* panel, int order, double scale, double* columns, double* packed) {
  for (int i = 0; i < order; ++i) {
    for (int lane = 0; lane < panel_width; ++lane) columns[lane * order + i] = panel[i].lanes[lane];
  }
  for (int j = 0; j < order; ++j) {
    const PanelRow row = panel[j];
    const auto product = [&](int i) {
      double sum = 0.0;
      for (int lane = 0; lane < panel_width; ++lane) sum += row.lanes[lane] * columns[lane * order + i];
      return sum;
    };
    double* const column = packed + SemidefiniteCone::position(order, j, j) - j;
    column[j] += scale * product(j);
#pragma omp simd
    for (int i = j + 1; i < order; ++i) column[i] += std::numbers::sqrt2 * scale * product(i);
  }
}

}  // namespace

struct SemidefiniteProjection::Work {
  Eigen::MatrixXd matrix;
  Eigen::Tridiagonalization<Eigen::MatrixXd> reduction;
  Eigen::VectorXd reflection_weights;
  Tridiagonal tridiagonal;
  std::vector<PanelRow> panel;
  std::vector<double> columns;

  void reduce(const double* packed, int order, double scale) {
    if (matrix.rows() != order) matrix.setZero(order, order);
    for (int j = 0; j < order; ++j) {
      for (int i = j; i < order; ++i) matrix(i, j) = scale * *packed++ * SemidefiniteCone::unpacking(i, j);
    }
    reduction.compute(matrix);
    reflection_weights = reduction.householderCoefficients();
    tridiagonal.assign(reduction.diagonal(), reduction.subDiagonal());
  }

  /// Adds `scale` times the positive part of the matrix that `tridiagonal` stands for.
  void add_positive_part(int expected, int order, double scale, double* packed) {
    panel.resize(order);
    columns.resize(std::size_t{panel_width} * order);
    const Eigen::MatrixXd& reflections = reduction.packedMatrix();
    for (auto left = tridiagonal.find_positive(expected); !left.empty();) {
      const auto batch = left.first(std::min<std::size_t>(panel_width, left.size()));
      left = left.subspan(batch.size());
      tridiagonal.form_factors(batch, panel.data());
      run_vectorised([&] {
        for (int j = order - 2; j >= 0; --j) {
          reflect(reflection_weights[j], &reflections(j + 1, j) + 1, order - j - 2, &panel[j + 1]);
        }
        add_outer_products(panel.data(), order, scale, columns.data(), packed);
      });
    }
  }
};

SemidefiniteProjection::SemidefiniteProjection() : work_(std::make_unique<Work>()) {}
SemidefiniteProjection::SemidefiniteProjection(SemidefiniteProjection&&) noexcept = default;
SemidefiniteProjection::~SemidefiniteProjection() = default;

void SemidefiniteProjection::project(double* packed, int order) {
  Eigen::Map<Eigen::VectorXd> entries(packed, SemidefiniteCone::size(order));
  if (!entries.allFinite()) {
    entries.setConstant(std::numeric_limits<double>::quiet_NaN());
    return;
  }
  const double largest = entries.lpNorm<Eigen::Infinity>();
  if (largest == 0.0) return;
  const UnitScale scale(largest);
  work_->reduce(packed, order, scale.down);

  Tridiagonal& tridiagonal = work_->tridiagonal;
  const int negatives = order - tridiagonal.count_above(-tridiagonal.noise());
  if (negatives == 0) return;
  const int positives = tridiagonal.count_above(tridiagonal.noise());
  if (negatives < positives && tridiagonal.count_above(least_share_for_complement * tridiagonal.norm()) > 0) {
    tridiagonal.negate();
    work_->add_positive_part(negatives, order, scale.up, packed);
    return;
  }
  entries.setZero();
  if (positives > 0) work_->add_positive_part(positives, order, scale.up, packed);
}

}  // namespace halcone::kernels
