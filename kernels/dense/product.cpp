// The matrix product on a CPU, after Goto and van de Geijn: pieces of both factors are copied into the order
// in which a small block of the result, held in registers, reads them.
#include <algorithm>
#include <array>

#include "kernels/cpu/dispatch.hpp"
#include "kernels/cpu/panel.hpp"
#include "kernels/cpu/threads.hpp"
#include "kernels/dense/algebra.hpp"

namespace halcone::kernels {
namespace {

// One thread computes a tile of the result, taking `tile_depth` terms of its sums at a time.
constexpr int tile_height = 192;
constexpr int tile_width = 256;
constexpr int tile_depth = 256;

constexpr double least_operations_for_threads = 4e6;
constexpr double operations_between_polls = 2e9;  ///< on each thread

/// A result with too few tiles for its threads gets smaller ones. No sum's order depends on their shape.
struct ProductTiling {
  int height = tile_height;
  int width = tile_width;
  int down = 0;
  int count = 0;

  ProductTiling(MatrixView c, int threads) {
    while (true) {
      down = (c.rows + height - 1) / height;
      count = down * ((c.columns + width - 1) / width);
      if (threads == 1 || count >= 2 * threads || height == tile_height / 4) return;
      (width > height ? width : height) /= 2;
    }
  }
};

struct Operands {
  double factor;
  MatrixView a, b, c;
  Part part;
  const double* weights;
};

/// Copies the rows of `from` in strips of `Height`, padded with zeros, each strip column by column.
template <int Height>
void pack_strips(MatrixView from, const double* weights, double* to) {
  for (int top = 0; top < from.rows; top += Height) {
    const int height = std::min(Height, from.rows - top);
    for (int k = 0; k < from.columns; ++k, to += Height) {
      const double weight = weights ? weights[k] : 1.0;
      const double* const column = &from(top, k);
      if (height == Height && from.row_stride == 1) {
#pragma omp simd
        for (int i = 0; i < Height; ++i) to[i] = weight * column[i];
      } else if (height == Height) {
        for (int i = 0; i < Height; ++i) to[i] = weight * column[i * from.row_stride];
      } else {
        std::fill_n(to, Height, 0.0);
        for (int i = 0; i < height; ++i) to[i] = weight * column[i * from.row_stride];
      }
    }
  }
}

/// Adds the product of two strips to `c`, which has at most 3·Width rows and Width columns.
template <int Width>
void multiply_strips(double factor, const PanelRow<Width>* a, const double* b, int depth, MatrixView c) {
  std::array<std::array<PanelRow<Width>, 3>, Width> sums{};
  for (int j = 0; j < c.columns; ++j) {
    for (int i = 0; i < c.rows; i += wide_panel) __builtin_prefetch(&c(i, j));
  }
  for (int k = 0; k < depth; ++k, a += 3, b += Width) {
    const Lanes<Width> upper = a[0].lanes, middle = a[1].lanes, lower = a[2].lanes;
#pragma GCC unroll 8
    for (int j = 0; j < Width; ++j) {
      sums[j][0].lanes += upper * b[j];
      sums[j][1].lanes += middle * b[j];
      sums[j][2].lanes += lower * b[j];
    }
  }
  // Every index of `sums` must be a constant, or the compiler keeps some of them in memory.
  std::array<std::array<PanelRow<Width>, 3>, Width> block;
#pragma GCC unroll 8
  for (int j = 0; j < Width; ++j) {
    for (int third = 0; third < 3; ++third) block[j][third].lanes = sums[j][third].lanes;
  }
  for (int j = 0; j < c.columns; ++j) {
    double* const column = &c(0, j);
    const auto* const entries = reinterpret_cast<const double*>(block[j].data());
    if (c.rows == 3 * Width) {
#pragma omp simd
      for (int i = 0; i < 3 * Width; ++i) column[i] += factor * entries[i];
    } else {
      for (int i = 0; i < c.rows; ++i) column[i] += factor * entries[i];
    }
  }
}

template <int Width>
void multiply_tile(const Operands& operands, const ProductTiling& tiling, int top, int left, double* packed) {
  const auto [factor, a, b, c, part, weights] = operands;
  const int height = std::min(tiling.height, c.rows - top);
  const int width = std::min(tiling.width, c.columns - left);
  double* const packed_b = packed + tile_height * tile_depth;
  for (int first = 0; first < a.columns; first += tile_depth) {
    const int depth = std::min(tile_depth, a.columns - first);
    run_vectorised([&] {
      pack_strips<3 * Width>(a.block(top, first, height, depth), nullptr, packed);
      pack_strips<Width>(b.block(first, left, depth, width).transposed(), weights ? weights + first : nullptr,
                         packed_b);
    });
    for (int j = 0; j < width; j += Width) {
      for (int i = 0; i < height; i += 3 * Width) {
        if (part == Part::lower && top + i + 3 * Width <= left + j) continue;
        // Inlined into these loops, it would be left too few registers.
        run_vectorised([&] {
          multiply_strips<Width>(
              factor, reinterpret_cast<const PanelRow<Width>*>(packed + i * depth), packed_b + j * depth,
              depth, c.block(top + i, left + j, std::min(3 * Width, height - i), std::min(Width, width - j)));
        });
      }
    }
  }
}

}  // namespace

void DenseAlgebra::add_product(double factor, MatrixView a, MatrixView b, MatrixView c, Part part,
                               const double* weights) {
  if (c.rows == 0 || c.columns == 0 || a.columns == 0) return;
  const Operands operands{factor, a, b, c, part, weights};
  const double operations = 2.0 * c.rows * c.columns * a.columns;
  const int most_threads = operations < least_operations_for_threads ? 1 : resolve_threads(threads_);
  const ProductTiling tiling(c, most_threads);
  const int tiles = tiling.count;
  const int threads = std::min(most_threads, tiles);

  constexpr std::size_t packed_size = (tile_height + tile_width) * tile_depth;
  if (packed_size_ < threads * packed_size) {
    packed_ = std::make_unique_for_overwrite<PanelRow<wide_panel>[]>(threads * packed_size / wide_panel);
    packed_size_ = threads * packed_size;
  }
  const auto take_tile = [&](int tile, int thread) {
    const int top = tile % tiling.down * tiling.height;
    const int left = tile / tiling.down * tiling.width;
    if (part == Part::lower && top + tiling.height <= left) return;
    double* const packed = reinterpret_cast<double*>(packed_.get()) + thread * packed_size;
    if (has_avx512()) {
      multiply_tile<wide_panel>(operands, tiling, top, left, packed);
    } else {
      multiply_tile<narrow_panel>(operands, tiling, top, left, packed);
    }
  };
  const int batch = std::max(
      4 * threads, static_cast<int>(tiles * std::min(1.0, threads * operations_between_polls / operations)));
  for (int first = 0; first < tiles; first += batch) {
    const int last = std::min(tiles, first + batch);
    for_each_on_demand(last - first, threads, [&](int tile, int share) { take_tile(first + tile, share); });
    count(operations * (last - first) / tiles);
  }
}

void DenseAlgebra::for_each(int size, double operations, const std::function<void(int)>& work) {
  const int threads = size * operations < least_operations_for_threads ? 1 : resolve_threads(threads_);
  const double each = std::max(1.0, 0.25 * operations_between_polls / std::max(operations, 1.0));
  const int batch = static_cast<int>(std::min<double>(size, threads * each));
  for (int first = 0; first < size; first += batch) {
    const int calls = std::min(batch, size - first);
    for_each_in_runs(calls, threads, [&](int index) { work(first + index); });
    count(calls * operations);
  }
}

void DenseAlgebra::count(double operations) {
  constexpr double interval = 1e7;
  operations_since_poll_ += operations;
  if (operations_since_poll_ < interval) return;
  operations_since_poll_ = 0;
  poll_();
}

}  // namespace halcone::kernels
