#include "kernels/cuda/device_rows.hpp"

#include <fmt/core.h>

#include <limits>

#include <halcone/error.hpp>

namespace halcone::kernels {
namespace {

// The faster CSR_ALG1 does not promise the same bits on every run.
constexpr cusparseSpMVAlg_t product_algorithm = CUSPARSE_SPMV_CSR_ALG2;
constexpr double one = 1;
constexpr double zero = 0;

cudaDataType type_of(Packing packing) {
  return packing == Packing::codes ? CUDA_R_8I : packing == Packing::floats ? CUDA_R_32F : CUDA_R_64F;
}

CusparseOwner<cusparseDnVecDescr_t> describe_vector(std::int32_t size, double* values) {
  cusparseDnVecDescr_t vector = nullptr;
  check(CUSPARSE(cusparseCreateDnVec)(&vector, size, values, CUDA_R_64F), "describing a vector");
  return CusparseOwner<cusparseDnVecDescr_t>(vector);
}

}  // namespace

void check(cusparseStatus_t status, const char* what) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  throw DeviceError(
      fmt::format("cuSPARSE failed while {}: {}", what, CUSPARSE(cusparseGetErrorString)(status)));
}

CusparseOwner<cusparseHandle_t> start_cusparse(cudaStream_t stream) {
  cusparseHandle_t handle = nullptr;
  check(CUSPARSE(cusparseCreate)(&handle), "starting");
  CusparseOwner<cusparseHandle_t> owner(handle);
  check(CUSPARSE(cusparseSetStream)(handle, stream), "starting");
  return owner;
}

DeviceRows upload_rows(const RowsView& matrix, bool pack, cudaStream_t stream) {
  constexpr std::size_t most_entries = std::numeric_limits<std::int32_t>::max();
  if (matrix.values.size() > most_entries) {
    throw DeviceError(fmt::format("the matrix has {} nonzeros, and the GPU back end takes at most {}",
                                  matrix.values.size(), most_entries));
  }
  DeviceArray<std::byte> doubles(std::as_bytes(matrix.values));
  PackedValues values =
      pack ? pack_values(std::move(doubles), stream) : PackedValues{.bytes = std::move(doubles)};
  const std::vector<std::int32_t> starts(matrix.starts.begin(), matrix.starts.end());
  return {matrix.rows(), matrix.columns, DeviceArray<std::int32_t>(std::span(starts)),
          DeviceArray<std::int32_t>(matrix.indices), std::move(values)};
}

DeviceRows transpose(const DeviceRows& matrix, cusparseHandle_t cusparse, cudaStream_t stream) {
  const auto entries = static_cast<std::int32_t>(matrix.indices.size());
  const std::vector<double> table = matrix.values.table.to_host(stream);
  DeviceRows result{matrix.columns,
                    matrix.rows,
                    DeviceArray<std::int32_t>(std::size_t(matrix.columns) + 1),
                    DeviceArray<std::int32_t>(matrix.indices.size()),
                    {matrix.values.packing, DeviceArray<std::byte>(matrix.values.bytes.size()),
                     DeviceArray<double>(std::span(table))}};
  check(cudaMemsetAsync(result.starts.data(), 0, result.starts.size() * sizeof(std::int32_t), stream),
        "transposing");
  if (entries == 0) return result;

  const auto call = [&](auto routine, auto last_argument) {
    check(routine(cusparse, matrix.rows, matrix.columns, entries, matrix.values.bytes.data(),
                  matrix.starts.data(), matrix.indices.data(), result.values.bytes.data(),
                  result.starts.data(), result.indices.data(), type_of(matrix.values.packing),
                  CUSPARSE_ACTION_NUMERIC, CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_CSR2CSC_ALG1, last_argument),
          "transposing");
  };
  std::size_t bytes = 0;
  call(CUSPARSE(cusparseCsr2cscEx2_bufferSize), &bytes);
  const DeviceArray<std::byte> workspace(bytes);
  call(CUSPARSE(cusparseCsr2cscEx2), workspace.data());
  check(cudaStreamSynchronize(stream), "transposing");
  return result;
}

LibraryProduct::LibraryProduct(const DeviceRows& matrix, cusparseHandle_t cusparse)
    : cusparse_(cusparse), scratch_(matrix.rows) {
  cusparseSpMatDescr_t description = nullptr;
  check(CUSPARSE(cusparseCreateCsr)(&description, matrix.rows, matrix.columns,
                                    static_cast<std::int64_t>(matrix.indices.size()), matrix.starts.data(),
                                    matrix.indices.data(), matrix.values.bytes.data(), CUSPARSE_INDEX_32I,
                                    CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F),
        "describing a matrix");
  matrix_.reset(description);
  // Neither vector is touched until `multiply` has pointed it elsewhere.
  input_ = describe_vector(matrix.columns, scratch());
  output_ = describe_vector(matrix.rows, scratch());

  const auto call = [&](auto routine, auto last_argument) {
    check(routine(cusparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_.get(), input_.get(), &zero,
                  output_.get(), CUDA_R_64F, product_algorithm, last_argument),
          "preparing a product");
  };
  std::size_t bytes = 0;
  call(CUSPARSE(cusparseSpMV_bufferSize), &bytes);
  workspace_ = DeviceArray<std::byte>(bytes + 1);
#if CUSPARSE_VERSION >= 12300
  call(CUSPARSE(cusparseSpMV_preprocess), workspace_.data());
#endif
}

void LibraryProduct::multiply(const double* x, double* result) const {
  check(CUSPARSE(cusparseDnVecSetValues)(input_.get(), const_cast<double*>(x)), "multiplying");
  check(CUSPARSE(cusparseDnVecSetValues)(output_.get(), result), "multiplying");
  check(CUSPARSE(cusparseSpMV)(cusparse_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_.get(), input_.get(),
                               &zero, output_.get(), CUDA_R_64F, product_algorithm, workspace_.data()),
        "multiplying");
}

}  // namespace halcone::kernels
