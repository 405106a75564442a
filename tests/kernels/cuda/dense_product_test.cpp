#include "kernels/cuda/dense_product.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "kernels/cuda/dense_solver.hpp"
#include "tests/support/test.hpp"

namespace halcone::test {
namespace {

/// Small whole numbers, so that every sum is exact.
std::vector<double> whole_numbers(int size) {
  std::vector<double> numbers(size);
  for (int i = 0; i < size; ++i) numbers[i] = std::round(8 * std::sin(0.37 * i * i + size));
  return numbers;
}

TEST_CASE("dense products on the GPU agree with the CPU in every shape", "[gpu]") {
  SKIP_WITHOUT_GPU();
  const kernels::DeviceProducts products;
  kernels::DenseAlgebra algebra(0, kernels::never_stop);
  for (const auto [rows, columns, depth] :
       {std::array{1, 1, 1}, {70, 33, 0}, {45, 21, 1003}, {1501, 1490, 37}}) {
    for (const bool transposes : {false, true}) {
      const auto view = [&](double* data, int height, int width) {
        return transposes ? kernels::MatrixView{data, width, height, width}.transposed()
                          : kernels::MatrixView{data, height, width, height};
      };
      std::vector<double> a = whole_numbers(rows * depth), b = whole_numbers(depth * columns),
                          c = whole_numbers(rows * columns);
      const kernels::DeviceArray<double> left(a), right(b), result(c);
      products.multiply(-2, view(left.data(), rows, depth), view(right.data(), depth, columns),
                        {result.data(), rows, columns, rows}, true, cudaStreamPerThread);
      algebra.add_product(-2, view(a.data(), rows, depth), view(b.data(), depth, columns),
                          {c.data(), rows, columns, rows});
      CAPTURE(rows, transposes);
      CHECK((result.to_host(cudaStreamPerThread) == c));
    }
  }
}

TEST_CASE("dot products on the GPU agree with the CPU", "[gpu]") {
  SKIP_WITHOUT_GPU();
  const kernels::DeviceArray<double> room(kernels::dot_product_room);
  for (const int size : {0, 5, 1500, 2'000'001}) {
    const std::vector<double> host = whole_numbers(size);
    const kernels::DeviceArray<double> device(host);
    CHECK(kernels::dot_product(size, device.data(), device.data(), room.data(), cudaStreamPerThread) ==
          std::inner_product(host.begin(), host.end(), host.begin(), 0.0));
  }
}

TEST_CASE("cuSOLVER factors the first columns of a definite matrix, and refuses others", "[gpu]") {
  SKIP_WITHOUT_GPU();
  kernels::DenseSolver solver(kernels::never_stop);
  const std::vector<double> columns{-4, -2, -6, 0, -10, -15};
  const kernels::DeviceArray<double> negative(columns), positive(columns);
  CHECK_FALSE(solver.factor_by_cholesky({positive.data(), 3, 2, 3}, 1, cudaStreamPerThread));
  REQUIRE(solver.factor_by_cholesky({negative.data(), 3, 2, 3}, -1, cudaStreamPerThread));
  CHECK(
      std::ranges::equal(negative.to_host(cudaStreamPerThread), std::array{2, 1, 3, 0, 3, 4},
                         [](double found, double expected) { return std::fabs(found - expected) < 1e-14; }));
}

}  // namespace
}  // namespace halcone::test
