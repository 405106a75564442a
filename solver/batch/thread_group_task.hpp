// One scenario's solve, as its thread group runs it. This is the loop of a single solve, written as a state
// machine so that it can pause wherever it needs the host or the multivector kernels.
#pragma once

#include "solver/batch/workspace.hpp"

namespace halcone::batch {

template <class ThreadGroup>
class ScenarioRun {
 public:
  HALCONE_HOST_DEVICE ScenarioRun(const Plan& plan, double* memory)
      : plan_(plan),
        space_(plan, memory),
        course_(*space_.course),
        iteration_(space_.method, plan.reading, Deadline{}) {
    space_.scaler.norms = course_.norms;
    iteration_.state = course_.iteration;
  }

  HALCONE_HOST_DEVICE void reset() { course_ = Course(); }

  HALCONE_HOST_DEVICE void load(const double* inputs) {
    copy_on(space_.executor, plan_.vectors_size, inputs, space_.inputs);
    if (!plan_.has_own_matrices()) return;
    for (const auto* matrix : {&space_.transposed, &space_.matrix})
      gather(inputs, Field::constraints, {matrix->plan->lanes.values}, matrix->plan->lanes.entries,
             matrix->own_values);
    gather(inputs, Field::quadratic, plan_.curvature, plan_.variables.size, space_.own_curvature);
    if (const auto& coupled = space_.objective.coupled) {
      gather(inputs, Field::quadratic, {plan_.coupled.lanes.values}, plan_.coupled.lanes.entries,
             coupled->matrix.own_values);
    }
  }

  HALCONE_HOST_DEVICE void choose_scales() { space_.scaler.equilibrate(Deadline{}); }

  HALCONE_HOST_DEVICE void begin() {
    load_start(Field::primal, space_.variables);
    load_start(Field::dual, space_.rows);
    space_.scaler.measure_data();
    space_.method.start_at_latest();
    space_.method.keep_as_best();
    iteration_.state = Iterating(space_.method, plan_.reading, Deadline{}).state;
  }

  HALCONE_HOST_DEVICE void take_answer(const Order& order) {
    if (stage() == Stage::offers_point) {
      course_.acceptance.note_rejection(course_.check, order.rejected, order.rejected_componentwise,
                                        plan_.tolerances);
      stage() = Stage::checked;
    }
    if (stage() == Stage::offers_ray) stage() = Stage::seeking_ray;
  }

  HALCONE_HOST_DEVICE void iterate(std::int64_t most_iterations, AwaitedIterations* awaited) {
    const std::int64_t pause_at = iterations() + most_iterations;
    while (true) {
      if (stage() == Stage::awaiting_iterations) close_block();
      if (stage() == Stage::checked) after_check();
      if (stage() == Stage::seeking_ray) seek_ray();
      if (stage() != Stage::between_blocks) return;
      if (iterations() >= plan_.iteration_limit) return stop(Status::iteration_limit);
      if (iterations() >= pause_at) return;
      open_block();
      if (plan_.path == Path::multivectors && block().plain_iterations() > 0)
        return await_iterations(awaited);
      space_.method.take_iterations(block().first_plain(), block().plain_iterations(), false);
    }
  }

  HALCONE_HOST_DEVICE void fetch(Stored which, double* point) {
    for (Side<Executor>* side : {&space_.variables, &space_.rows}) {
      copy_on(space_.executor, side->size, space_.method.stored(*side, which).data(), point);
      point += side->size;
    }
  }

  HALCONE_HOST_DEVICE void save(Report* report) {
    course_.norms = space_.scaler.norms;
    course_.iteration = iteration_.state;
    course_.report.iterations = iterations();
    course_.report.symptoms = course_.acceptance.progress.symptoms();
    ThreadGroup{}.sync();  // Every thread must have read the old Course before it is overwritten.
    ThreadGroup{}.for_each(0, 1, [&](int) {
      *space_.course = course_;
      *report = course_.report;
    });
  }

 private:
  using Executor = ThreadGroupExecutor<ThreadGroup>;
  using Iterating = BasicIteration<PdhgVectors<Executor>>;

  HALCONE_HOST_DEVICE Stage& stage() { return course_.report.stage; }
  HALCONE_HOST_DEVICE std::int64_t iterations() const {
    return static_cast<std::int64_t>(iteration_.state.total_iterations);
  }
  HALCONE_HOST_DEVICE BlockShape block() const {
    return BlockShape::of(course_.block.epoch_iterations, course_.block.count);
  }

  /// Puts a matrix's own values at the `places` that MatrixPlan::own_values describes, if there is room for
  /// them.
  HALCONE_HOST_DEVICE void gather(const double* inputs, Field field, kernels::CompactView places,
                                  std::int64_t count, double* room) {
    if (!room) return;
    const double* values = inputs + plan_.input(field).offset;
    space_.executor.for_each(count, [=](int k) {
      const auto place = static_cast<std::int32_t>(places(k));
      room[k] = place > 0 ? values[place - 1] : 0;
    });
  }

  HALCONE_HOST_DEVICE void load_start(Field field, Side<Executor>& side) {
    const kernels::CompactView start = space_.view(plan_, field);
    double* next = side.next.data();
    space_.executor.for_each(side.size, [=](int i) { next[i] = start(i); });
  }

