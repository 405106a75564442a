// The Backend, written once over an Executor (kernels/cpu/executor.hpp or kernels/cuda/executor.cuh).
#pragma once

#include <utility>

#include "solver/backend/backend.hpp"
#include "solver/backend/measure.hpp"
#include "solver/backend/scaling.hpp"

namespace halcone {

template <class Executor>
void restart_side(Executor& executor, Side<Executor>& side) {
  const SideView z = side.view();
  executor.for_each(side.size,
                    [=] HALCONE_HOST_DEVICE(std::int64_t i) { z.state[i] = z.anchor[i] = z.next[i]; });
}

template <class Executor>
class Engine final : public Backend {
 public:
  template <class... Arguments>
  Engine(const Problem& problem, const SplitQuadratic& quadratic, const Arguments&... executor_arguments)
      : problem_(problem),
        executor_(executor_arguments...),
        row_cones_(dual_cones(problem.rows.cones)),
        matrices_(executor_.make_matrix_pair(columns_as_rows(problem.constraints), variable_layout(),
                                             row_layout())),
        variables_(executor_, matrices_.matrix, problem.variables, variable_layout()),
        rows_(executor_, matrices_.transposed, problem.rows, row_layout()),
        objective_(executor_, quadratic, variables_.size),
        schedule_(executor_.template zeros<Schedule>(1)) {
    aim_at(Goal::optimality);
  }

  bool choose_scales(Deadline deadline) override { return scaler_.equilibrate(deadline); }

  Lengths adapt_scales(const Lengths& drift, Deadline deadline) override {
    scaler_.adapt(drift.quadratic, deadline);
    gauge().scaled_drift(drift_);
    executor_.wait();
    return {(*drift_).primal, (*drift_).dual, drift.quadratic};
  }

  const ScaledNorms& norms() const override { return scaler_.norms; }

  void prepare(int count) override {
    for (const bool opens_epoch : {false, true}) {
      executor_.prepare(block_key(count, opens_epoch), [&] { queue_block(count, opens_epoch); });
    }
  }

  void aim_at(Goal goal) override {
    executor_.forget_replays();
    if (goal == Goal::primal_feasibility) {
      objective_.cost = {executor_, {}};
    } else if (problem_.sense == Sense::minimize) {
      objective_.cost = {executor_, problem_.objective};
    } else {
      std::vector<double> negated = problem_.objective;
      for (double& cost : negated) cost = -cost;
      objective_.cost = {executor_, negated};
    }
    for (Side<Executor>* side : sides()) {
      const auto load = [&](const std::vector<double>& bounds) -> Compact<Executor> {
        if (goal != Goal::dual_feasibility) return {executor_, bounds};
        std::vector<double> homogeneous = bounds;
        for (double& bound : homogeneous) bound = std::isinf(bound) ? bound : 0;
        return {executor_, homogeneous};
      };
      side->lower = load(side->domain.lower);
      side->upper = load(side->domain.upper);
    }
  }

  void start_at(const Point& point) override {
    executor_.template assign<double>(variables_.next, point.primal);
    executor_.template assign<double>(rows_.next, point.dual);
    start_at_latest();
  }

  void start_at_best() override {
    for (Side<Executor>* side : sides()) copy_on(executor_, side->size, side->best.data(), side->next.data());
    start_at_latest();
  }

  Measurement advance(const Steps& steps, std::int64_t epoch_steps, int count) override {
    const bool opens_epoch = epoch_steps == 0 && count > 1;
    fill_on(executor_, 1, schedule_.data(), Schedule{steps, static_cast<double>(epoch_steps)});
    executor_.replay(block_key(count, opens_epoch), [&] { queue_block(count, opens_epoch); });
    executor_.wait();
    return {opens_epoch ? *first_motion_ : *last_motion_, *last_motion_, *point_};
  }

  void restart() override {
    for (Side<Executor>* side : sides()) restart_side(executor_, *side);
    if (objective_.coupled) objective_.coupled->restart(executor_, objective_.cost.view());
  }

  void keep_as_best() override {
    for (Side<Executor>* side : sides()) copy_on(executor_, side->size, side->next.data(), side->best.data());
  }

  RayMeasure try_ray(RayCandidate candidate) override {
    gauge().ray(candidate, ray_);
    executor_.wait();
    return *ray_;
  }

