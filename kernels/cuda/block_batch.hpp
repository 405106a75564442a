// Large semidefinite blocks on a GPU, on their way between packed vectors and full matrices.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/cuda/runtime.hpp"
#include "kernels/routes.hpp"

namespace halcone::kernels {

struct BlockMeasures {
  double norm;
  double change;  ///< The distance from the last iterate, over the norm. It is 0 if there is none to go by.
};

/// Blocks whose matrices are padded with zeros to one order, divided by their norms, and stored one after
/// another. Members only queue their work.
class BlockBatch {
 public:
  /// `blocks` come by decreasing order.
  explicit BlockBatch(std::span<const SemidefiniteBlock> blocks);

  int count() const { return static_cast<int>(blocks_.size()); }
  int order() const { return order_; }
  std::int64_t entries() const { return std::int64_t{order_} * order_ * count(); }

  /// In device memory, one for each block.
  const BlockMeasures* measures() const { return measures_.data(); }

  /// Finds the measures, which the members below use. An iterate is kept, to be compared with the next.
  void measure(const double* values, bool is_iterate, cudaStream_t stream) const;
  void forget(cudaStream_t stream) const;

  /// A block that is not finite is unpacked as 0, so that no library sees it. Packing multiplies by its norm,
  /// which makes the result not finite again.
  void unpack(const double* values, double* matrices, cudaStream_t stream) const;

  /// Packs the lower triangles of `matrices` plus `shift` times the identity.
  void pack(const double* matrices, double shift, double* values, cudaStream_t stream) const;

  /// What kernels see of it.
  struct View;

 private:
  View view() const;

  int order_;
  DeviceArray<SemidefiniteBlock> blocks_;
  DeviceArray<BlockMeasures> measures_;
  DeviceArray<double> column_norms_;
  DeviceArray<double> last_iterates_;
  DeviceArray<int> has_iterate_;
};

}  // namespace halcone::kernels
