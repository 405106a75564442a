#include "kernels/cpu/tracked_projection.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "kernels/cones/semidefinite.hpp"
#include "kernels/cpu/blocked_projection.hpp"
#include "kernels/cpu/dispatch.hpp"
#include "kernels/cpu/semidefinite_projection.hpp"

namespace halcone::kernels {
namespace {

// With more vectors than this, a direct projection is as fast.
constexpr int rows_per_vector = 10;
constexpr int most_vectors = 160;

}  // namespace

TrackedProjection::TrackedProjection(int order)
    : order_(order), tracker_(order, std::min(order / rows_per_vector, most_vectors)) {}

void TrackedProjection::project(double* packed, bool inside, DenseAlgebra& algebra,
                                const std::function<void()>& directly) {
  packed_ = packed;
  algebra_ = &algebra;
  directly_ = &directly;
  tracker_.project(*this, inside);
  projection_ = std::vector<double>();
}

void TrackedProjection::forget() {
  tracker_.forget();
  unit_ = 0;
}

/// Measures the change against what `entries` held.
TrackedBlock::Unpacked TrackedProjection::unpack_over(std::vector<double>& entries) {
  constexpr int strip = 16;
  constexpr double operations_per_entry = 50;
  const int order = order_;
  if (entries.empty())
    entries = polled_zeros<double>(static_cast<std::size_t>(order) * order, [&] { algebra_->count(1e7); });
  const MatrixView matrix{entries.data(), order, order, order};
  const double on_diagonal = 1 / unit_;
  const double off_diagonal = on_diagonal / std::numbers::sqrt2;
  std::vector<double> squares(order), changes(order);
  const auto unpack_column = [&](int j) {
    const double* const from = packed_ + SemidefiniteCone::position(order, j, j) - j;
    double* const to = &matrix(0, j);
    double square = 0;
    double change = 0;
#pragma omp simd reduction(+ : square, change)
    for (int i = j + 1; i < order; ++i) {
      const double entry = off_diagonal * from[i];
      square += entry * entry;
      change += (entry - to[i]) * (entry - to[i]);
      to[i] = entry;
    }
    const double entry = on_diagonal * from[j];
    squares[j] = 2 * square + entry * entry;
    changes[j] = 2 * change + (entry - to[j]) * (entry - to[j]);
    to[j] = entry;
  };
  // Long and short strips alternate, so that threads get equal work.
  const int strips = (order + strip - 1) / strip;
  algebra_->for_each(strips, operations_per_entry * strip * order, [&](int index) {
    const int first = strip * (index % 2 == 0 ? index / 2 : strips - 1 - index / 2);
    const int end = std::min(first + strip, order);
    run_vectorised([&] {
      for (int j = first; j < end; ++j) unpack_column(j);
    });
    for (int i = first + 1; i < order; ++i) {
      for (int j = first; j < std::min(i, end); ++j) matrix(j, i) = matrix(i, j);
    }
  });
  const auto root_of_sum = [](const auto& terms) {
    return std::sqrt(std::accumulate(terms.begin(), terms.end(), 0.0));
  };
  return {matrix, root_of_sum(squares), root_of_sum(changes)};
}

TrackedBlock::Unpacked TrackedProjection::unpack() {
  if (unit_ == 0) unit_ = scale_for_projection(packed_, order_).value_or(UnitScale(1)).up;
  return unpack_over(matrix_);
}

MatrixView TrackedProjection::project_and_unpack() {
  project_directly();
  return unpack_over(projection_).matrix;
}

void TrackedProjection::write_outer_product(MatrixView factor, bool adds) {
  if (!adds) std::fill_n(packed_, SemidefiniteCone::size(order_), 0.0);
  add_to_packed(factor, unit_, packed_, *algebra_);
}

void TrackedProjection::multiply(double factor, MatrixView a, MatrixView b, MatrixView c, bool adds) {
  for (int j = 0; !adds && j < c.columns; ++j) std::fill_n(&c(0, j), c.rows, 0.0);
  algebra_->add_product(factor, a, b, c);
}

double* TrackedProjection::lasting_room(std::size_t size) {
  room_.resize(size);
  return room_.data();
}

void TrackedProjection::upload(const double* from, double* to, std::size_t size) {
  std::copy_n(from, size, to);
}

}  // namespace halcone::kernels