  HALCONE_HOST_DEVICE void open_block() {
    course_.block = iteration_.next_block(plan_.iteration_limit - iterations());
    space_.method.set_schedule(course_.block.step_sizes, course_.block.epoch_iterations);
    space_.method.open_block(block(), space_.method);
    course_.check.measurement.first = *space_.method.first_motion;
    stage() = Stage::awaiting_iterations;
  }

  HALCONE_HOST_DEVICE void await_iterations(AwaitedIterations* awaited) {
    course_.report.awaited_iterations = block().plain_iterations();
    ThreadGroup{}.for_each(0, 1, [&](int) {
      PdhgVectors<Executor>& method = space_.method;
      awaited->sweeps = {method.template primal_step<true>(false), method.dual_step(false),
                         space_.variables.projector, space_.rows.projector};
      if (space_.objective.coupled) awaited->quadratic = method.quadratic_step(false);
      awaited->first_offset = block().first_plain();
      awaited->count = block().plain_iterations();
    });
  }

  HALCONE_HOST_DEVICE void close_block() {
    space_.method.first_motion.value = course_.check.measurement.first;  // perhaps of an earlier launch
    space_.method.close_block(block(), space_.method);
    course_.check = iteration_.account_for(course_.block, space_.method.measurement(block()));
    Check& check = course_.check;
    if (course_.acceptance.wants_componentwise(check, plan_.tolerances, true)) {
      const bool uses_floors = course_.acceptance.uses_floors != 0;
      const ComponentwiseTotals totals = space_.method.measure_componentwise(uses_floors);
      check.size = totals.size;
      check.componentwise = totals.figures(0, plan_.reading.sign * plan_.reading.constant,
                                           uses_floors ? plan_.objective_floor : 0);
      course_.acceptance.consider_floors(check, plan_.tolerances, 0);
    }
    course_.acceptance.progress.follow(check, plan_.tolerances);
    if (course_.acceptance.sets_record(check, plan_.tolerances)) space_.method.keep_as_best();
    stage() =
        course_.acceptance.worth_verifying(check, plan_.tolerances) ? Stage::offers_point : Stage::checked;
  }

  HALCONE_HOST_DEVICE void after_check() {
    if (std::isfinite(course_.check.error)) {
      course_.next_ray =
          course_.acceptance.starts_ray_search(iteration_.state.total_iterations) ? 0 : ray_candidates;
      stage() = Stage::seeking_ray;
    } else if (iteration_.recover()) {
      stage() = Stage::between_blocks;
    } else {
      stop(Status::numerical_error);
    }
  }

  HALCONE_HOST_DEVICE void seek_ray() {
    Report& report = course_.report;
    while (course_.next_ray < ray_candidates) {
      const RayMeasure measure = space_.method.try_ray(static_cast<RayCandidate>(course_.next_ray++));
      report.dual_ray = measure.dual.promising();
      report.primal_ray = measure.primal.promising();
      if (!report.dual_ray && !report.primal_ray) continue;
      stage() = Stage::offers_ray;
      return;
    }
    iteration_.consider_restart(course_.check);
    stage() = Stage::between_blocks;
    if (course_.acceptance.has_stalled(course_.check)) stop(Status::stalled);
  }

  HALCONE_HOST_DEVICE void stop(Status status) {
    course_.report.stopped_by = status;
    stage() = Stage::stopped;
  }

  static constexpr int ray_candidates = static_cast<int>(RayCandidate::point) + 1;

  const Plan& plan_;
  Workspace<ThreadGroup> space_;
  Course course_;
  Iterating iteration_;
};

template <class ThreadGroup>
HALCONE_HOST_DEVICE void finish_awaited_cones(const ThreadGroup& thread_group,
                                              const AwaitedIterations& awaited, Factor factor, int step) {
  const auto finish = [&](const auto& side, const ThreadGroupProjector& projector) {
    finish_cones(thread_group, side, projector, side.halpern_weight(awaited.first_offset + step), side.work,
                 side.state);
  };
  const auto& sweeps = awaited.sweeps;
  factor == Factor::transposed ? finish(sweeps.primal, sweeps.of_variables)
                               : finish(sweeps.dual, sweeps.of_rows);
}

template <class ThreadGroup>
HALCONE_HOST_DEVICE void perform(const ThreadGroupTask& task, const ThreadGroup& thread_group, int index) {
  const Slots& slots = task.slots;
  const Plan& plan = *slots.plan;
  const Order& order = slots.orders[index];
  if (task.multivector_step >= 0)
    return finish_awaited_cones(thread_group, slots.awaited[order.slot], task.factor, task.multivector_step);

  const Command command = order.command;
  double* memory =
      slots.workspaces + (command == Command::prepare ? 0 : order.slot + 1) * plan.workspace_size;
  if (command == Command::begin) {
    thread_group.for_each(0, static_cast<int>(plan.workspace_size),
                          [&](int i) { memory[i] = slots.workspaces[i]; });
    thread_group.sync();
  }
  ScenarioRun<ThreadGroup> run(plan, memory);
  if (command == Command::fetch) return run.fetch(order.which, slots.exchange + index * plan.point_size());
  if (command == Command::prepare) run.reset();
  if (command == Command::begin) run.load(slots.exchange + index * plan.input_size);
  if (command == (plan.has_own_matrices() ? Command::begin : Command::prepare)) run.choose_scales();
  if (command != Command::prepare) {
    command == Command::begin ? run.begin() : run.take_answer(order);
    run.iterate(task.most_iterations, slots.awaited + order.slot);
  }
  run.save(slots.reports + index);
}

}  // namespace halcone::batch
