// Runs code that is written once for both back ends on a GPU. cpu/executor.hpp describes the members.
// Work is queued on one stream; only members that return data wait for it.
#pragma once

#include <algorithm>
#include <bit>

#include <halcone/kernels/norms.hpp>

#include "kernels/cuda/elementwise.cuh"
#include "kernels/cuda/queue.hpp"
#include "kernels/cuda/resident_sweeps.cuh"
#include "kernels/cuda/row_sweeps.cuh"
#include "kernels/sparse/product_path.hpp"

namespace halcone::kernels {

/// A placeholder for the resident kernels, used only to ask the device what it could launch.
static __global__ void __launch_bounds__(most_tile_rows) stand_in_kernel() {}

class CudaExecutor : public Queue {
 public:
  static constexpr bool is_gpu = true;

  template <class T>
  using Array = DeviceArray<T>;
  using Matrix = TiledMatrix;
  using Projector = CudaProjector;
  using Norms = CudaNorms;
  using ShrunkPair = kernels::ShrunkPair;

  /// Host memory that kernels write directly.
  template <class T>
  class Mailbox {
   public:
    Mailbox() { check(cudaMallocHost(&value_, sizeof(T)), "allocating pinned memory"); }
    Mailbox(const Mailbox&) = delete;
    ~Mailbox() { cudaFreeHost(value_); }
    const T& operator*() const { return *value_; }
    T* address() const { return value_; }

   private:
    T* value_ = nullptr;
  };

  struct MatrixPair {
    Matrix matrix;
    Matrix transposed;
    std::optional<ResidentPlan> resident;
  };

  explicit CudaExecutor(ProductPath path, cudaStream_t borrowed = nullptr) : Queue(borrowed), path_(path) {
    cudaFuncAttributes compiled{};
    check(cudaFuncGetAttributes(&compiled, stand_in_kernel), "loading its kernels");
    has_hopper_launches_ = compiled.ptxVersion >= 90;
    if (path == ProductPath::cusparse) load_cusparse();
  }

  template <class T>
  Array<T> zeros(std::size_t size) const {
    Array<T> array(size);
    if (size > 0) check(cudaMemsetAsync(array.data(), 0, size * sizeof(T), stream()), "clearing memory");
    return array;
  }
  template <class T>
  Array<T> upload(std::span<const T> host) const {
    return Array<T>(host);
  }
  template <class T>
  void assign(Array<T>& array, std::span<const T> host) const {
    if (host.empty()) return;
    check(cudaMemcpyAsync(array.data(), host.data(), host.size_bytes(), cudaMemcpyHostToDevice, stream()),
          "copying to the device");
    wait();
  }
  template <class T>
  std::vector<T> download(const Array<T>& array) const {
    return array.to_host(stream());
  }

  Matrix make_matrix(const RowsView& rows) const {
    return {upload_rows(rows, !cusparse(), stream(), offset_limits()),
            rows.starts,
            {},
            cusparse(),
            offset_limits()};
  }

  MatrixPair make_matrix_pair(const RowsView& rows, ConeLayout row_cones, ConeLayout column_cones) {
    DeviceRows given = upload_rows(rows, !cusparse(), stream(), offset_limits());
    TransposedRows transposed = transpose(given, rows.starts, stream(), offset_limits());
    MatrixPair pair{
        {std::move(given), rows.starts, row_cones, cusparse(), offset_limits()},
        {std::move(transposed.rows), transposed.starts, column_cones, cusparse(), offset_limits()}};
    if (path_ == ProductPath::automatic)
      pair.resident = plan_resident(rows, row_cones.cones, column_cones.cones, cluster_limits());
    // Graphs take a while to build, and the host stays well ahead of sweeps this long without them.
    constexpr std::int64_t most_entries_to_capture = 4'000'000;
    if (!cusparse() && rows.starts.back() > most_entries_to_capture) stop_capturing();
    return pair;
  }

  Projector make_projector(ConeLayout layout) {
    Projector projector(layout.cones, *layout.weights);
    if (!projector.iterates_capturable()) stop_capturing();
    return projector;
  }
  Norms make_norms(ConeLayout layout) const { return Norms(layout.segments()); }

  template <class Work>
  void for_each(std::int64_t size, const Work& work) const {
    if (size > 0) launch(for_each_kernel<Work>, {blocks_for(size), elementwise_threads}, size, work);
  }

