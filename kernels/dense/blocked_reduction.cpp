#include "kernels/dense/blocked_reduction.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/cones/semidefinite.hpp"
#include "kernels/cpu/dispatch.hpp"
#include "kernels/cpu/threads.hpp"

namespace halcone::kernels {
namespace {

/// The steps whose updates are applied together.
constexpr int steps_per_panel = 24;

/// A thread takes this many columns, or rows, at a time. Each strip has its own sums, so their order is
/// fixed.
constexpr int strip_size = 64;

/// An operation that waits for memory takes about as long as this many in a matrix product.
constexpr double memory_bound = 8;

int strips_in(int order) { return (order + strip_size - 1) / strip_size; }
int padded_to_lines(int count) { return panels_for<wide_panel>(count) * wide_panel; }

}  // namespace

void BlockedReduction::AlignedColumns::assign_zeros(int rows, int columns, DenseAlgebra& algebra) {
  stride_ = panels_for<wide_panel>(rows) | 1;  // An even stride would crowd a row into few sets of the cache.
  lines_.clear();
  lines_.reserve(stride_ * columns);
  for (int j = 1; j <= columns; ++j) {
    lines_.resize(stride_ * j);
    algebra.count(memory_bound * rows);
  }
}

/// Takes T's entries from `next_column_`, which is column j brought up to date, and forms the reflection that
/// clears the rest of it.
void BlockedReduction::form_reflection(int j) {
  constexpr double negligible_tail = 0x1p-300;
  const double* const column = next_column_.data();
  double* const u = matrix_.column(j);
  std::fill_n(u, order_, 0.0);
  diagonal_[j] = column[j];
  if (j + 1 == order_) return;
  const double lead = below_[j] = column[j + 1];
  double tail = 0;
  for (int i = j + 2; i < order_; ++i) tail += column[i] * column[i];
  if (tail > negligible_tail) {
    const double length = std::copysign(std::sqrt(lead * lead + tail), lead);
    const double scale = 1 / std::sqrt(length * (lead + length));
    below_[j] = -length;
    u[j + 1] = scale * (lead + length);
    for (int i = j + 2; i < order_; ++i) u[i] = scale * column[i];
  }
  const int step = j % steps_per_panel;
  for (const int copy : {step, step + 2 * steps_per_panel})
    std::copy(u + j, u + order_, pending_.column(copy) + j);
}

/// Multiplies a strip of the lower triangle, and its transpose, by u. That counts the diagonal twice.
/// Finished columns meet only zeros of u, and rows up to j of the result are never read.
template <int Width>
inline void BlockedReduction::multiply_strip(int j, int strip) {
  const auto lanes_of = [](double* numbers) { return reinterpret_cast<PanelRow<Width>*>(numbers); };
  const int begin = std::max(strip * strip_size, (j + 1) / Width * Width);
  const int end = std::min((strip + 1) * strip_size, padded_to_lines(order_));
  const int height = padded_to_lines(order_) / Width;
  const PanelRow<Width>* const u = lanes_of(matrix_.column(j));
  PanelRow<Width>* const product = lanes_of(products_.column(strip));
  std::fill(product + begin / Width, product + height, PanelRow<Width>{});
  for (int first = begin; first < end; first += Width) {
    const int corner = first / Width;
    std::array<const PanelRow<Width>*, Width> columns;
    std::array<PanelRow<Width>, Width> sums{};
    std::array<double, Width> u_at;
    for (int k = 0; k < Width; ++k) {
      columns[k] = lanes_of(matrix_.column(first + k));
      u_at[k] = u[corner].lanes[k];
    }
    for (int i = corner; i < height; ++i) {
      Lanes<Width> rows = product[i].lanes;
#pragma GCC unroll 8
      for (int k = 0; k < Width; ++k) {
        rows += u_at[k] * columns[k][i].lanes;
        sums[k].lanes += u[i].lanes * columns[k][i].lanes;
      }
      product[i].lanes = rows;
    }
    for (int k = 0; k < Width; ++k) products_.column(strip)[first + k] += sums[k].sum();
  }
  for (int step = 0; step < j % steps_per_panel; ++step) {
    for (const int k : {step, step + steps_per_panel}) {
      const PanelRow<Width>* const earlier = lanes_of(pending_.column(k));
      PanelRow<Width> sum{};
      for (int i = begin / Width; i < end / Width; ++i) sum.lanes += earlier[i].lanes * u[i].lanes;
      overlaps_.column(strip)[k] = sum.sum();
    }
  }
}

/// For a strip of rows, adds up M·u and loads column j + 1. Both get the updates of the panel's earlier
/// steps.
inline void BlockedReduction::gather_strip(int j, int strip, const double* overlaps) {
  const int begin = std::max(strip * strip_size, j + 1);
  const int end = std::min((strip + 1) * strip_size, order_);
  double* const product = pending_.column(steps_per_panel + j % steps_per_panel);
  double* const next = next_column_.data();
  for (int i = begin; i < end; ++i) product[i] = -matrix_.column(i)[i] * matrix_.column(j)[i];
  std::copy(matrix_.column(j + 1) + begin, matrix_.column(j + 1) + end, next + begin);
  for (int other = (j + 1) / strip_size; other <= strip; ++other) {
    const double* const part = products_.column(other);
    for (int i = begin; i < end; ++i) product[i] += part[i];
  }
  for (int step = 0; step < j % steps_per_panel; ++step) {
    const double* const u = pending_.column(step);
    const double* const w = pending_.column(step + steps_per_panel);
    const double along_u = overlaps[step];
    const double along_w = overlaps[step + steps_per_panel];
    const double u_at = u[j + 1];
    const double w_at = w[j + 1];
#pragma omp simd
    for (int i = begin; i < end; ++i) {
      product[i] -= along_w * u[i] + along_u * w[i];
      next[i] -= w_at * u[i] + u_at * w[i];
    }
  }
}

/// Forms step j's w = Mu − ½(uᵀMu)u, and brings column j + 1 up to date.
void BlockedReduction::multiply_by_reflection(int j, int threads) {
  const int first = (j + 1) / strip_size;
  const int strips = strips_in(order_);
  const int shares = std::clamp((strips - first) / 2, 1, threads);
  // Strips are dealt back and forth, which evens out their lengths and keeps each in one thread's cache.
  // Steps alternate in direction, so that each starts on what the last one read last.
  const auto for_each_strip = [&](const auto& work) {
    for_each_share(shares, [&](int share) {
      run_vectorised([&] {
        for (int index = first; index < strips; ++index) {
          const int strip = j % 2 == 0 ? index : first + strips - 1 - index;
          const int turn = (strips - 1 - strip) % (2 * shares);
          if (std::min(turn, 2 * shares - 1 - turn) == share) work(strip);
        }
      });
    });
  };
  if (has_avx512()) {
    for_each_strip([&](int strip) { multiply_strip<wide_panel>(j, strip); });
  } else {
    for_each_strip([&](int strip) { multiply_strip<narrow_panel>(j, strip); });
  }
  std::array<double, std::size_t{2} * steps_per_panel> overlaps{};
  for (int strip = first; strip < strips; ++strip) {
    for (int k = 0; k < 2 * steps_per_panel; ++k) overlaps[k] += overlaps_.column(strip)[k];
  }
  for_each_strip([&](int strip) { gather_strip(j, strip, overlaps.data()); });

  const double* const u = matrix_.column(j);
  double* const w = pending_.column(steps_per_panel + j % steps_per_panel);
  double half_along = 0;
  for (int i = j + 1; i < order_; ++i) half_along += 0.5 * u[i] * w[i];
  for (int i = j + 1; i < order_; ++i) w[i] -= half_along * u[i];
  const double u_at = u[j + 1];
  const double w_at = w[j + 1];
  for (int i = j + 1; i < order_; ++i) next_column_[i] -= w_at * u[i] + u_at * w[i];
}

/// Applies the finished panel's update to the columns from `next` on.
void BlockedReduction::update_rest(int next, DenseAlgebra& algebra) {
  const int rest = order_ - next;
  algebra.add_product(-1, pending_.block(next, 0, rest, 2 * steps_per_panel),
                      pending_.block(next, steps_per_panel, rest, 2 * steps_per_panel).transposed(),
                      matrix_.block(next, next, rest, rest), Part::lower);
  // `multiply_strip` reads whole cache lines, so it needs zeros just above the diagonal.
  for (int j = next; j < order_; ++j)
    std::fill_n(matrix_.column(j) + j - j % wide_panel, j % wide_panel, 0.0);
}

Tridiagonal BlockedReduction::reduce(const double* packed, int order, double scale, DenseAlgebra& algebra) {
  order_ = order;
  matrix_.assign_zeros(order, padded_to_lines(order), algebra);
  pending_.assign_zeros(order, 3 * steps_per_panel, algebra);
  products_.assign_zeros(order, strips_in(order), algebra);
  overlaps_.assign_zeros(2 * steps_per_panel, strips_in(order), algebra);
  diagonal_.resize(order);
  below_.resize(order - 1);
  for (int j = 0; j < order; ++j) {
    double* const column = matrix_.column(j);
    for (int i = j; i < order; ++i) column[i] = scale * *packed++ * SemidefiniteCone::unpacking(i, j);
    algebra.count(memory_bound * order);
  }
  next_column_.assign(matrix_.column(0), matrix_.column(0) + order);

  const int threads = resolve_threads(algebra.threads());
  form_reflection(0);
  for (int next = 1; next < order; ++next) {
    multiply_by_reflection(next - 1, threads);
    algebra.count(memory_bound * (order - next) * (order - next));
    if (next % steps_per_panel == 0) update_rest(next, algebra);
    form_reflection(next);
  }
  Tridiagonal tridiagonal;
  tridiagonal.assign(diagonal_, below_);
  return tridiagonal;
}

/// A run of reflections multiplies out to I − U·S⁻¹·Uᵀ, where S is the upper triangle of UᵀU with ones on its
/// diagonal (Puglisi 1992).
void BlockedReduction::transform_back(MatrixView vectors, DenseAlgebra& algebra) {
  const int run = vectors.columns < 192 ? 24 : 96;
  std::vector<double> room;
  for (int first = (order_ - 1) / run * run; first >= 0; first -= run) {
    const int count = std::min(run, order_ - first);
    const MatrixView reflections = matrix_.block(first, first, order_ - first, count);
    const MatrixView rows = vectors.block(first, 0, order_ - first, vectors.columns);
    room.assign(static_cast<std::size_t>(count) * (count + vectors.columns), 0.0);
    const MatrixView overlaps{room.data(), count, count, count};
    const MatrixView along{&overlaps(0, count), vectors.columns, count, vectors.columns};
    algebra.add_product(1, reflections.transposed(), reflections, overlaps, Part::lower);
    algebra.add_product(1, rows.transposed(), reflections, along);
    run_vectorised([&] {
      for (int k = count - 2; k >= 0; --k) {
        double* const column = &along(0, k);
        for (int later = k + 1; later < count; ++later) {
          const double overlap = overlaps(later, k);
          const double* const other = &along(0, later);
          for (int i = 0; i < along.rows; ++i) column[i] -= overlap * other[i];
        }
      }
    });
    algebra.add_product(-1, reflections, along.transposed(), rows);
  }
}

}  // namespace halcone::kernels
