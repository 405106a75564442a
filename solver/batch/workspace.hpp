// One scenario's memory on a device. Each launch makes these views of it afresh.
#pragma once

#include "solver/accept/acceptance_state.hpp"
#include "solver/backend/pdhg_vectors.hpp"
#include "solver/batch/tasks.hpp"
#include "solver/batch/thread_group_executor.hpp"

namespace halcone::batch {

/// The scalars that a scenario keeps from launch to launch.
struct Course {
  Report report;
  ScaledNorms norms;
  IterationState iteration;
  AcceptanceState acceptance;
  IterationBlock block;
  Check check;
  int next_ray = 0;  ///< the RayCandidate that a search has come to
};

template <class ThreadGroup>
struct Workspace {
  using Executor = ThreadGroupExecutor<ThreadGroup>;

  HALCONE_HOST_DEVICE Workspace(const Plan& plan, double* memory)
      : executor(plan, memory),
        course(executor.template zeros<Course>(1).data()),
        inputs(executor.template zeros<double>(plan.vectors_size).data()),
        own_curvature(plan.own_curvature ? executor.template zeros<double>(plan.variables.size).data()
                                         : nullptr),
        transposed(executor.make_matrix(plan.variables)),
        matrix(executor.make_matrix(plan.rows)),
        variables(executor, transposed, plan.variables.size, plan.variables.roles != nullptr,
                  executor.make_projector(transposed)),
        rows(executor, matrix, plan.rows.size, plan.rows.roles != nullptr, executor.make_projector(matrix)),
        objective(view(plan, Field::objective), plan.curved,
                  own_curvature ? kernels::CompactView{own_curvature} : plan.curvature),
        matrices{variables.projector, rows.projector},
        scaler(executor, variables, index(plan.variables), rows, index(plan.rows), objective),
        method(executor, matrices, scaler) {
    variables.lower = Compact<Executor>(view(plan, Field::variable_lower));
    variables.upper = Compact<Executor>(view(plan, Field::variable_upper));
    rows.lower = Compact<Executor>(view(plan, Field::row_lower));
    rows.upper = Compact<Executor>(view(plan, Field::row_upper));
    variables.floors = Compact<Executor>(plan.variable_floors);
    rows.floors = Compact<Executor>(plan.row_floors);
    if (plan.coupled.size > 0)
      objective.coupled.emplace(executor, executor.make_matrix(plan.coupled), plan.coupled.size);
  }

  HALCONE_HOST_DEVICE kernels::CompactView view(const Plan& plan, Field field) const {
    return inputs ? plan.input(field).view(inputs) : plan.input(field).shared;
  }

  HALCONE_HOST_DEVICE static ConeIndex<Executor> index(const MatrixPlan& side) {
    return {side.cones.cones.size(), &side.cones, side.cone_of, side.rotated};
  }

  Executor executor;
  Course* course;
  double* inputs;
  double* own_curvature;
  typename Executor::Matrix transposed, matrix;
  Side<Executor> variables, rows;
  Objective<Executor> objective;
  typename Executor::MatrixPair matrices;
  Scaler<Executor> scaler;
  PdhgVectors<Executor> method;
};

}  // namespace halcone::batch
