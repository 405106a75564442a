#include "kernels/cuda/sign_iteration.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "kernels/cuda/product_tile.cuh"
#include "kernels/dense/subspace_tracker.hpp"
#include "kernels/long_work.hpp"

namespace halcone::kernels {
namespace {

/// The map y ← linear·y + cubic·y³, which takes all of [least, 1] into [next_least, 1].
struct SignRound {
  double linear;
  double cubic;
  double least;
  double next_least;
};

/// Scaled Newton–Schulz rounds (Chen and Chow) that together take all of [sign_resolution, 1] to 1. Those
/// from any one on do the same for its own `least`, so a coarser projection just skips the first rounds.
std::vector<SignRound> sign_rounds() {
  // A greater stretch would send the largest eigenvalues below 0.1, where rounding starts to cost accuracy.
  constexpr double greatest_stretch = 1.697;
  std::vector<SignRound> rounds;
  for (double least = sign_resolution; least < 1.0 - 0.1 * sign_resolution;
       least = rounds.back().next_least) {
    const double stretch = std::min(std::sqrt(3.0 / (1.0 + least + least * least)), greatest_stretch);
    const double linear = 1.5 * stretch;
    const double cubic = -0.5 * stretch * stretch * stretch;
    rounds.push_back({linear, cubic, least, least * (linear + cubic * least * least)});
  }
  return rounds;
}

/// result = factor·left·right + diagonal·I + of_right·right, for symmetric matrices that commute.
struct SymmetricProduct {
  double* left;
  double* right;
  double* result;
  double factor;
  double diagonal;
  double of_right;
};

struct SignBatch {
  const BlockMeasures* measures;
  double* matrices;
  int order;

  /// An eigenvalue below the resolution is projected with an error of a small part of that.
  __device__ double resolution() const {
    constexpr double per_change = 4 * error_per_change;
    constexpr double coarsest = 1e-3;
    return fmin(fmax(per_change * measures[blockIdx.x].change, sign_resolution), coarsest);
  }
};

/// Forms the lower triangle and mirrors it, which halves the work and keeps the iterates exactly symmetric.
/// In a block's first round its matrix stands in for `sign`.
template <int Size>
__global__ void __launch_bounds__(product_threads)
    multiply_symmetric(SignBatch batch, SignRound round, const double* sign, SymmetricProduct product) {
  const double resolution = batch.resolution();
  if (blockIdx.y < blockIdx.z || round.next_least <= resolution) return;
  const int order = batch.order;
  const std::int64_t start = std::int64_t{order} * order * blockIdx.x;
  const auto input = [&](double* matrices) {
    return MatrixView{(matrices == sign && round.least <= resolution ? batch.matrices : matrices) + start,
                      order, order, order, 1};
  };
  const MatrixView right = input(product.right);
  const ProductTile<Size> tile(input(product.left), right, blockIdx.y * Size, blockIdx.z * Size, 0, order);
  tile.for_each_entry([&](int row, int column, double sum) {
    if (row >= order || column > row) return;
    const std::int64_t below = row + std::int64_t{order} * column;
    double entry = product.factor * sum + (row == column ? product.diagonal : 0.0);
    if (product.of_right != 0) entry += product.of_right * right.data[below];
    product.result[start + below] = product.result[start + column + std::int64_t{order} * row] = entry;
  });
}

}  // namespace

void project_by_signs(const BlockBatch& batch, double* room, cudaStream_t stream) {
  static const std::vector<SignRound> rounds = sign_rounds();
  constexpr std::int64_t least_large_tiles = 600;
  const int order = batch.order();
  const bool large = batch.entries() >= least_large_tiles * large_product_tile * large_product_tile;
  const int size = large ? large_product_tile : small_product_tile;
  const int tiles = (order + size - 1) / size;
  const auto kernel = large ? multiply_symmetric<large_product_tile> : multiply_symmetric<small_product_tile>;
  double* const factor = room + batch.entries();
  double* sign = factor + batch.entries();
  double* next = sign + batch.entries();
  const auto multiply = [&](const SignRound& round, const SymmetricProduct& product) {
    kernel<<<dim3(batch.count(), tiles, tiles), product_threads, 0, stream>>>({batch.measures(), room, order},
                                                                              round, sign, product);
  };
  for (const SignRound& round : rounds) {
    multiply(round, {sign, sign, factor, round.cubic, round.linear, 0});
    multiply(round, {sign, factor, next, 1, 0, 0});
    std::swap(sign, next);
    if (order <= greatest_unpolled_gpu_order) continue;
    check(cudaStreamSynchronize(stream), "projecting semidefinite blocks");
    poll_long_work();
  }
  multiply({1, 0, 1, 1}, {sign, room, factor, 0.5, 0, 0.5});
  check_launch("projecting semidefinite blocks");
}

}  // namespace halcone::kernels
