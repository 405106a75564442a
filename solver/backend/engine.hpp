// The Backend, written once over an Executor (kernels/cpu/executor.hpp or kernels/cuda/executor.cuh).
#pragma once

#include <memory>
#include <utility>

#include <halcone/error.hpp>

#include "solver/backend/backend.hpp"
#include "solver/backend/pdhg_vectors.hpp"
#include "solver/backend/shrinking.hpp"
#include "solver/backend/warm_start_scaling.hpp"
#include "solver/core/noise.hpp"

namespace halcone {

template <class Executor>
class Engine final : public Backend {
 public:
  template <class... Arguments>
  Engine(const Problem& problem, const SplitQuadratic& quadratic, const Noise& noise,
         const Arguments&... executor_arguments)
      : problem_(problem),
        noise_{.faint_rows = noise.faint_rows},
        executor_(executor_arguments...),
        row_cones_(dual_cones(problem.rows.cones)),
        matrices_(executor_.make_matrix_pair(columns_as_rows(noise.meant(problem.constraints)),
                                             variable_layout(), row_layout())),
        variables_(make_side(matrices_.matrix, problem.variables, variable_layout())),
        rows_(make_side(matrices_.transposed, problem.rows, row_layout())),
        objective_(executor_, quadratic, variables_.size),
        scaler_{executor_,
                variables_,
                index_cones(executor_, variable_layout(), variables_.size),
                rows_,
                index_cones(executor_, row_layout(), rows_.size),
                objective_} {
    aim_at(Goal::optimality);
  }

  bool choose_scales(Deadline deadline, Scaling scaling) override {
    return scaler_.equilibrate(deadline, scaling);
  }

  Lengths adapt_scales(const Lengths& drift, Deadline deadline) override {
    return method_.adapt_scales(drift, deadline);
  }

  void rescale_for_warm_start(Deadline deadline) override {
    method_.restart();
    warm_start_scaler_.rescale_for_warm_start(deadline);
    method_.restart();
  }

  const ScaledNorms& norms() const override { return scaler_.norms; }

  void prepare(int count) override {
    for (const bool opens_epoch : {false, true}) {
      const BlockShape block{count, opens_epoch};
      executor_.prepare(key_of(block), [&] { method_.take_block(block, method_); });
    }
  }

  void aim_at(Goal goal) override {
    if (goal == Goal::primal_feasibility) {
      load(objective_.cost, {});
    } else if (problem_.sense == Sense::minimize) {
      load(objective_.cost, problem_.objective);
    } else {
      std::vector<double> negated = problem_.objective;
      for (double& cost : negated) cost = -cost;
      load(objective_.cost, negated);
    }
    const auto load_bounds = [&](Compact<Executor>& stored, const std::vector<double>& bounds) {
      if (goal != Goal::dual_feasibility) return load(stored, bounds);
      std::vector<double> homogeneous = bounds;
      for (double& bound : homogeneous) bound = std::isinf(bound) ? bound : 0;
      load(stored, homogeneous);
    };
    load_bounds(variables_.lower, problem_.variables.lower);
    load_bounds(variables_.upper, problem_.variables.upper);
    const std::optional<Domain> meant = noise_.meant(problem_.rows);
    load_bounds(rows_.lower, meant ? meant->lower : problem_.rows.lower);
    load_bounds(rows_.upper, meant ? meant->upper : problem_.rows.upper);
  }

  void measure_data() override { scaler_.measure_data(); }

  void start_at(const Point& point) override {
    executor_.template assign<double>(variables_.next, point.primal);
    executor_.template assign<double>(rows_.next, point.dual);
    method_.start_at_latest();
    shrinking_.forget();
  }

  void start_at_best() override {
    method_.start_at_best();
    shrinking_.forget();
  }

  void shrink() override { shrinking_.choose(); }

