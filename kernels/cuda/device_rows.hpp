// A sparse matrix on the device, with its values in the fewest bytes that lose nothing.
#pragma once

#include <cusparse.h>

#include <cstdint>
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
  Packing packing = Packing::doubles;
  DeviceArray<std::byte> bytes;
  DeviceArray<double> table;
};

/// Frees `doubles` if they can be packed.
PackedValues pack_values(DeviceArray<std::byte> doubles, cudaStream_t stream);

struct DeviceRows {
  std::int32_t rows = 0;
  std::int32_t columns = 0;
  DeviceArray<std::int32_t> starts;
  DeviceArray<std::int32_t> indices;
  PackedValues values;
};

/// Throws DeviceError for a matrix of 2³¹ entries or more.
DeviceRows upload_rows(const RowsView& matrix, bool pack, cudaStream_t stream);

void check(cusparseStatus_t status, const char* what);

struct DestroyCusparse {
  void operator()(cusparseHandle_t handle) const { CUSPARSE(cusparseDestroy)(handle); }
  void operator()(cusparseSpMatDescr_t matrix) const { CUSPARSE(cusparseDestroySpMat)(matrix); }
  void operator()(cusparseDnVecDescr_t vector) const { CUSPARSE(cusparseDestroyDnVec)(vector); }
};

template <class Handle>
using CusparseOwner = std::unique_ptr<std::remove_pointer_t<Handle>, DestroyCusparse>;

CusparseOwner<cusparseHandle_t> start_cusparse(cudaStream_t stream);

DeviceRows transpose(const DeviceRows& matrix, cusparseHandle_t cusparse, cudaStream_t stream);

/// cuSPARSE's product with a matrix of unpacked values, which must outlive this.
class LibraryProduct {
 public:
  LibraryProduct(const DeviceRows& matrix, cusparseHandle_t cusparse);

  /// Queues result = matrix · x on the handle's stream.
  void multiply(const double* x, double* result) const;

  /// Somewhere to put a product.
  double* scratch() const { return scratch_.data(); }

 private:
  cusparseHandle_t cusparse_;
  DeviceArray<double> scratch_;
  DeviceArray<std::byte> workspace_;
  CusparseOwner<cusparseSpMatDescr_t> matrix_;
  CusparseOwner<cusparseDnVecDescr_t> input_, output_;
};

}  // namespace halcone::kernels
