#include "kernels/cuda/dense_product.hpp"

#include <algorithm>

#include "kernels/cuda/product_tile.cuh"
#include "kernels/cuda/teams.cuh"

namespace halcone::kernels {
namespace {

/// A product with fewer tiles than this also divides its sums among blocks.
constexpr int tiles_to_fill_gpu = 512;
constexpr int vector_threads = 256;

int pieces_of(std::int64_t size, int piece) { return static_cast<int>((size + piece - 1) / piece); }

struct ProductResult {
  MatrixView c;
  double factor;
  bool adds;

  __device__ void write(int row, int column, double sum) const {
    double& entry = c.data[row * c.row_stride + column * c.column_stride];
    entry = factor * sum + (adds ? entry : 0.0);
  }
};

/// Layer z of the grid takes `terms` of each sum. If there are several layers, each writes to `partial_sums`.
template <int Size>
__global__ void __launch_bounds__(product_threads)
    multiply_tiles(MatrixView a, MatrixView b_transposed, ProductResult result, Part part, int terms,
                   double* partial_sums) {
  if (part == Part::lower && blockIdx.x < blockIdx.y && gridDim.z == 1) return;
  const int begin = blockIdx.z * terms;
  const int rows = result.c.rows;
  const int columns = result.c.columns;
  const ProductTile<Size> tile(a, b_transposed, blockIdx.x * Size, blockIdx.y * Size, begin,
                               min(begin + terms, a.columns));
  tile.for_each_entry([&](int row, int column, double sum) {
    if (row >= rows || column >= columns) return;
    if (gridDim.z == 1) return result.write(row, column, sum);
    partial_sums[(blockIdx.z * columns + column) * rows + row] = sum;
  });
}

__global__ void add_partial_sums(const double* partial_sums, int layers, ProductResult result) {
  const int size = result.c.rows * result.c.columns;
  const int i = blockIdx.x * vector_threads + threadIdx.x;
  if (i >= size) return;
  double sum = 0;
  for (int layer = 0; layer < layers; ++layer) sum += partial_sums[layer * size + i];
  result.write(i % result.c.rows, i / result.c.rows, sum);
}

__global__ void scale_columns_kernel(MatrixView matrix, const double* weights) {
  for (int row = threadIdx.x; row < matrix.rows; row += vector_threads)
    matrix.data[row * matrix.row_stride + blockIdx.x * matrix.column_stride] *= weights[blockIdx.x];
}

__global__ void add_multiple_kernel(std::int64_t size, double factor, const double* x, double* y) {
  const std::int64_t i = std::int64_t{blockIdx.x} * vector_threads + threadIdx.x;
  if (i < size) y[i] += factor * x[i];
}

/// Each block writes its part of the dot product. A null `b` stands for ones.
__global__ void __launch_bounds__(vector_threads)
    dot_product_kernel(std::int64_t size, const double* a, const double* b, double* sums) {
  double sum = 0;
  for (std::int64_t i = blockIdx.x * vector_threads + threadIdx.x; i < size; i += gridDim.x * vector_threads)
    sum += b ? a[i] * b[i] : a[i];
  sum = BlockTeam<vector_threads>::combine_all(sum, [](double x, double y) { return x + y; });
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

}  // namespace

DeviceProducts::DeviceProducts()
    : partial_sums_(tiles_to_fill_gpu * small_product_tile * small_product_tile) {}

void DeviceProducts::multiply(double factor, MatrixView a, MatrixView b, MatrixView c, bool adds,
                              cudaStream_t stream, Part part) const {
  constexpr int least_terms_per_layer = 64;
  if (c.rows == 0 || c.columns == 0) return;
  const auto tiles_of = [&](int size) { return pieces_of(c.rows, size) * pieces_of(c.columns, size); };
  const bool large = tiles_of(large_product_tile) >= tiles_to_fill_gpu;
  const int size = large ? large_product_tile : small_product_tile;
  const int layers =
      std::max(1, std::min(tiles_to_fill_gpu / tiles_of(size), a.columns / least_terms_per_layer));
  const dim3 grid(pieces_of(c.rows, size), pieces_of(c.columns, size), layers);
  const ProductResult result{c, factor, adds};
  const auto kernel = large ? multiply_tiles<large_product_tile> : multiply_tiles<small_product_tile>;
  kernel<<<grid, product_threads, 0, stream>>>(a, b.transposed(), result, part, pieces_of(a.columns, layers),
                                               partial_sums_.data());
  if (layers > 1) {
    add_partial_sums<<<pieces_of(c.rows * c.columns, vector_threads), vector_threads, 0, stream>>>(
        partial_sums_.data(), layers, result);
  }
  check_launch("multiplying matrices");
}

void scale_columns(MatrixView matrix, const double* weights, cudaStream_t stream) {
  scale_columns_kernel<<<matrix.columns, vector_threads, 0, stream>>>(matrix, weights);
  check_launch("scaling a matrix");
}

void add_multiple(std::int64_t size, double factor, const double* x, double* y, cudaStream_t stream) {
  if (size == 0) return;
  add_multiple_kernel<<<pieces_of(size, vector_threads), vector_threads, 0, stream>>>(size, factor, x, y);
  check_launch("adding vectors");
}

double dot_product(std::int64_t size, const double* a, const double* b, double* room, cudaStream_t stream) {
  const int blocks = std::clamp(pieces_of(size, 4 * vector_threads), 1, dot_product_room - 1);
  dot_product_kernel<<<blocks, vector_threads, 0, stream>>>(size, a, b, room + (blocks > 1 ? 1 : 0));
  if (blocks > 1) dot_product_kernel<<<1, vector_threads, 0, stream>>>(blocks, room + 1, nullptr, room);
  check_launch("multiplying vectors");
  double result = 0;
  check(cudaMemcpyAsync(&result, room, sizeof result, cudaMemcpyDeviceToHost, stream),
        "copying from the device");
  check(cudaStreamSynchronize(stream), "multiplying vectors");
  return result;
}

}  // namespace halcone::kernels
