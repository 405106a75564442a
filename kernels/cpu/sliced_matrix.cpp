#include "kernels/cpu/sliced_matrix.hpp"

namespace halcone::kernels {
namespace {

constexpr std::int64_t entries_per_cpu_tile = 8192;
constexpr std::int32_t largest_fused_cone = 64;

}  // namespace

SlicedMatrix::SlicedMatrix(const RowsView& matrix, std::span<const Cone> cones, const PowerWeights& weights,
                           int threads, const Poll& poll)
    : tiling_(
          make_tiling(matrix.starts, cones, {Slices::tile_rows, entries_per_cpu_tile, largest_fused_cone})),
      projector_(tiling_.deferred, weights, threads),
      deferred_(tiling_.deferred.empty() ? 0 : matrix.rows()),
      slices_(matrix, tiling_.tiles, threads, poll) {}

}  // namespace halcone::kernels
