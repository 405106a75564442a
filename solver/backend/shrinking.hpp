// Leaves out of the iteration the variables that rest on a bound with a clear reduced cost. The shrunk
// iteration equals the whole one for as long as they would have stayed there. Checks measure the whole
// problem, and the choice is made again at each.
#pragma once

#include "solver/backend/pdhg_vectors.hpp"
#include "solver/core/matrix_entry.hpp"

namespace halcone {

template <class Executor>
class Shrinking {
 public:
  Shrinking(PdhgVectors<Executor>& method, const Problem& problem)
      : method_(method), executor_(method.executor), variables_(method.variables), rows_(method.rows) {
    if (problem.variables.cones.empty() && !method.objective.coupled && executor_.can_shrink(method.matrices))
      measure_columns(problem);
  }

  bool is_active() const { return active_; }

  /// For a new start, whose distance from the last point says nothing of how the multipliers will move.
  void forget() {
    active_ = false;
    has_last_dual_ = false;
    margin_ = Parameters::least_resting_margin;
  }

  /// Chooses the variables that rest until the next call. It overwrites the sides' scratch vectors.
  void choose() {
    if (lengths_.size() == 0) return;
    const bool was_active = std::exchange(active_, false);
    if (has_last_dual_ && repays(count_at_bounds())) {
      predict_prices();
      if (was_active) adapt_margin();
      if (const Awake awake = mark_resting(); repays(awake)) activate(awake);
    }
    copy_on(executor_, rows_.size, rows_.state.data(), last_dual_.data());
    has_last_dual_ = true;
  }

  /// As PdhgVectors::take_iterations.
  void take_iterations(int first_offset, int count, bool recording) {
    if (!active_) return method_.take_iterations(first_offset, count, recording);
    if (recording) record_resting();
    DualStep dual = method_.dual_step(recording);
    if (shifts_bounds_) {
      dual.lower = {shifted_lower_.data()};
      dual.upper = {shifted_upper_.data()};
    }
    // The step with curvature is exact where there is none, so one kernel serves both cases.
    executor_.alternate_shrunk(method_.matrices, shrunk_, method_.template primal_step<true>(recording), dual,
                               first_offset, count);
  }

  void save(NamedVectors& saved) {
    if (!has_last_dual_) return;
    saved[margin_key] = {margin_};
    saved[last_dual_key] = executor_.download(last_dual_);
    if (!active_) return;
    const auto resting = executor_.download(resting_);
    saved[resting_key].assign(resting.begin(), resting.end());
  }

  /// After the iterate has been restored. What is missing is chosen afresh.
  void restore(const NamedVectors& saved) {
    forget();
    const auto has = [&](const char* key, std::size_t size) {
      return saved.contains(key) && saved.at(key).size() == size;
    };
    if (lengths_.size() == 0 || !has(margin_key, 1) || !has(last_dual_key, last_dual_.size())) return;
    has_last_dual_ = true;
    margin_ = saved.at(margin_key)[0];
    executor_.template assign<double>(last_dual_, saved.at(last_dual_key));
    if (!has(resting_key, resting_.size())) return;
    std::vector<std::uint8_t> resting(resting_.size());
    std::ranges::transform(saved.at(resting_key), resting.begin(), [](double flag) { return flag != 0; });
    executor_.template assign<std::uint8_t>(resting_, resting);
    activate(count_marked());
  }

  // The rest is public only because CUDA needs that of a function with a kernel in it.

  /// What a shrunk iteration keeps.
  struct Awake {
    double columns = 0;
    double entries = 0;
    double resting_off_zero = 0;  ///< the resting variables that are not zero

    HALCONE_HOST_DEVICE void add(bool rests, double x, int length) {
      merge(rests ? Awake{0, 0, x != 0 ? 1.0 : 0.0} : Awake{1, static_cast<double>(length), 0});
    }
    HALCONE_HOST_DEVICE void merge(const Awake& other) {
      columns += other.columns;
      entries += other.entries;
      resting_off_zero += other.resting_off_zero;
    }
  };

  /// Whether the variable is on a bound, and the anchor does not draw it off.
  HALCONE_HOST_DEVICE static bool is_at_bound(const SideView& x, std::int64_t j) {
    const Interval bounds = x.bounds(static_cast<int>(j));
    return x.state[j] == x.anchor[j] && (x.state[j] == bounds.lower || x.state[j] == bounds.upper);
  }

  /// What decides where the next step would take a variable, once `predict_prices` has run.
  struct Trial {
    SideView x;
    kernels::CompactView cost, curvature;