  template <class Totals, class Add>
  void reduce(std::int64_t size, const Add& add, Mailbox<Totals>& result) const {
    launch(reduce_kernel<Totals, Add>,
           {std::clamp(blocks_for(size), 1, most_reduction_blocks), elementwise_threads}, size, add,
           block_totals_.data(), blocks_done_.data(), result.address());
  }

  template <class Reduction>
  void reduce_rows(const Matrix& matrix, const double* x, double* results) const {
    if (std::is_same_v<Reduction, Product> && matrix.library) return matrix.library->multiply(x, results);
    for (const Section& section : matrix.sections)
      launch(reduce_rows_kernel<Reduction>, {section.tiles, tile_threads}, matrix.view(section), x, results);
  }

  template <class Step>
  void sweep(Matrix& matrix, const double* x, const Step& step, int offset) const {
    sweep(matrix, x, step, offset, false);
  }

  template <class First, class Second>
  void alternate(MatrixPair& pair, const First& first, const Second& second, int first_offset,
                 int count) const {
    if (pair.resident && count > 1 && !first.records())
      return stay_resident(pair, first, second, first_offset, count);
    for (int k = 0; k < count; ++k) {
      // A sweep may start early only if it follows the other side's sweep, since only then is it known which
      // inputs are already final.
      sweep(pair.matrix, second.state, first, first_offset + k, k > 0 && pair.transposed.tiles.size() > 0);
      sweep(pair.transposed, first.state, second, first_offset + k, pair.matrix.tiles.size() > 0);
    }
  }

  static bool can_shrink(const MatrixPair& pair) {
    return !pair.resident && !pair.matrix.library && pair.matrix.sections.size() == 1 &&
           pair.transposed.sections.size() == 1 && pair.matrix.rows.starts.size() > 0;
  }

  void shrink(const MatrixPair& pair, const std::uint8_t* dropped, std::int64_t entries,
              ShrunkPair& shrunk) const {
    shrunk.rebuild(pair.matrix, pair.transposed, dropped, entries, stream());
  }

  template <class First, class Second>
  void alternate_shrunk(MatrixPair& pair, const ShrunkPair& shrunk, const First& first, const Second& second,
                        int first_offset, int count) const {
    const ListedRows& listed = shrunk.listed();
    for (int k = 0; k < count; ++k) {
      if (listed.blocks() > 0) {
        launch(listed_row_sweep_kernel<First>, {listed.blocks(), tile_threads, k > 0}, pair.matrix.view(),
               listed, second.state, first, first_offset + k);
      }
      sweep_tiles(shrunk.view(pair.transposed), pair.transposed.sections.front(), first.state, second,
                  first_offset + k, listed.blocks() > 0);
      finish_deferred(pair.transposed, second, first_offset + k);
    }
  }

  void project(Projector& projector, double* values) const { projector.project(values, stream()); }
  void forget(Projector& projector) const { projector.forget(stream()); }
  void forget(Matrix& matrix) const {
    if (matrix.projector) forget(*matrix.projector);
  }
  void norms(Norms& plan, SegmentNorm norm, const double* values, double* results) const {
    plan.compute(norm, values, results, stream());
  }

 private:
  struct Grid {
    int blocks;
    int threads;
    bool overlaps_previous = false;
    std::size_t shared_bytes = 0;
    bool one_cluster = false;
  };

  static int blocks_for(std::int64_t size) {
    return static_cast<int>((size + elementwise_threads - 1) / elementwise_threads);
  }
  OffsetLimits offset_limits() const {
    return path_ == ProductPath::wide ? OffsetLimits{.narrow = 2500, .slab = 2000} : OffsetLimits{};
  }

