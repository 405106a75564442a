// Dense products on a GPU without cuBLAS, which takes longer to load than a small problem takes to solve.
#pragma once

#include <cstdint>

#include "kernels/cuda/runtime.hpp"
#include "kernels/dense/algebra.hpp"

namespace halcone::kernels {

/// The shapes alone fix the order of every sum. It serves one stream at a time.
class DeviceProducts {
 public:
  DeviceProducts();

  /// Queues C = factor·A·B, or adds that to C. All three are in device memory.
  void multiply(double factor, MatrixView a, MatrixView b, MatrixView c, bool adds, cudaStream_t stream,
                Part part = Part::whole) const;

 private:
  DeviceArray<double> partial_sums_;
};

/// Queues the multiplication of each column by its weight.
void scale_columns(MatrixView matrix, const double* weights, cudaStream_t stream);

/// Queues y += factor·x.
void add_multiple(std::int64_t size, double factor, const double* x, double* y, cudaStream_t stream);

inline constexpr int dot_product_room = 1025;

/// Waits for the result. `room` is device memory for `dot_product_room` numbers.
double dot_product(std::int64_t size, const double* a, const double* b, double* room, cudaStream_t stream);

}  // namespace halcone::kernels
