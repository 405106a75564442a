// A sparse matrix on the device, with its values in the fewest bytes that lose nothing.
#pragma once

#include <cusparse.h>

#include <cstdint>
#include <limits>
#include <memory>

#include "kernels/cuda/libraries.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/sparse/rows.hpp"

namespace halcone::kernels {

enum class Packing : std::uint8_t {
  codes,  ///< one byte that picks from a table, for a matrix of few distinct values
  floats,
  doubles,
};

struct PackedValues {
  /// The bytes of one value.
  std::size_t width() const { return packing == Packing::codes ? 1 : packing == Packing::floats ? 4 : 8; }

  Packing packing = Packing::doubles;
  DeviceArray<std::byte> bytes;
  DeviceArray<double> table;
};

/// Frees `doubles` if they can be packed.
PackedValues pack_values(DeviceArray<std::byte> doubles, cudaStream_t stream);

struct DeviceRows {
  std::int32_t rows = 0;
  std::int32_t columns = 0;
  DeviceArray<std::int32_t> starts;  ///< Empty if they are too wide. Tiles carry their own offsets.
  DeviceArray<std::int32_t> indices;
  PackedValues values;
};

/// Counts of entries past which a matrix is handled differently. Only tests change them.
struct OffsetLimits {
  std::int64_t narrow = std::numeric_limits<std::int32_t>::max();  ///< the most for 32-bit offsets
  std::int64_t slab = 1 << 27;  ///< the most to transpose at once, which bounds the workspace too
};

/// What DeviceRows::starts holds for these starts.
DeviceArray<std::int32_t> upload_starts(std::span<const std::int64_t> starts,
                                        const OffsetLimits& limits = {});

DeviceRows upload_rows(const RowsView& matrix, bool pack, cudaStream_t stream,
                       const OffsetLimits& limits = {});

void check(cusparseStatus_t status, const char* what);

struct DestroyCusparse {
  void operator()(cusparseHandle_t handle) const { CUSPARSE(cusparseDestroy)(handle); }
  void operator()(cusparseSpMatDescr_t matrix) const { CUSPARSE(cusparseDestroySpMat)(matrix); }
  void operator()(cusparseDnVecDescr_t vector) const { CUSPARSE(cusparseDestroyDnVec)(vector); }
};

template <class Handle>
using CusparseOwner = std::unique_ptr<std::remove_pointer_t<Handle>, DestroyCusparse>;

CusparseOwner<cusparseHandle_t> start_cusparse(cudaStream_t stream);

struct TransposedRows {
  DeviceRows rows;
  std::vector<std::int64_t> starts;
};

/// Takes a matrix of any size, with a host copy of its `starts`.
TransposedRows transpose(const DeviceRows& matrix, std::span<const std::int64_t> starts, cudaStream_t stream,
                         const OffsetLimits& limits = {});

/// cuSPARSE's product with a matrix of unpacked values, which must outlive this. Throws DeviceError if it has
/// no 32-bit starts.
class LibraryProduct {
 public:
  LibraryProduct(const DeviceRows& matrix, cusparseHandle_t cusparse);

  /// Queues result = matrix · x on the handle's stream.
  void multiply(const double* x, double* result) const;

  /// A vector that can hold one product.
  double* scratch() const { return scratch_.data(); }

 private:
  cusparseHandle_t cusparse_;
  DeviceArray<double> scratch_;
  DeviceArray<std::byte> workspace_;
  CusparseOwner<cusparseSpMatDescr_t> matrix_;
  CusparseOwner<cusparseDnVecDescr_t> input_, output_;
};

}  // namespace halcone::kernels