    HALCONE_HOST_DEVICE double reduced_cost(int j) const {
      return cost(j) + curvature(j) * x.state[j] - x.product[j];
    }
    /// Whether a bound blocks a step against this reduced cost.
    HALCONE_HOST_DEVICE bool is_blocked(int j, double reduced) const {
      return reduced > 0 ? x.state[j] <= x.lower(j) : x.state[j] >= x.upper(j);
    }
  };

  Trial trial() const {
    return {variables_.view(), method_.objective.cost.view(), method_.objective.curvature.view()};
  }

  template <class Rests>
  Awake count_awake(const Rests& rests) {
    const double* x = variables_.state.data();
    const std::uint16_t* lengths = lengths_.data();
    executor_.reduce(
        variables_.size,
        [=] HALCONE_HOST_DEVICE(std::int64_t j, Awake & awake) { awake.add(rests(j), x[j], lengths[j]); },
        awake_);
    executor_.wait();
    return *awake_;
  }

  Awake count_at_bounds() {
    const SideView x = variables_.view();
    return count_awake([=] HALCONE_HOST_DEVICE(std::int64_t j) { return is_at_bound(x, j); });
  }

  Awake count_marked() {
    const std::uint8_t* resting = resting_.data();
    return count_awake([=] HALCONE_HOST_DEVICE(std::int64_t j) { return resting[j] != 0; });
  }

  /// Leaves Aᵀy in the variables' `product`, and in their `work` how far that may move by the next check.
  /// Each multiplier is expected to move as far as it just did, plus the mean distance, since one that was at
  /// rest may start.
  void predict_prices() {
    const SideView y = rows_.view();
    const double* last = last_dual_.data();
    const auto add = [=] HALCONE_HOST_DEVICE(std::int64_t i, WeightedSum & sums) {
      sums.merge({std::fabs(y.state[i] - last[i]) / y.scale[i], 1});
    };
    executor_.reduce(rows_.size, add, sums_);
    executor_.wait();
    const double mean = (*sums_).sum / (*sums_).weight;
    executor_.for_each(rows_.size, [=] HALCONE_HOST_DEVICE(std::int64_t i) {
      y.work[i] = std::fabs(y.state[i] - last[i]) + mean * y.scale[i];
    });
    executor_.template reduce_rows<kernels::MagnitudeSum>(variables_.matrix, y.work, variables_.work.data());
    executor_.template reduce_rows<kernels::Product>(variables_.matrix, y.state, variables_.product.data());
  }

  /// The margin grows if much of the dual residual is in variables that were wrongly held.
  void adapt_margin() {
    const Trial step = trial();
    const std::uint8_t* resting = resting_.data();
    const auto add = [=] HALCONE_HOST_DEVICE(std::int64_t index, WeightedSum & sums) {
      const auto j = static_cast<int>(index);
      const double reduced = step.reduced_cost(j), scaled = reduced * step.x.scale[j];
      if (!step.is_blocked(j, reduced)) sums.merge({resting[j] ? scaled * scaled : 0, scaled * scaled});
    };
    executor_.reduce(variables_.size, add, sums_);
    executor_.wait();
    const bool held_wrongly = (*sums_).sum > Parameters::tolerated_resting_error * (*sums_).weight;
    margin_ = Interval{Parameters::least_resting_margin, Parameters::largest_resting_margin}.clamp(
        margin_ * (held_wrongly ? Parameters::resting_margin_growth : Parameters::resting_margin_decay));
  }

  Awake mark_resting() {
    const Trial step = trial();
    std::uint8_t* resting = resting_.data();
    const double margin = margin_;
    return count_awake([=] HALCONE_HOST_DEVICE(std::int64_t index) {
      const auto j = static_cast<int>(index);
      const double reduced = step.reduced_cost(j), leeway = margin * step.x.work[j];
      resting[j] = is_at_bound(step.x, j) && step.is_blocked(j, reduced - leeway) &&
                   step.is_blocked(j, reduced + leeway);
      return resting[j] != 0;
    });
  }

  /// The resting variables' terms move to the rows' bounds.
  void shift_bounds() {
    if (shifted_lower_.size() == 0) {
      shifted_lower_ = executor_.template zeros<double>(rows_.size);
      shifted_upper_ = executor_.template zeros<double>(rows_.size);
    }
    const SideView x = variables_.view(), y = rows_.view();
    const std::uint8_t* resting = resting_.data();
    executor_.for_each(variables_.size,
                       [=] HALCONE_HOST_DEVICE(std::int64_t j) { x.work[j] = resting[j] ? x.state[j] : 0; });
    executor_.template reduce_rows<kernels::Product>(rows_.matrix, x.work, y.product);
    double* lower = shifted_lower_.data();
    double* upper = shifted_upper_.data();
    executor_.for_each(rows_.size, [=] HALCONE_HOST_DEVICE(std::int64_t i) {
      const Interval bounds = y.bounds(static_cast<int>(i));
      lower[i] = bounds.lower - y.product[i];
      upper[i] = bounds.upper - y.product[i];
    });
  }