  Measurement advance(const StepSizes& step_sizes, std::int64_t epoch_iterations, int count) override {
    const auto block = BlockShape::of(epoch_iterations, count);
    method_.set_schedule(step_sizes, epoch_iterations);
    if (shrinking_.is_active()) {
      method_.take_block(block, shrinking_);
    } else {
      executor_.replay(key_of(block), [&] { method_.take_block(block, method_); });
    }
    executor_.wait();
    return method_.measurement(block);
  }

  Measurement advance_in_slices(const StepSizes& step_sizes, std::int64_t epoch_iterations, int& count,
                                int slice, const std::function<bool()>& go_on) override {
    auto block = BlockShape::of(epoch_iterations, count);
    method_.set_schedule(step_sizes, epoch_iterations);
    method_.open_block(block, shrinking_);
    slice = std::max(slice, 2);  // A lone step may take another kernel, which rounds differently.
    for (int done = 0; done < block.plain_iterations();) {
      const int left = block.plain_iterations() - done;
      const int now = left < slice + 2 ? left : slice;
      shrinking_.take_iterations(block.first_plain() + done, now, false);
      done += now;
      executor_.wait();
      if (!go_on()) block.count = count = block.first_plain() + done + 1;
    }
    method_.close_block(block, shrinking_);
    executor_.wait();
    return method_.measurement(block);
  }

  ComponentwiseTotals measure_componentwise(bool uses_floors) override {
    return method_.measure_componentwise(uses_floors);
  }

  void load_floors(const Floors& floors) override {
    const auto load_side = [&](Side<Executor>& side, const std::vector<double>& values) {
      if (!side.floors.overwrite(executor_, values)) side.floors = {executor_, values};
    };
    load_side(variables_, floors.variables);
    load_side(rows_, floors.rows);
  }

  bool is_on_gpu() const override { return Executor::is_gpu; }

  void restart() override { method_.restart(); }
  void keep_as_best() override { method_.keep_as_best(); }
  RayMeasure try_ray(RayCandidate candidate) override { return method_.try_ray(candidate); }

  Point download(Stored which) override {
    return {executor_.download(method_.stored(variables_, which)),
            executor_.download(method_.stored(rows_, which))};
  }

  NamedVectors save() override {
    NamedVectors saved{{"norms", {scaler_.norms.matrix, scaler_.norms.quadratic}}};
    for_each_lasting_array([&](const char* name, const auto& array) {
      const auto values = executor_.download(array);
      saved[name].assign(values.begin(), values.end());
    });
    shrinking_.save(saved);
    return saved;
  }

  bool restore(const NamedVectors& saved) override {
    const auto has = [&](const char* name, std::size_t size) {
      return saved.contains(name) && saved.at(name).size() == size;
    };
    bool fits = has("norms", 2);
    for_each_lasting_array(
        [&](const char* name, const auto& array) { fits = fits && has(name, array.size()); });
    if (!ranks_of(executor_).all(fits)) return false;
    for_each_lasting_array([&](const char* name, auto& array) {
      using Value = std::remove_pointer_t<decltype(array.data())>;
      executor_.template assign<Value>(array,
                                       std::vector<Value>(saved.at(name).begin(), saved.at(name).end()));
    });
    scaler_.norms.matrix = saved.at("norms")[0];
    scaler_.norms.quadratic = saved.at("norms")[1];
    shrinking_.restore(saved);
    return true;
  }

  void make_detour(const std::function<void()>& work) override {
    NamedVectors resting;
    shrinking_.save(resting);
    const ScaledNorms norms = scaler_.norms;
    const std::vector<PutBack> copies = copy_moving_arrays();
    work();
    for (const PutBack& put_back : copies) put_back();
    scaler_.norms = norms;
    shrinking_.restore(resting);
    executor_.wait();
  }

 private:
  /// Holds a copy of an array, and writes it back when called.
  using PutBack = std::function<void()>;

