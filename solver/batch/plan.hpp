// What all the scenarios of a batch share on a device, and how the work on them is laid out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/batch/lane_matrix.hpp"
#include "kernels/batch/multivector_matrix.hpp"
#include "kernels/batch/thread_group_cones.hpp"
#include "solver/batch/job.hpp"
#include "solver/pdhg/iteration.hpp"
#include "solver/verify/tolerances.hpp"

namespace halcone::batch {

enum class Path {
  blocks,        ///< Each scenario's thread group takes all of its iterations.
  clusters,      ///< The same, for a large problem, whose thread group has several blocks.
  multivectors,  ///< Thread groups take the checks; sparse-times-dense kernels take the rest.
};

/// A scenario's thread group.
struct ThreadGroupShape {
  int threads = kernels::thread_group_lanes;  ///< in each block
  int blocks = 1;
  std::size_t scratch_bytes = 0;

  /// The offset in the scratch memory, in doubles, at which the iterate is kept between checks; negative if
  /// it does not fit there.
  int iterate_offset = -1;
};

struct DeviceLimits {
  int blocks_per_thread_group = 1;
  std::size_t scratch_bytes = 0;
};

/// Costs, bounds, a start or a matrix's values: shared, or at `offset` among each scenario's own inputs.
struct Input {
  kernels::CompactView shared;
  std::int64_t offset = -1;

  HALCONE_HOST_DEVICE kernels::CompactView view(const double* own) const {
    kernels::CompactView result = shared;
    if (offset >= 0) result = {own + offset, 1, 0};
    return result;
  }
};

/// Aᵀ, A or the coupled part of Q, with the cones over its rows.
struct MatrixPlan {
  std::int32_t size = 0;
  kernels::LaneMatrix lanes;

  /// Each scenario has its own values. The lanes' values then say which goes where, as places that count from
  /// 1, with 0 for padding. So do the plan's curvatures.
  bool own_values = false;

  kernels::MultivectorMatrix multivectors;  ///< only on that path
  kernels::ThreadGroupCones cones;
  const kernels::Role* roles = nullptr;
  std::span<std::int32_t> cone_of, rotated;  ///< as in a ConeIndex
};

/// The matrix that a part of an iteration multiplies by.
enum class Factor : std::uint8_t { transposed, constraints, quadratic };

struct Plan {
  Path path = Path::blocks;
  ThreadGroupShape thread_group;
  MatrixPlan variables, rows, coupled;
  bool curved = false;
  kernels::CompactView curvature;
  bool own_curvature = false;
  ByField<Input> inputs;  ///< of a minimisation
  std::int64_t input_size = 0;
  std::int64_t vectors_size = 0;  ///< of the inputs before the matrices' values
  Reading reading;
  Tolerances tolerances{};

  // These floors are the shared problem's. They only tell a scenario when to offer its point, which the host
  // then verifies with the scenario's own.
  kernels::CompactView variable_floors, row_floors;
  double objective_floor = 0;

  std::int64_t iteration_limit = 0;
  std::int64_t workspace_size = 0;  ///< of a scenario, in doubles

  HALCONE_HOST_DEVICE const Input& input(Field field) const { return inputs[field]; }
  HALCONE_HOST_DEVICE bool has_own_matrices() const { return input_size > vectors_size; }

  HALCONE_HOST_DEVICE const MatrixPlan& matrix_of(Factor factor) const {
    return factor == Factor::transposed ? variables : factor == Factor::constraints ? rows : coupled;
  }
  HALCONE_HOST_DEVICE std::int64_t point_size() const { return variables.size + rows.size; }

  /// A multivector of variables, and then one of rows, each with room for the pieces of long rows.
  HALCONE_HOST_DEVICE std::int64_t variable_multivector_size() const {
    const std::size_t pieces = std::max(rows.multivectors.pieces.size(), coupled.multivectors.pieces.size());
    return kernels::MultivectorMatrix::place(variables.size + pieces, 0);
  }
  HALCONE_HOST_DEVICE std::int64_t multivector_pair_size() const {
    return variable_multivector_size() +
           kernels::MultivectorMatrix::place(rows.size + variables.multivectors.pieces.size(), 0);
  }
};

/// Whether thread groups can hold the problem's indices and project its cones.
bool thread_groups_can_solve(const Job& job, const DeviceLimits& limits);

/// Chooses from the problem's structure and whether its matrices vary, so that a scenario's answer does not
/// depend on the others' data.
Path best_path(const Job& job);

/// Returns nothing if the job stops first.
std::optional<Plan> make_plan(Job& job, Path path, const DeviceLimits& limits, kernels::Memory& memory);

/// Writes the `input_size` values that are a scenario's own.
void pack_inputs(const Job& job, Worker& worker, const Plan& plan, std::size_t scenario, double* inputs);

}  // namespace halcone::batch