  void record_resting() {
    const SideView x = variables_.view();
    const std::uint8_t* resting = resting_.data();
    executor_.for_each(variables_.size, [=] HALCONE_HOST_DEVICE(std::int64_t j) {
      if (!resting[j]) return;
      x.next[j] = x.state[j];
      x.change[j] = 0;
    });
  }

 private:
  static constexpr const char* margin_key = "resting margin";
  static constexpr const char* last_dual_key = "y at the last check";
  static constexpr const char* resting_key = "x resting";

  /// Leaves `lengths_` empty if the problem is never shrunk.
  void measure_columns(const Problem& problem) {
    const SparseMatrix& matrix = problem.constraints;
    entries_ = static_cast<double>(matrix.nonzeros());
    if (entries_ < (Executor::is_gpu ? Parameters::fewest_nonzeros_to_shrink_on_gpu
                                     : Parameters::fewest_nonzeros_to_shrink) ||
        !repays({}))
      return;
    std::vector<std::uint16_t> lengths(matrix.columns);
    for (std::int32_t j = 0; j < matrix.columns; ++j) {
      if (column_length(matrix, j) > Parameters::longest_column_to_shrink) return;
      lengths[j] = static_cast<std::uint16_t>(column_length(matrix, j));
    }
    lengths_ = executor_.template upload<std::uint16_t>(lengths);
    resting_ = executor_.template zeros<std::uint8_t>(variables_.size);
    last_dual_ = executor_.template zeros<double>(rows_.size);
  }

  /// Work is counted in matrix entries. A column in a shrunk sweep costs twice as much as usual, because its
  /// neighbours in memory are not used.
  bool repays(const Awake& awake) const {
    constexpr double line = 4;
    const double shrunk = awake.entries + line * (2 * awake.columns + rows_.size);
    const double whole = entries_ + line * (static_cast<double>(variables_.size) + rows_.size);
    return shrunk <= Parameters::largest_shrunk_work * whole &&
           awake.entries <= Parameters::largest_shrunk_matrix * entries_;
  }

  void activate(const Awake& awake) {
    executor_.shrink(method_.matrices, resting_.data(), static_cast<std::int64_t>(awake.entries), shrunk_);
    shifts_bounds_ = awake.resting_off_zero > 0;
    active_ = true;
    if (shifts_bounds_) shift_bounds();
  }

  PdhgVectors<Executor>& method_;
  Executor& executor_;
  Side<Executor>& variables_;
  Side<Executor>& rows_;
  double entries_ = 0;
  ArrayOn<Executor, std::uint16_t> lengths_;  ///< of the columns
  ArrayOn<Executor, std::uint8_t> resting_;
  ArrayOn<Executor> last_dual_, shifted_lower_, shifted_upper_;
  typename Executor::ShrunkPair shrunk_;
  typename Executor::template Mailbox<Awake> awake_;
  typename Executor::template Mailbox<WeightedSum> sums_;
  double margin_ = Parameters::least_resting_margin;  ///< in predicted moves of a reduced cost
  bool has_last_dual_ = false;
  bool active_ = false;
  bool shifts_bounds_ = false;
};

/// Stands in for Shrinking on ranks, whose executor cannot shrink its matrices.
template <class Executor>
struct NoShrinking {
  NoShrinking(PdhgVectors<Executor>& whole, const Problem& /*problem*/) : method(whole) {}

  bool is_active() const { return false; }
  void forget() {}
  void choose() {}
  void take_iterations(int first_offset, int count, bool recording) {
    method.take_iterations(first_offset, count, recording);
  }
  void save(NamedVectors& /*saved*/) {}
  void restore(const NamedVectors& /*saved*/) {}

  PdhgVectors<Executor>& method;
};

template <class Executor>
concept CanShrink = requires(Executor& executor, typename Executor::MatrixPair& pair) {
  executor.can_shrink(pair);
};

template <class Executor>
using ShrinkingOn = std::conditional_t<CanShrink<Executor>, Shrinking<Executor>, NoShrinking<Executor>>;

}  // namespace halcone