  template <class... Parameters, class... Arguments>
  void launch(void (*kernel)(Parameters...), const Grid& grid, const Arguments&... arguments) const {
    cudaLaunchAttribute attribute{};
    if (grid.one_cluster) {
      attribute.id = cudaLaunchAttributeClusterDimension;
      attribute.val.clusterDim = {static_cast<unsigned>(grid.blocks), 1, 1};
    } else {
      attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
      attribute.val.programmaticStreamSerializationAllowed = 1;
    }
    const bool has_attribute = has_hopper_launches_ && (grid.one_cluster || grid.overlaps_previous);
    const cudaLaunchConfig_t config{dim3(grid.blocks), dim3(grid.threads), grid.shared_bytes,
                                    stream(),          &attribute,         has_attribute};
    check(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel");
  }

  template <class Step>
  void sweep(Matrix& matrix, const double* x, const Step& step, int offset, bool overlaps_previous) const {
    static_assert(tile_threads == elementwise_threads);
    const TiledView view = matrix.view();
    if (matrix.library) {
      matrix.library->multiply(x, matrix.library->scratch());
      launch(step_rows_kernel<Step>, {blocks_for(matrix.rows.rows), tile_threads}, view, matrix.rows.rows,
             matrix.library->scratch(), step, offset);
    } else if (matrix.short_rows) {
      launch(short_row_sweep_kernel<Step>, {blocks_for(matrix.rows.rows), tile_threads, overlaps_previous},
             view, *matrix.short_rows, x, step, offset);
    } else {
      for (const Section& section : matrix.sections)
        sweep_tiles(matrix.view(section), section, x, step, offset, overlaps_previous);
    }
    finish_deferred(matrix, step, offset);
  }

  template <class Step>
  void sweep_tiles(const TiledView& view, const Section& section, const double* x, const Step& step,
                   int offset, bool overlaps_previous) const {
    launch(view.roles ? sweep_kernel<Step, true> : sweep_kernel<Step, false>,
           {section.tiles, tile_threads, overlaps_previous && section.first_tile == 0}, view, x, step,
           offset);
  }

  template <class Step>
  void finish_deferred(Matrix& matrix, const Step& step, int offset) const {
    if (!matrix.projector) return;
    const TiledView view = matrix.view();
    // A recorded point may become the answer, so it must lie in the cones.
    matrix.projector->project_iterate(view.deferred, step.records(), stream());
    launch(finish_deferred_kernel<Step>,
           {blocks_for(matrix.deferred_end - matrix.deferred_begin), tile_threads}, view,
           matrix.deferred_begin, matrix.deferred_end, step, offset);
  }

  template <class Kernel>
  void allow_largest_launch(Kernel kernel) const {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared_bytes_),
          "setting up a kernel");
    if (!has_hopper_launches_) return;
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1),
          "setting up a kernel");
  }

  ClusterLimits cluster_limits() {
    constexpr int largest_cluster = 16;
    most_shared_bytes_ = static_cast<int>(most_shared_bytes());
    ClusterLimits limits{1, static_cast<std::size_t>(most_shared_bytes_)};
    if (!has_hopper_launches_) return limits;
    allow_largest_launch(stand_in_kernel);
    const cudaLaunchConfig_t config{dim3(largest_cluster), dim3(most_tile_rows), limits.shared_bytes};
    check(cudaOccupancyMaxPotentialClusterSize(&limits.blocks, stand_in_kernel, &config),
          "asking for the device's limits");
    limits.blocks = static_cast<int>(
        std::bit_floor(static_cast<unsigned>(std::clamp(limits.blocks, 1, largest_cluster))));
    return limits;
  }

  template <class First, class Second>
  void stay_resident(const MatrixPair& pair, const First& first, const Second& second, int first_offset,
                     int count) const {
    const ResidentPlan& plan = *pair.resident;
    const auto kernel = pair.matrix.roles() || pair.transposed.roles()
                            ? resident_kernel<First, Second, true>
                            : resident_kernel<First, Second, false>;
    allow_largest_launch(kernel);
    for (int done = 0; done < count; done += resident_sweeps) {
      launch(kernel, {plan.blocks, plan.threads, false, plan.shared_bytes, plan.blocks > 1},
             ResidentArguments<First>{plan.first.view(), pair.matrix.roles(), first},
             ResidentArguments<Second>{plan.second.view(), pair.transposed.roles(), second},
             first_offset + done, std::min(count - done, int{resident_sweeps}));
    }
  }

  ProductPath path_;
  bool has_hopper_launches_ = false;  ///< clusters, and kernels that overlap
  int most_shared_bytes_ = 0;
  Array<double> block_totals_{most_reduction_blocks * most_total_words};
  Array<unsigned> blocks_done_ = zeros<unsigned>(1);
};

}  // namespace halcone::kernels