  Point download(Stored which) override {
    const auto of = [&](Side<Executor>& side) {
      if (which == Stored::latest) return executor_.download(side.next);
      if (which == Stored::best) return executor_.download(side.best);
      if (which == Stored::ray) return executor_.download(side.change);
      copy_on(executor_, side.size, side.scale.data(), side.work.data());
      return executor_.download(side.work);
    };
    return {of(variables_), of(rows_)};
  }

  NamedVectors save() override {
    NamedVectors saved{{"norms", {scaler_.norms.matrix, scaler_.norms.quadratic}}};
    for_each_lasting_array([&](const char* name, const auto& array) {
      const auto values = executor_.download(array);
      saved[name].assign(values.begin(), values.end());
    });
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
    return true;
  }

 private:
  kernels::ConeLayout variable_layout() const {
    return {problem_.variables.cones, &problem_.variables.power_weights, kernels::Axis::variables};
  }
  kernels::ConeLayout row_layout() const {
    return {row_cones_, &problem_.rows.power_weights, kernels::Axis::rows};
  }
  std::array<Side<Executor>*, 2> sides() { return {&variables_, &rows_}; }
  Gauge<Executor> gauge() { return {executor_, variables_, rows_, objective_}; }
  static std::int64_t block_key(int count, bool opens_epoch) { return 2 * count + opens_epoch; }

  template <class Visit>
  void for_each_lasting_array(const Visit& visit) {
    visit("x", variables_.state);
    visit("x anchor", variables_.anchor);
    visit("x best", variables_.best);
    visit("x scale", variables_.scale);
    visit("x emphasis", scaler_.columns.emphasis);
    visit("x boost", scaler_.columns.boost);
    visit("y", rows_.state);
    visit("y anchor", rows_.anchor);
    visit("y best", rows_.best);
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

  void start_at_latest() {
    if (auto& coupled = objective_.coupled) {
      copy_on(executor_, variables_.size, variables_.next.data(), coupled->follower.next.data());
      coupled->multiply(executor_, variables_.next.data(), coupled->gradient.next.data());
    }
    restart();
  }

  void queue_block(int count, bool opens_epoch) {
    // A block then depends on nothing that a checkpoint lacks.
    for (Side<Executor>* side : sides()) {
      executor_.forget(side->matrix);
      executor_.forget(side->projector);
    }
    if (opens_epoch) {
      queue_steps(0, 1, true);
      gauge().motion(first_motion_);
    }
    queue_steps(opens_epoch, count - 1 - opens_epoch, false);
    queue_steps(count - 1, 1, true);
    gauge().motion(last_motion_);
    gauge().point(point_);
  }

  void queue_steps(int first_offset, int count, bool recording) {
    if (objective_.curved) return queue_steps_with<true>(first_offset, count, recording);
    queue_steps_with<false>(first_offset, count, recording);
  }

  template <bool Curved>
  void queue_steps_with(int first_offset, int count, bool recording) {
    PrimalStep<Curved> primal{{variables_.view(), schedule_.data(), recording},
                              objective_.cost.view(),
                              objective_.curvature.view()};
    const DualStep dual{{rows_.view(), schedule_.data(), recording}};
    if (!objective_.coupled) return executor_.alternate(matrices_, primal, dual, first_offset, count);

    primal.cost = {objective_.coupled->full_cost.data()};
    for (int offset = first_offset; offset < first_offset + count; ++offset) {
      executor_.alternate(matrices_, primal, dual, offset, 1);
      objective_.coupled->step(executor_, primal.state, objective_.cost.view(), schedule_.data(), offset,
                               recording);
    }
  }

  const Problem& problem_;
  Executor executor_;
  std::vector<Cone> row_cones_;             ///< the duals of the rows' cones, in which y lies
  typename Executor::MatrixPair matrices_;  ///< Aᵀ and A
  Side<Executor> variables_, rows_;
  Objective<Executor> objective_;
  Scaler<Executor> scaler_{executor_, variables_, rows_, objective_};
  ArrayOn<Executor, Schedule> schedule_;
  typename Executor::template Mailbox<Motion> first_motion_, last_motion_;
  typename Executor::template Mailbox<Lengths> drift_;
  typename Executor::template Mailbox<PointTotals> point_;
  typename Executor::template Mailbox<RayMeasure> ray_;
};

}  // namespace halcone
