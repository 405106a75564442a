// Products and factorizations of dense matrices in host memory. Each entry of a result is summed in a fixed
// order, so results do not depend on the number of threads.
#pragma once

#include <functional>
#include <memory>
#include <utility>

#include <halcone/kernels/cuda.hpp>

#include "kernels/cpu/panel.hpp"
#include "kernels/dense/matrix.hpp"
#include "kernels/sparse/poll.hpp"

namespace halcone::kernels {

/// With `lower`, entries above the diagonal may be left with any value.
enum class Part { whole, lower };

/// The pivots of an LDLᵀ factorization, whose signs are known beforehand.
struct Pivots {
  const double* signs;
  double* values;

  /// For each row of the panel, the sum of the magnitudes of the terms that its diagonal entry has had so
  /// far. A pivot that is tiny beside them is rounding error, and is replaced.
  double* terms;

  Pivots from(int first) const { return {signs + first, values + first, terms + first}; }

  /// What pivot k becomes if elimination has left it as `value`.
  double repaired(int k, double value) const;
};

class DenseAlgebra {
 public:
  /// `poll` is called between pieces of a long operation, on the calling thread.
  DenseAlgebra(int threads, Poll poll) : threads_(threads), poll_(std::move(poll)) {}
  virtual ~DenseAlgebra() = default;

  /// Adds factor·A·diag(weights)·B to C, whose columns must be contiguous. Null weights stand for ones.
  virtual void add_product(double factor, MatrixView a, MatrixView b, MatrixView c, Part part = Part::whole,
                           const double* weights = nullptr);

  /// Replaces the first columns of a symmetric matrix, which `panel` holds from the diagonal down, by those
  /// of L in its LDLᵀ factorization. The unit diagonal of L is not stored.
  virtual void factor(MatrixView panel, Pivots pivots);

  /// Subtracts from `rest` what the factored `panel` contributes to the columns after it.
  void update_after(MatrixView panel, Pivots pivots, MatrixView rest);

  /// Calls `work(index)` for each index below `size`, on several threads if that pays, and polls meanwhile.
  /// A call takes about as long as `operations` do in a product.
  void for_each(int size, double operations, const std::function<void(int)>& work);

  int threads() const { return threads_; }

  /// Polls if enough operations have been counted since the last time.
  void count(double operations);

 private:
  int threads_;
  Poll poll_;
  double operations_since_poll_ = 0;
  std::unique_ptr<PanelRow<wide_panel>[]> packed_;  ///< room for each thread's pieces of a product's factors
  std::size_t packed_size_ = 0;
};

// Smaller operations do not repay their copies.
inline constexpr int least_gpu_product_order = 480;
inline constexpr int least_gpu_factor_order = 4096;

/// Sends large operations to the calling thread's current GPU. Factorizations go to cuSOLVER only once they
/// have added up to enough to repay loading it.
std::unique_ptr<DenseAlgebra> make_cuda_algebra(int threads, const Poll& poll, Stream stream);

}  // namespace halcone::kernels
