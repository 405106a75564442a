// The Executor (kernels/cpu/executor.hpp) of a thread group that solves one scenario. Every member runs the
// method's whole control flow with its own copy of the scalars, and each call is complete, for all, when it
// returns.
#pragma once

#include <cstdint>
#include <span>

#include "solver/batch/thread_group_sweep.hpp"
#include "solver/core/lanczos.hpp"

namespace halcone::batch {

struct Total {
  double value = 0;

  HALCONE_HOST_DEVICE void merge(const Total& other) { value += other.value; }
};

template <class ThreadGroup>
class ThreadGroupExecutor {
 public:
  template <class T>
  using Array = std::span<T>;
  using Projector = ThreadGroupProjector;
  using Norms = const kernels::ThreadGroupCones*;

  struct Matrix {
    const MatrixPlan* plan;
    double* own_values;  ///< null if the scenarios share the plan's

    HALCONE_HOST_DEVICE const double* values() const { return own_values ? own_values : plan->lanes.values; }
    HALCONE_HOST_DEVICE const kernels::Role* roles() const { return plan->roles; }
  };

  struct MatrixPair {
    const ThreadGroupProjector& of_variables;
    const ThreadGroupProjector& of_rows;
  };

  template <class T>
  struct Mailbox {
    T value{};

    HALCONE_HOST_DEVICE const T& operator*() const { return value; }
  };

  /// With a null `workspace`, the executor only counts the memory that it would use.
  HALCONE_HOST_DEVICE ThreadGroupExecutor(const Plan& plan, double* workspace)
      : plan_(plan),
        workspace_(workspace),
        warp_totals_(zeros<double>(plan.thread_group.blocks * plan.thread_group.threads /
                                   kernels::thread_group_lanes * most_total_words)
                         .data()),
        lanczos_room_(zeros<double>(2 * most_lanczos_rounds).data()) {}

  /// Allocates the next part of the workspace. The workspace begins as zeros, and keeps its contents from
  /// launch to launch.
  template <class T>
  HALCONE_HOST_DEVICE Array<T> zeros(std::size_t size) {
    constexpr std::size_t sector = 32;
    T* first = workspace_ ? reinterpret_cast<T*>(workspace_ + used_) : nullptr;
    used_ += (size * sizeof(T) + sector - 1) / sector * (sector / sizeof(double));
    return {first, size};
  }

  /// How much of the workspace has been allocated, in doubles.
  HALCONE_HOST_DEVICE std::int64_t used() const { return used_; }

  HALCONE_HOST_DEVICE Matrix make_matrix(const MatrixPlan& side) {
    return {&side, side.own_values ? zeros<double>(side.lanes.entries).data() : nullptr};
  }

  HALCONE_HOST_DEVICE Projector make_projector(const Matrix& matrix) {
    const MatrixPlan& side = *matrix.plan;
    const kernels::ThreadGroupCones& cones = side.cones;
    return {&side,
            {zeros<double>(cones.solo.size()).data(),
             zeros<double>(cones.groups.size() * 4 * plan_.thread_group.threads).data(),
             zeros<int>(cones.groups.size()).data()},
            matrix.values()};
  }

  template <class Work>
  HALCONE_HOST_DEVICE void for_each(std::int64_t size, const Work& work) const {
    ThreadGroup{}.for_each(0, static_cast<int>(size), work);
    ThreadGroup{}.sync();
  }

  template <class Totals, class Add>
  HALCONE_HOST_DEVICE void reduce(std::int64_t size, const Add& add, Mailbox<Totals>& result) const {
    static_assert(sizeof(Totals) <= most_total_words * sizeof(double));
    Totals totals{};
    ThreadGroup{}.for_each(0, static_cast<int>(size), [&](int i) { add(i, totals); });
    result.value = ThreadGroup{}.merged(totals, warp_totals_);
  }

  HALCONE_HOST_DEVICE double dot(std::int32_t size, const double* a, const double* b) const {
    Mailbox<Total> sum;
    reduce(
        size, [=](int i, Total& total) { total.value += a[i] * b[i]; }, sum);
    return sum.value.value;
  }

  HALCONE_HOST_DEVICE void axpy(std::int32_t size, double factor, const double* x, double* y) const {
    for_each(size, [=](int i) { y[i] += factor * x[i]; });
  }

  template <class Reduction>
  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE static void reduce_rows(Matrix matrix, const double* x,
                                                                  double* results) {
    kernels::LaneMatrix lanes = matrix.plan->lanes;
    lanes.values = matrix.values();
    lanes.template reduce_rows<Reduction>(ThreadGroup{}, x, results);
    ThreadGroup{}.sync();
  }

