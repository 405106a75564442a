// A stable sort of the entries by column transposes a matrix. It uses 32-bit offsets, so a large matrix goes
// through it in slabs of whole rows. Each slab's transpose is then appended, row by row, to the result's.
#include <algorithm>
#include <bit>
#include <cub/device/device_radix_sort.cuh>
#include <numeric>

#include "kernels/cuda/device_rows.hpp"

namespace halcone::kernels {
namespace {

constexpr int threads = 256;
constexpr int blocks = 2048;
constexpr const char* what = "transposing";

template <class Work>
__global__ void visit_kernel(std::int64_t size, Work work) {
  for (std::int64_t k = blockIdx.x * threads + threadIdx.x; k < size; k += blocks * threads) work(k);
}

template <class Work>
void visit(std::int64_t size, cudaStream_t stream, const Work& work) {
  visit_kernel<<<blocks, threads, 0, stream>>>(size, work);
  check_launch(what);
}

template <class Use>
void with_stored_type(Packing packing, const Use& use) {
  if (packing == Packing::codes) return use(std::uint8_t{});
  packing == Packing::floats ? use(float{}) : use(double{});
}

/// How many of `size` ascending values are below `limit`.
__device__ std::int32_t count_below(const std::int32_t* values, std::int32_t size, std::int64_t limit) {
  std::int32_t below = 0;
  while (below < size) {
    const std::int32_t middle = below + (size - below) / 2;
    if (values[middle] < limit) {
      below = middle + 1;
    } else {
      size = middle;
    }
  }
  return below;
}

/// A thread takes an entry and searches for its row, so that rows of any length cost the same.
__device__ std::int32_t row_of(std::int64_t entry, const std::int32_t* starts, std::int32_t rows) {
  return count_below(starts, rows, entry + 1) - 1;
}

DeviceArray<std::int32_t> zeros(std::size_t size, cudaStream_t stream) {
  DeviceArray<std::int32_t> array(size);
  check(cudaMemsetAsync(array.data(), 0, size * sizeof(std::int32_t), stream), what);
  return array;
}

template <class T>
DeviceArray<T> copy_of(const T* first, std::size_t size, cudaStream_t stream) {
  DeviceArray<T> copy(size);
  if (size > 0)
    check(cudaMemcpyAsync(copy.data(), first, size * sizeof(T), cudaMemcpyDeviceToDevice, stream), what);
  return copy;
}

/// Allocates the transpose's values.
PackedValues room_for_values(const PackedValues& values, cudaStream_t stream) {
  return {values.packing, DeviceArray<std::byte>(values.bytes.size()),
          copy_of(values.table.data(), values.table.size(), stream)};
}

/// The transpose without values. In place of each index it has the entry's place in `matrix`.
DeviceRows sort_by_column(const DeviceRows& matrix, cudaStream_t stream) {
  using Array = DeviceArray<std::int32_t>;
  const auto entries = static_cast<std::int32_t>(matrix.indices.size());
  DeviceRows result{matrix.columns, matrix.rows, zeros(std::size_t(matrix.columns) + 1, stream)};
  if (entries == 0) return result;

  const Array column_arrays[] = {copy_of(matrix.indices.data(), entries, stream), Array(entries)};
  Array place_arrays[] = {Array(entries), Array(entries)};
  std::int32_t* unsorted = place_arrays[0].data();
  visit(entries, stream, [=] __device__(std::int64_t k) { unsorted[k] = static_cast<std::int32_t>(k); });
  cub::DoubleBuffer columns(column_arrays[0].data(), column_arrays[1].data());
  cub::DoubleBuffer places(unsorted, place_arrays[1].data());
  const int bits = std::bit_width(static_cast<unsigned>(matrix.columns));
  std::size_t bytes = 0;
  const auto sort = [&](void* workspace) {
    check(cub::DeviceRadixSort::SortPairs(workspace, bytes, columns, places, entries, 0, bits, stream), what);
  };
  sort(nullptr);  // This only finds the size of the workspace.
  const DeviceArray<std::byte> workspace(bytes);
  sort(workspace.data());

  const std::int32_t* sorted = columns.Current();
  std::int32_t* starts = result.starts.data();
  visit(result.starts.size(), stream,
        [=] __device__(std::int64_t column) { starts[column] = count_below(sorted, entries, column); });
  check(cudaStreamSynchronize(stream), what);
  result.indices = std::move(place_arrays[places.selector]);
  return result;
}

/// Replaces the places that `sort_by_column` left with the rows and values of those entries.
template <class Stored>
void gather_entries(const DeviceRows& matrix, DeviceRows& sorted, cudaStream_t stream) {
  const std::int32_t rows = matrix.rows;
  const std::int32_t* starts = matrix.starts.data();
  const auto* given = reinterpret_cast<const Stored*>(matrix.values.bytes.data());
  std::int32_t* indices = sorted.indices.data();
  auto* values = reinterpret_cast<Stored*>(sorted.values.bytes.data());
  visit(sorted.indices.size(), stream, [=] __device__(std::int64_t k) {
    values[k] = given[indices[k]];
    indices[k] = row_of(indices[k], starts, rows);
  });
  check(cudaStreamSynchronize(stream), what);
}

DeviceRows transpose_at_once(const DeviceRows& matrix, cudaStream_t stream) {
  DeviceRows result = sort_by_column(matrix, stream);
  result.values = room_for_values(matrix.values, stream);
  with_stored_type(matrix.values.packing,
                   [&](auto stored) { gather_entries<decltype(stored)>(matrix, result, stream); });
  return result;
}

std::vector<std::int64_t> starts_of_transpose(const DeviceRows& matrix, cudaStream_t stream) {
  const DeviceArray<std::int32_t> counts = zeros(std::size_t(matrix.columns) + 1, stream);
  std::int32_t* count = counts.data() + 1;
  const std::int32_t* indices = matrix.indices.data();
  visit(matrix.indices.size(), stream, [=] __device__(std::int64_t k) { atomicAdd(count + indices[k], 1); });
  const std::vector<std::int32_t> found = counts.to_host(stream);
  std::vector<std::int64_t> starts(found.begin(), found.end());
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

/// The rows that `starts`, a run of the matrix's, delimit.
DeviceRows cut_slab(const DeviceRows& matrix, std::span<const std::int64_t> starts, cudaStream_t stream) {
  const std::int64_t first = starts.front();
  const std::int64_t entries = starts.back() - first;
  std::vector<std::int64_t> own_starts(starts.begin(), starts.end());
  for (std::int64_t& start : own_starts) start -= first;
  const PackedValues& values = matrix.values;
  const std::size_t width = values.width();
  return {static_cast<std::int32_t>(starts.size() - 1),
          matrix.columns,
          upload_starts(own_starts),
          copy_of(matrix.indices.data() + first, entries, stream),
          {values.packing, copy_of(values.bytes.data() + first * width, entries * width, stream)}};
}

/// Writes each row of `slab`, a transposed one, at that row's cursor in `result`, and moves the cursors on.
template <class Stored>
void append_slab(const DeviceRows& slab, std::int32_t first_index, std::int64_t* cursors, DeviceRows& result,
                 cudaStream_t stream) {
  const std::int32_t rows = slab.rows;
  const std::int32_t* starts = slab.starts.data();
  const std::int32_t* indices = slab.indices.data();
  const auto* values = reinterpret_cast<const Stored*>(slab.values.bytes.data());
  std::int32_t* all_indices = result.indices.data();
  auto* all_values = reinterpret_cast<Stored*>(result.values.bytes.data());
  visit(slab.indices.size(), stream, [=] __device__(std::int64_t k) {
    const std::int32_t row = row_of(k, starts, rows);
    const std::int64_t place = cursors[row] + (k - starts[row]);
    all_indices[place] = first_index + indices[k];
    all_values[place] = values[k];
  });
  visit(rows, stream, [=] __device__(std::int64_t row) { cursors[row] += starts[row + 1] - starts[row]; });
  check(cudaStreamSynchronize(stream), what);
}

}  // namespace

TransposedRows transpose(const DeviceRows& matrix, std::span<const std::int64_t> starts, cudaStream_t stream,
                         const OffsetLimits& limits) {
  if (starts.back() <= std::min(limits.slab, limits.narrow)) {
    DeviceRows result = transpose_at_once(matrix, stream);
    const std::vector<std::int32_t> narrow = result.starts.to_host(stream);
    return {std::move(result), {narrow.begin(), narrow.end()}};
  }

  TransposedRows result{{matrix.columns,
                         matrix.rows,
                         {},
                         DeviceArray<std::int32_t>(matrix.indices.size()),
                         room_for_values(matrix.values, stream)},
                        starts_of_transpose(matrix, stream)};
  result.rows.starts = upload_starts(result.starts, limits);
  const DeviceArray<std::int64_t> cursors{std::span<const std::int64_t>(result.starts)};
  for (auto first = starts.begin(); *first < starts.back();) {
    // A longer row is a slab by itself. Its entries have different columns, so there are under 2³¹ of them.
    const auto last = std::max(first + 1, std::upper_bound(first, starts.end(), *first + limits.slab) - 1);
    const DeviceRows slab = transpose_at_once(cut_slab(matrix, {first, last + 1}, stream), stream);
    with_stored_type(slab.values.packing, [&](auto stored) {
      append_slab<decltype(stored)>(slab, first - starts.begin(), cursors.data(), result.rows, stream);
    });
    first = last;
  }
  return result;
}

}  // namespace halcone::kernels
