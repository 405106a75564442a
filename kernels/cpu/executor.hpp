// Runs code that is written once for both back ends on the CPU. cuda/executor.cuh has the same members.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <halcone/kernels/norms.hpp>
#include <halcone/kernels/projection.hpp>

#include "kernels/cpu/dispatch.hpp"
#include "kernels/cpu/sliced_matrix.hpp"
#include "kernels/cpu/threads.hpp"

namespace halcone::kernels {

class CpuExecutor {
 public:
  static constexpr bool is_gpu = false;

  template <class T>
  using Array = std::vector<T>;
  using Matrix = SlicedMatrix;
  using Projector = CpuProjector;
  using Norms = CpuNorms;

  /// Where a reduction leaves its result, which the host may read after `wait`.
  template <class T>
  struct Mailbox {
    T value{};
    const T& operator*() const { return value; }
  };

  struct MatrixPair {
    Matrix matrix;
    Matrix transposed;
  };

  /// A pair without some of the matrix's rows. Vectors keep their numbering.
  struct ShrunkPair {
    PickedRows matrix;
    Slices transposed;
  };

  /// `poll` is called while arrays and matrices are built, and may interrupt that by throwing.
  explicit CpuExecutor(int threads, Poll poll = never_stop)
      : threads_(resolve_threads(threads)), poll_(std::move(poll)) {}

  template <class T>
  Array<T> zeros(std::size_t size) const {
    return polled_zeros<T>(size, poll_);
  }
  template <class T>
  Array<T> upload(std::span<const T> host) const {
    poll_();
    return {host.begin(), host.end()};
  }
  template <class T>
  void assign(Array<T>& array, std::span<const T> host) const {
    std::copy(host.begin(), host.end(), array.begin());
  }
  template <class T>
  std::vector<T> download(const Array<T>& array) const {
    return array;
  }

  Matrix make_matrix(const RowsView& rows) const { return {rows, {}, {}, threads_, poll_}; }
  MatrixPair make_matrix_pair(const RowsView& rows, ConeLayout row_cones, ConeLayout column_cones) const {
    // The transposed copy is freed before the second matrix is built.
    Matrix transposed(transpose(rows, poll_).view(), column_cones.cones, *column_cones.weights, threads_,
                      poll_);
    return {{rows, row_cones.cones, *row_cones.weights, threads_, poll_}, std::move(transposed)};
  }
  Projector make_projector(ConeLayout layout) const {
    return Projector(layout.cones, *layout.weights, threads_);
  }
  Norms make_norms(ConeLayout layout) const { return Norms(layout.segments(), threads_); }

  /// Calls `work(i)` for each i below `size`, in any order.
  template <class Work>
  void for_each(std::int64_t size, const Work& work) const {
    for_each_shard(size, [&](std::int64_t, std::int64_t begin, std::int64_t end) {
      for (std::int64_t i = begin; i < end; ++i) work(i);
    });
  }

  /// Calls `add(i, totals)` for each i below `size`, and merges the totals in an order that only `size`
  /// decides.
  template <class Totals, class Add>
  void reduce(std::int64_t size, const Add& add, Mailbox<Totals>& result) const {
    std::vector<Totals> partial((size + shard_size - 1) / shard_size);
    for_each_shard(size, [&](std::int64_t shard, std::int64_t begin, std::int64_t end) {
      Totals totals{};
      for (std::int64_t i = begin; i < end; ++i) add(i, totals);
      partial[shard] = totals;
    });
    result.value = {};
    for (const Totals& totals : partial) result.value.merge(totals);
  }

  double dot(std::int32_t size, const double* a, const double* b) const {
    struct Sum {
      double value = 0;
      void merge(const Sum& other) { value += other.value; }
    };
    Mailbox<Sum> sum;
    reduce(
        size, [=](std::int64_t i, Sum& totals) { totals.value += a[i] * b[i]; }, sum);
    return sum.value.value;
  }

  /// y += factor · x
  void axpy(std::int32_t size, double factor, const double* x, double* y) const {
    for_each(size, [=](std::int64_t i) { y[i] += factor * x[i]; });
  }

  template <class Reduction>
  void reduce_rows(const Matrix& matrix, const double* x, double* results) const {
    matrix.reduce_rows<Reduction>(x, results);
  }

  /// One sweep (sparse/sweep.hpp) of `matrix` against `x`.
  template <class Step>
  void sweep(Matrix& matrix, const double* x, const Step& step, int offset) const {
    matrix.sweep(x, step, offset);
  }

  /// Sweeps `count` times, with offsets from `first_offset`: the matrix against `second.state` with the step
  /// `first`, then its transpose against `first.state` with `second`.
  template <class First, class Second>
  void alternate(MatrixPair& pair, const First& first, const Second& second, int first_offset,
                 int count) const {
    for (int offset = first_offset; offset < first_offset + count; ++offset) {
      sweep(pair.matrix, second.state, first, offset);
      sweep(pair.transposed, first.state, second, offset);
    }
  }

  static bool can_shrink(const MatrixPair& /*pair*/) { return true; }

  /// Keeps the matrix's rows that are not `dropped`, which have at most `entries` entries and no cones.
  static void shrink(const MatrixPair& pair, const std::uint8_t* dropped, std::int64_t /*entries*/,
                     ShrunkPair& shrunk) {
    pair.matrix.drop_rows(dropped, shrunk.matrix);
    pair.transposed.drop_columns(dropped, shrunk.transposed);
  }

  /// As `alternate`, as if the dropped rows were not there.
  template <class First, class Second>
  void alternate_shrunk(MatrixPair& pair, const ShrunkPair& shrunk, const First& first, const Second& second,
                        int first_offset, int count) const {
    for (int offset = first_offset; offset < first_offset + count; ++offset) {
      pair.matrix.sweep(shrunk.matrix, second.state, first, offset);
      pair.transposed.sweep(shrunk.transposed, first.state, second, offset);
    }
  }

  void project(Projector& projector, double* values) const { projector.project(values); }
  void forget(Projector& projector) const { projector.forget(); }
  void forget(Matrix& matrix) const { matrix.forget_warm_starts(); }
  void norms(Norms& plan, SegmentNorm norm, const double* values, double* results) const {
    plan.compute(norm, values, results);
  }

  /// Does `work`, which must queue the same operations whenever it is given the same `key`.
  template <class Work>
  void replay(std::int64_t /*key*/, const Work& work) const {
    work();
  }
  /// Gets `replay` ready for `key`, without running anything.
  template <class Work>
  void prepare(std::int64_t /*key*/, const Work& /*work*/) const {}
  /// Must be called when an array that replayed work uses has been replaced.
  void forget_replays() const {}

  void wait() const {}

 private:
  static constexpr std::int64_t shard_size = 4096;
  static constexpr std::int64_t least_shards_for_threads = 8;

  template <class Work>
  void for_each_shard(std::int64_t size, const Work& work) const {
    const std::int64_t shards = (size + shard_size - 1) / shard_size;
    for_each_in_runs(shards, shards < least_shards_for_threads ? 1 : threads_, [&](std::int64_t shard) {
      run_vectorised([&] { work(shard, shard * shard_size, std::min(size, (shard + 1) * shard_size)); });
    });
  }

  int threads_;
  Poll poll_;
};

}  // namespace halcone::kernels
