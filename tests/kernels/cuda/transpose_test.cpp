#include <random>

#include "kernels/cuda/device_rows.hpp"
#include "tests/support/test.hpp"

namespace halcone::test {
namespace {

using namespace kernels;

/// Has empty rows at both ends and within, empty columns, and one nearly full row.
OwnedRows uneven_matrix(Packing packing) {
  constexpr std::int32_t rows = 597;
  std::mt19937 random(1);
  OwnedRows matrix{.columns = 1043, .starts = {0}};
  for (std::int32_t row = 0; row < rows; ++row) {
    const unsigned percent = row == 300 ? 100 : row % 149 == 0 || row == 299 ? 0 : 2;
    for (std::int32_t column = 0; column < matrix.columns; ++column) {
      if (column % 521 == 0 || random() % 100 >= percent) continue;
      const auto whole = static_cast<double>(1 + random() % (packing == Packing::codes ? 200 : 1'000'000));
      matrix.indices.push_back(column);
      matrix.values.push_back(packing == Packing::doubles ? whole / 3 : whole);
    }
    matrix.starts.push_back(std::ssize(matrix.indices));
  }
  return matrix;
}

TEST_CASE("the GPU's transpose is the host's, at once and in slabs of any size", "[gpu]") {
  SKIP_WITHOUT_GPU();
  const Packing packing = GENERATE(Packing::codes, Packing::floats, Packing::doubles);
  const OffsetLimits limits = GENERATE(OffsetLimits{}, OffsetLimits{.slab = 333},
                                       OffsetLimits{.narrow = 0, .slab = 5000}, OffsetLimits{.narrow = 0});
  CAPTURE(packing, limits.narrow, limits.slab);
  cudaStream_t stream = cudaStreamPerThread;
  const OwnedRows matrix = uneven_matrix(packing);
  const OwnedRows on_host = transpose(matrix.view());
  const DeviceRows expected = upload_rows(on_host.view(), true, stream, limits);
  REQUIRE(expected.values.packing == packing);
  REQUIRE((expected.starts.size() == 0) == (limits.narrow == 0));

  const TransposedRows found =
      transpose(upload_rows(matrix.view(), true, stream, limits), matrix.starts, stream, limits);
  CHECK(found.starts == on_host.starts);
  CHECK(found.rows.starts.to_host(stream) == expected.starts.to_host(stream));
  CHECK(found.rows.indices.to_host(stream) == on_host.indices);
  CHECK(found.rows.values.bytes.to_host(stream) == expected.values.bytes.to_host(stream));
  CHECK(found.rows.values.table.to_host(stream) == expected.values.table.to_host(stream));
}

}  // namespace
}  // namespace halcone::test