  /// The copies go to the host only if the device lacks room for them and for the vectors that a detour
  /// loads.
  std::vector<PutBack> copy_moving_arrays() {
    const auto copy_each = [&](const auto& copy) {
      std::vector<PutBack> copies{copy(variables_.next), copy(rows_.next)};
      for_each_moving_array([&](const char* /*name*/, auto& array) { copies.push_back(copy(array)); });
      return copies;
    };
    try {
      const auto spare = executor_.template zeros<double>(2 * (std::size_t(variables_.size) + rows_.size));
      return copy_each([this](auto& array) { return copy_on_device(array); });
    } catch (const DeviceError&) {
      return copy_each([this](auto& array) { return copy_on_host(array); });
    }
  }

  template <class Array>
  PutBack copy_on_device(Array& array) {
    using Value = std::remove_pointer_t<decltype(array.data())>;
    const auto kept = std::make_shared<Array>(executor_.template zeros<Value>(array.size()));
    copy_on(executor_, array.size(), array.data(), kept->data());
    return [this, kept, &array] { copy_on(executor_, array.size(), kept->data(), array.data()); };
  }

  template <class Array>
  PutBack copy_on_host(Array& array) {
    using Value = std::remove_pointer_t<decltype(array.data())>;
    return
        [this, kept = executor_.download(array), &array] { executor_.template assign<Value>(array, kept); };
  }

  kernels::ConeLayout variable_layout() const {
    return {problem_.variables.cones, &problem_.variables.power_weights, kernels::Axis::variables};
  }
  kernels::ConeLayout row_layout() const {
    return {row_cones_, &problem_.rows.power_weights, kernels::Axis::rows};
  }
  Side<Executor> make_side(typename Executor::Matrix& matrix, const Domain& domain,
                           kernels::ConeLayout layout) {
    return {executor_, matrix, domain.size(), !domain.cones.empty(), executor_.make_projector(layout)};
  }
  void load(Compact<Executor>& stored, std::span<const double> values) {
    if (stored.overwrite(executor_, values)) return;
    executor_.forget_replays();
    stored = {executor_, values};
  }
  static std::int64_t key_of(BlockShape block) { return 2 * block.count + block.opens_epoch; }

  template <class Visit>
  void for_each_lasting_array(const Visit& visit) {
    visit("x best", variables_.best);
    visit("y best", rows_.best);
    for_each_moving_array(visit);
  }

  /// The lasting arrays that iterations and restarts change.
  template <class Visit>
  void for_each_moving_array(const Visit& visit) {
    visit("x", variables_.state);
    visit("x anchor", variables_.anchor);
    visit("x scale", variables_.scale);
    visit("x emphasis", scaler_.columns.emphasis);
    visit("x boost", scaler_.columns.boost);
    visit("y", rows_.state);
    visit("y anchor", rows_.anchor);
    visit("y scale", rows_.scale);
    visit("y emphasis", scaler_.rows.emphasis);
    visit("y boost", scaler_.rows.boost);
    if (auto& coupled = objective_.coupled) {
      visit("w", coupled->follower.point);
      visit("w anchor", coupled->follower.anchor);
      visit("g", coupled->gradient.point);
      visit("g anchor", coupled->gradient.anchor);
      visit("c + g", coupled->full_cost);
    }
  }

  const Problem& problem_;
  Noise noise_;  ///< only the faint rows
  Executor executor_;
  std::vector<Cone> row_cones_;             ///< the duals of the rows' cones, in which y lies
  typename Executor::MatrixPair matrices_;  ///< Aᵀ and A
  Side<Executor> variables_, rows_;
  Objective<Executor> objective_;
  Scaler<Executor> scaler_;
  PdhgVectors<Executor> method_{executor_, matrices_, scaler_};
  ShrinkingOn<Executor> shrinking_{method_, problem_};
  WarmStartScaler<Executor> warm_start_scaler_{scaler_};
};

}  // namespace halcone