  template <class First>
  HALCONE_HOST_DEVICE void alternate(const MatrixPair& pair, const First& first, const DualStep& second,
                                     int first_offset, int count) const {
    if (count == 0) return;
    const auto& sweeps = ThreadGroup{}.share(Sweeps<First>{first, second, pair.of_variables, pair.of_rows});
    sweeps.template run<ThreadGroup>(plan_.thread_group.iterate_offset, first_offset, count);
  }

  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE static void project(Projector projector, double* values) {
    projector.project(ThreadGroup{}, values);
  }

  HALCONE_HOST_DEVICE void forget(const Projector& projector) const {
    projector.side->cones.forget(ThreadGroup{}, projector.warm);
    ThreadGroup{}.sync();
  }

  /// There is nothing to forget, because a sweep uses its side's projector and not one of the matrix's.
  HALCONE_HOST_DEVICE void forget(const Matrix& /*matrix*/) const {}

  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE static void norms(Norms cones, kernels::SegmentNorm norm,
                                                            const double* values, double* results) {
    cones->norms(ThreadGroup{}, norm, values, results);
    ThreadGroup{}.sync();
  }

  HALCONE_HOST_DEVICE void wait() const {}

  HALCONE_HOST_DEVICE double* lanczos_room() const { return lanczos_room_; }

 private:
  static constexpr int most_total_words = 12;

  const Plan& plan_;
  double* workspace_;
  std::int64_t used_ = 0;
  double* warp_totals_;
  double* lanczos_room_;
};

/// A scenario is never spread over ranks.
struct LoneRank {
  HALCONE_HOST_DEVICE static bool any(bool mine) { return mine; }
  HALCONE_HOST_DEVICE static bool all(bool mine) { return mine; }
  HALCONE_HOST_DEVICE static std::int32_t sum(std::int32_t mine) { return mine; }
  HALCONE_HOST_DEVICE static std::int64_t sum_before(std::int64_t /*mine*/) { return 0; }
};

template <class ThreadGroup>
HALCONE_HOST_DEVICE LoneRank ranks_of(const ThreadGroupExecutor<ThreadGroup>& /*executor*/) {
  return {};
}

/// A deadline that never passes, because the host checks the time between launches.
template <class ThreadGroup>
HALCONE_HOST_DEVICE bool out_of_time(const ThreadGroupExecutor<ThreadGroup>& /*executor*/,
                                     Deadline /*deadline*/) {
  return false;
}

/// A LanczosMatrix in a scenario's workspace.
template <class ThreadGroup>
class ThreadGroupLanczosMatrix {
 public:
  HALCONE_HOST_DEVICE explicit ThreadGroupLanczosMatrix(const ThreadGroupExecutor<ThreadGroup>& executor)
      : executor_(executor) {}

  HALCONE_HOST_DEVICE void add_row(double beside, double diagonal) {
    if (rows_ == 0) beside = 0;
    double* row = executor_.lanczos_room() + 2 * rows_++;
    executor_.for_each(2, [=](int i) { row[i] = i == 0 ? diagonal : beside * beside; });
    largest_diagonal_ = larger(largest_diagonal_, diagonal);
    largest_beside_ = larger(largest_beside_, beside);
  }

  /// Accurate to six digits. Each pass tries many shifts at once, and keeps the gap in which the eigenvalue
  /// lies.
  HALCONE_HOST_DEVICE double largest_eigenvalue() const {
    constexpr int shifts = kernels::thread_group_lanes;
    double low = largest_diagonal_;
    double gap = 2 * largest_beside_;
    for (int pass = 0; pass < 4; ++pass) {
      gap /= shifts + 1;
      typename ThreadGroupExecutor<ThreadGroup>::template Mailbox<Total> reached;
      executor_.reduce(
          shifts, [&](int i, Total& total) { total.value += reaches(low + (i + 1) * gap); }, reached);
      low += (*reached).value * gap;
    }
    return low;
  }

 private:
  /// Whether some eigenvalue is at least `shift`. None is if shift·I minus the matrix has only positive
  /// pivots.
  HALCONE_HOST_DEVICE bool reaches(double shift) const {
    const double* row = executor_.lanczos_room();
    double pivot = 1;
    for (int k = 0; k < rows_ && pivot > 0; ++k, row += 2) pivot = shift - row[0] - row[1] / pivot;
    return !(pivot > 0);
  }

  const ThreadGroupExecutor<ThreadGroup>& executor_;
  int rows_ = 0;
  double largest_diagonal_ = 0;
  double largest_beside_ = 0;
};

template <class ThreadGroup>
HALCONE_HOST_DEVICE ThreadGroupLanczosMatrix<ThreadGroup> start_lanczos_matrix(
    ThreadGroupExecutor<ThreadGroup>& executor) {
  return ThreadGroupLanczosMatrix<ThreadGroup>(executor);
}

}  // namespace halcone::batch
