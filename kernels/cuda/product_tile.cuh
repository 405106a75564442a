// One block's tile of a dense matrix product in double precision, on tensor cores where the GPU has them.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "kernels/dense/matrix.hpp"

namespace halcone::kernels {

inline constexpr int product_threads = 128;

/// Larger tiles read less memory, and smaller ones keep more multiprocessors busy.
inline constexpr int small_product_tile = 32;
inline constexpr int large_product_tile = 64;

/// A tile of A·Bᵀ with `Size` rows and columns. Each of four warps holds a quarter as pieces of 8 × 8, and in
/// each piece a lane holds two neighbours in a row, which is the layout of the tensor cores.
template <int Size>
class ProductTile {
 public:
  /// Adds up the terms from `begin` to `end`, for the tile whose first entry is (top, left).
  __device__ ProductTile(const MatrixView& a, const MatrixView& b, int top, int left, int begin, int end)
      : top_(top), left_(left) {
    __shared__ Slice slices[2][2];
    const auto fetch_both = [&](int first, int stage) {
      fetch(a, top, first, end, slices[stage][0]);
      fetch(b, left, first, end, slices[stage][1]);
      __pipeline_commit();
    };
    fetch_both(begin, 0);
    for (int first = begin, stage = 0; first < end; first += depth, stage ^= 1) {
      __pipeline_wait_prior(0);
      __syncthreads();
      if (first + depth < end) fetch_both(first + depth, stage ^ 1);
#pragma unroll
      for (int k = 0; k < depth; k += 4) add_four_terms(slices[stage][0] + k, slices[stage][1] + k);
    }
  }

  /// Calls `use(row, column, sum)` for this thread's entries, which may lie beyond the matrix.
  template <class Use>
  __device__ void for_each_entry(const Use& use) const {
#pragma unroll
    for (int i = 0; i < pieces; ++i) {
#pragma unroll
      for (int j = 0; j < 2 * pieces; ++j) use(top_ + first_row() + 8 * i, left_ + column_of(j), sums_[i][j]);
    }
  }

 private:
  static constexpr int depth = 1024 / Size;
  static constexpr int pieces = Size / 16;

  /// The padding spreads four terms of four rows over all the banks.
  using Terms = double[Size + 4];
  using Slice = Terms[depth];

  __device__ static int first_row() { return threadIdx.x / 32 % 2 * (Size / 2) + threadIdx.x % 32 / 4; }
  __device__ static int warp_left() { return threadIdx.x / 64 * (Size / 2); }
  __device__ static int column_of(int j) { return warp_left() + j / 2 * 8 + threadIdx.x % 4 * 2 + j % 2; }

  /// Starts to copy a slice, padded with zeros. Neighbouring threads read neighbours in memory.
  __device__ static void fetch(const MatrixView& from, int top, int first, int end, Slice& to) {
    constexpr int terms_at_once = product_threads / Size;
    const bool by_columns = from.row_stride == 1;
    const int row = by_columns ? threadIdx.x % Size : threadIdx.x / terms_at_once;
    const int term = by_columns ? threadIdx.x / Size : threadIdx.x % terms_at_once;
    const int terms_left = top + row < from.rows ? end - first - term : 0;
    const double* source = from.data + (top + row) * from.row_stride + (first + term) * from.column_stride;
#pragma unroll
    for (int k = 0; k < depth; k += terms_at_once, source += terms_at_once * from.column_stride) {
      if (k < terms_left) {
        __pipeline_memcpy_async(&to[term + k][row], source, sizeof(double));
      } else {
        to[term + k][row] = 0;
      }
    }
  }

  __device__ void add_four_terms(const Terms* a, const Terms* b) {
#if __CUDA_ARCH__ >= 800
    double down[pieces], across[pieces];
#pragma unroll
    for (int i = 0; i < pieces; ++i) {
      down[i] = a[threadIdx.x % 4][first_row() + 8 * i];
      across[i] = b[threadIdx.x % 4][warp_left() + threadIdx.x % 32 / 4 + 8 * i];
    }
#pragma unroll
    for (int i = 0; i < pieces; i += 2) {
#pragma unroll
      for (int j = 0; j < pieces; ++j)
        add_to_two_pieces(down + i, across[j], sums_[i] + 2 * j, sums_[i + 1] + 2 * j);
    }
#else
    for (int k = 0; k < 4; ++k) {
#pragma unroll
      for (int i = 0; i < pieces; ++i) {
#pragma unroll
        for (int j = 0; j < 2 * pieces; ++j) sums_[i][j] += a[k][first_row() + 8 * i] * b[k][column_of(j)];
      }
    }
#endif
  }

  __device__ static void add_to_two_pieces(const double* down, double across, double* upper, double* lower) {
#if __CUDA_ARCH__ >= 900
    asm volatile(
        "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
        : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
        : "d"(down[0]), "d"(down[1]), "d"(across));
#elif __CUDA_ARCH__ >= 800
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      double* const sums = i == 0 ? upper : lower;
      asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                   : "+d"(sums[0]), "+d"(sums[1])
                   : "d"(down[i]), "d"(across));
    }
#endif
  }

  int top_, left_;
  double sums_[pieces][2 * pieces] = {};
};

}  // namespace halcone::kernels
