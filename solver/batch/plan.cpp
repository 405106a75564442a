#include "solver/batch/plan.hpp"

#include <algorithm>
#include <bit>

#include "solver/batch/workspace.hpp"
#include "solver/core/host_algebra.hpp"

namespace halcone::batch {
namespace {

using kernels::Memory;

int largest_semidefinite_order(const Problem& problem) {
  std::int32_t largest = 0;
  for (const Domain* domain : {&problem.variables, &problem.rows}) {
    for (const Cone& cone : domain->cones) {
      if (cone.kind == ConeKind::semidefinite) largest = std::max(largest, cone.size);
    }
  }
  return kernels::SemidefiniteCone::order(largest);
}

std::int64_t longer_side(const Problem& problem) {
  return std::max(problem.variables.size(), problem.rows.size());
}

/// The memory for the variables, the rows, and one product with A or Aᵀ.
std::size_t iterate_bytes(const Problem& problem) {
  return sizeof(double) * (longer_side(problem) + problem.variables.size() + problem.rows.size());
}

int power_of_two_from(std::int64_t wanted, int least, int most) {
  return static_cast<int>(
      std::bit_ceil(static_cast<unsigned>(std::clamp<std::int64_t>(wanted, least, most))));
}

/// The most threads of a block whose semidefinite projections fit in the device's shared memory.
int most_jacobi_threads(const DeviceLimits& limits) {
  int threads = kernels::most_block_threads;
  while (threads > kernels::thread_group_lanes &&
         kernels::jacobi_shared_bytes(threads) > limits.scratch_bytes)
    threads /= 2;
  return threads;
}

ThreadGroupShape shape_thread_group(const Problem& problem, Path path, const DeviceLimits& limits) {
  // Each thread repeats the scalar work, so fewer threads get through a large batch sooner.
  constexpr int entries_per_thread = 8;
  constexpr int nonzeros_per_thread = 64;
  const std::int64_t wanted =
      std::max(longer_side(problem) / entries_per_thread,
               (problem.constraints.nonzeros() + problem.quadratic.nonzeros()) / nonzeros_per_thread);
  const int tiles = kernels::jacobi_tiles(largest_semidefinite_order(problem));
  ThreadGroupShape thread_group;
  thread_group.threads =
      power_of_two_from(std::max<std::int64_t>(wanted, tiles), kernels::thread_group_lanes,
                        tiles > 0 ? most_jacobi_threads(limits) : kernels::most_block_threads);
  thread_group.scratch_bytes = tiles > 0 ? kernels::jacobi_shared_bytes(thread_group.threads) : 0;
  if (path == Path::multivectors) {
    // A cluster's barriers are slower than a block's, so each block gets several rounds of work.
    thread_group.blocks =
        power_of_two_from(wanted / (4 * thread_group.threads), 1, limits.blocks_per_thread_group);
  } else if (thread_group.scratch_bytes + iterate_bytes(problem) <= limits.scratch_bytes) {
    thread_group.iterate_offset = static_cast<int>(thread_group.scratch_bytes / sizeof(double));
    thread_group.scratch_bytes += iterate_bytes(problem);
  }
  return thread_group;
}

MatrixPlan place_matrix(const kernels::RowsView& matrix, const std::vector<Cone>& cones,
                        const PowerWeights& weights, const Plan& plan, Memory& memory) {
  const std::vector<std::int32_t> cone_of = cone_indices(cones, matrix.rows());
  std::vector<kernels::Role> roles(cone_of.size());
  std::ranges::transform(cone_of, roles.begin(), [](std::int32_t cone) {
    return cone < 0 ? kernels::Role::box : kernels::Role::deferred;
  });
  return {matrix.rows(),
          kernels::place_lane_matrix(matrix, plan.thread_group.threads * plan.thread_group.blocks, memory),
          plan.path == Path::multivectors ? kernels::place_multivector_matrix(matrix, roles, memory)
                                          : kernels::MultivectorMatrix{},
          kernels::place_thread_group_cones(cones, weights, plan.thread_group.threads, memory),
          memory.place(roles).data(),
          memory.place(cone_of),
          memory.place(rotated_starts(cones))};
}

/// An empty `values` stands for a vector of zeros.
kernels::CompactView place_compactly(std::vector<double> values, Memory& memory) {
  if (!is_uniform(values)) return {memory.place(values).data()};
  values.resize(1);
  return {memory.place(values).data(), 0, values.front()};
}

/// The sign that converts a field to that of the equivalent minimisation.
double sign_of(Field field, const Problem& problem) {
  return field == Field::objective || field == Field::dual_start ? minimising_sign(problem) : 1;
}

/// Removes the bounds of the rows that are all noise. `values_of(field)` gives the problem's own data.
template <class ValuesOf>
void free_void_rows(const Job& job, Field field, const ValuesOf& values_of, double* values) {
  if (field != Field::row_lower && field != Field::row_upper) return;
  for (const FaintRow& faint : job.noise().faint_rows) {
    if (faint.is_void({values_of(Field::row_lower)[faint.row], values_of(Field::row_upper)[faint.row]}))
      values[faint.row] = field == Field::row_lower ? -infinity : infinity;
  }
}

}  // namespace

bool thread_groups_can_solve(const Problem& problem, const DeviceLimits& limits) {
  // A thread group counts in 32 bits, and a workspace has up to 30 doubles for each entry.
  return problem_size(problem) < (1 << 30) && longer_side(problem) < (1 << 25) &&
         kernels::jacobi_tiles(largest_semidefinite_order(problem)) <= most_jacobi_threads(limits);
}

Path best_path(const Problem& problem) {
  constexpr std::size_t most_iterate_bytes = 200'000;
  constexpr std::int64_t greatest_size = 200'000;
  return iterate_bytes(problem) <= most_iterate_bytes && problem_size(problem) <= greatest_size
             ? Path::blocks
             : Path::multivectors;
}

std::optional<Plan> make_plan(Job& job, Path path, const DeviceLimits& limits, Memory& memory) {
  const Problem& problem = job.problem;
  Plan plan{.path = path,
            .thread_group = shape_thread_group(problem, path, limits),
            .reading = Reading::of(problem, job.options.norm),
            .tolerances = Tolerances::from(job.options),
            .iteration_limit = job.options.iteration_limit};
  const kernels::RowsView columns = columns_as_rows(job.noise().meant(problem.constraints));
  plan.variables =
      place_matrix(columns, problem.variables.cones, problem.variables.power_weights, plan, memory);
  if (job.poll()) return std::nullopt;
  const kernels::OwnedRows rows = kernels::transpose(columns);
  if (job.poll()) return std::nullopt;
  plan.rows =
      place_matrix(rows.view(), dual_cones(problem.rows.cones), problem.rows.power_weights, plan, memory);
  const SplitQuadratic quadratic = split_quadratic(problem);
  if (quadratic.coupled.nonzeros() > 0)
    plan.coupled = place_matrix(columns_as_rows(quadratic.coupled), {}, {}, plan, memory);
  plan.curved = !quadratic.separable.empty();
  plan.curvature = place_compactly(quadratic.separable, memory);

  if (plan.tolerances.criterion == Criterion::componentwise) {
    Floors floors = find_floors(ProblemView(problem, job.options.threads));
    plan.variable_floors = place_compactly(std::move(floors.variables), memory);
    plan.row_floors = place_compactly(std::move(floors.rows), memory);
    plan.objective_floor = floors.objective;
  }

  for (const Field field : all_fields) {
    Input& input = plan.inputs[static_cast<int>(field)];
    if (job.varies(field)) {
      input.offset = plan.input_size;
      plan.input_size += job.length(field);
    } else {
      std::vector<double> values = times(sign_of(field, problem), job.shared(field));
      free_void_rows(
          job, field, [&](Field side) -> auto& { return job.shared(side); }, values.data());
      input.shared = place_compactly(std::move(values), memory);
    }
  }
  plan.workspace_size = Workspace<kernels::SoloTeam>(plan, nullptr).executor.used();
  return plan;
}

void pack_inputs(const Job& job, const Plan& plan, std::size_t scenario, double* inputs) {
  for (const Field field : all_fields) {
    if (plan.input(field).offset < 0) continue;
    double* to = inputs + plan.input(field).offset;
    const std::vector<double>& values = job.values(scenario, field);
    if (values.empty()) std::fill_n(to, job.length(field), 0);
    std::ranges::transform(values, to,
                           [sign = sign_of(field, job.problem)](double value) { return sign * value + 0.0; });
    free_void_rows(
        job, field, [&](Field side) -> auto& { return job.values(scenario, side); }, to);
  }
}

}  // namespace halcone::batch
