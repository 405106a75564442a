#include "solver/batch/plan.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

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
  if (path != Path::blocks) {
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
                        const PowerWeights& weights, bool own_values, const Plan& plan, Memory& memory) {
  const std::vector<std::int32_t> cone_of = cone_indices(cones, matrix.rows());
  std::vector<kernels::Role> roles(cone_of.size());
  std::ranges::transform(cone_of, roles.begin(), [](std::int32_t cone) {
    return cone < 0 ? kernels::Role::box : kernels::Role::deferred;
  });
  return {matrix.rows(),
          kernels::place_lane_matrix(matrix, plan.thread_group.threads * plan.thread_group.blocks, memory),
          own_values,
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
  return field == Field::objective || field == Field::dual || field == Field::quadratic
             ? minimising_sign(problem)
             : 1;
}

/// Removes the bounds of the rows that are all noise. `values_of(field)` gives the problem's own data.
template <class ValuesOf>
void free_void_rows(const Noise& noise, Field field, const ValuesOf& values_of, double* values) {
  if (field != Field::row_lower && field != Field::row_upper) return;
  for (const FaintRow& faint : noise.faint_rows) {
    if (faint.is_void({values_of(Field::row_lower)[faint.row], values_of(Field::row_upper)[faint.row]}))
      values[faint.row] = field == Field::row_lower ? -infinity : infinity;
  }
}

/// Zeroes the values of the entries that `cleaned` lacks.
void clear_noise(const SparseMatrix& matrix, const SparseMatrix& cleaned, double* values) {
  for (std::int32_t j = 0; j < matrix.columns; ++j) {
    std::int64_t kept = cleaned.column_starts[j];
    for (std::int64_t k = matrix.column_starts[j]; k < matrix.column_starts[j + 1]; ++k) {
      const bool stays =
          kept < cleaned.column_starts[j + 1] && cleaned.row_indices[kept] == matrix.row_indices[k];
      kept += stays;
      if (!stays) values[k] = 0;
    }
  }
}

/// The pattern, with the places that MatrixPlan::own_values describes.
SparseMatrix numbered(SparseMatrix matrix) {
  std::iota(matrix.values.begin(), matrix.values.end(), 1.0);
  return matrix;
}

/// Returns false if the job stops first.
bool place_constraints(Job& job, Plan& plan, Memory& memory) {
  const Problem& problem = job.problem;
  const bool own = job.varies(Field::constraints);
  const SparseMatrix places = own ? numbered(problem.constraints) : SparseMatrix{};
  const kernels::RowsView columns = columns_as_rows(own ? places : job.noise().meant(problem.constraints));
  plan.variables =
      place_matrix(columns, problem.variables.cones, problem.variables.power_weights, own, plan, memory);
  if (job.poll()) return false;
  const kernels::OwnedRows rows = kernels::transpose(columns);
  if (job.poll()) return false;
  plan.rows = place_matrix(rows.view(), dual_cones(problem.rows.cones), problem.rows.power_weights, own, plan,
                           memory);
  return true;
}

void place_quadratic(const Job& job, Plan& plan, Memory& memory) {
  const Problem& problem = job.problem;
  const bool own = job.varies(Field::quadratic);
  const SplitQuadratic quadratic =
      own ? split_quadratic({.quadratic = numbered(problem.quadratic), .variables = problem.variables})
          : split_quadratic(problem);
  if (quadratic.coupled.nonzeros() > 0)
    plan.coupled = place_matrix(columns_as_rows(quadratic.coupled), {}, {}, own, plan, memory);
  plan.curved = !quadratic.separable.empty();
  plan.own_curvature = own && plan.curved;
  plan.curvature = place_compactly(quadratic.separable, memory);
}

}  // namespace

bool thread_groups_can_solve(const Job& job, const DeviceLimits& limits) {
  const Problem& problem = job.problem;
  // A thread group counts in 32 bits, and a workspace has up to 30 doubles for each entry.
  return problem_size(problem) < (1 << (job.matrices_vary() ? 27 : 30)) && longer_side(problem) < (1 << 25) &&
         kernels::jacobi_tiles(largest_semidefinite_order(problem)) <= most_jacobi_threads(limits);
}

Path best_path(const Job& job) {
  const Problem& problem = job.problem;
  constexpr std::size_t most_iterate_bytes = 200'000;
  constexpr std::int64_t greatest_size = 200'000;
  if (iterate_bytes(problem) <= most_iterate_bytes && problem_size(problem) <= greatest_size)
    return Path::blocks;
  return job.matrices_vary() ? Path::clusters : Path::multivectors;
}

std::optional<Plan> make_plan(Job& job, Path path, const DeviceLimits& limits, Memory& memory) {
  const Problem& problem = job.problem;
  Plan plan{.path = path,
            .thread_group = shape_thread_group(problem, path, limits),
            .reading = Reading::of(problem, job.options.norm),
            .tolerances = Tolerances::from(job.options),
            .iteration_limit = job.options.iteration_limit};
  if (!place_constraints(job, plan, memory)) return std::nullopt;
  place_quadratic(job, plan, memory);

  if (plan.tolerances.criterion == Criterion::componentwise) {
    Floors floors = find_floors(ProblemView(problem, job.options.threads));
    plan.variable_floors = place_compactly(std::move(floors.variables), memory);
    plan.row_floors = place_compactly(std::move(floors.rows), memory);
    // A shared problem with no objective has an infinite floor, which says nothing of the scenarios'
    // objectives.
    const bool is_placeholder =
        floors.objective == infinity && (job.varies(Field::objective) || job.varies(Field::quadratic));
    plan.objective_floor = is_placeholder ? 0 : floors.objective;
  }

  for (const Field field : all_fields) {
    Input& input = plan.inputs[field];
    // Which rows are all noise, and so lose their bounds, depends on the matrix.
    const bool follows_matrix =
        job.varies(Field::constraints) && (field == Field::row_lower || field == Field::row_upper);
    if (job.varies(field) || follows_matrix) {
      input.offset = plan.input_size;
      plan.input_size += length_of(field, problem);
      if (!is_matrix(field)) plan.vectors_size = plan.input_size;
    } else if (!is_matrix(field)) {
      std::vector<double> values = times(sign_of(field, problem), job.shared(field));
      free_void_rows(
          job.noise(), field, [&](Field side) -> auto& { return job.shared(side); }, values.data());
      input.shared = place_compactly(std::move(values), memory);
    }
  }
  plan.workspace_size = Workspace<kernels::SoloTeam>(plan, nullptr).executor.used();
  return plan;
}

void pack_inputs(const Job& job, Worker& worker, const Plan& plan, std::size_t scenario, double* inputs) {
  const bool own_matrix = job.varies(Field::constraints);
  const Noise own_noise = own_matrix ? Noise::find(job.formulate(worker, scenario).original) : Noise{};
  for (const Field field : all_fields) {
    if (plan.input(field).offset < 0) continue;
    double* to = inputs + plan.input(field).offset;
    const std::vector<double>& values = job.values(scenario, field);
    if (values.empty()) std::fill_n(to, length_of(field, job.problem), 0);
    std::ranges::transform(values, to,
                           [sign = sign_of(field, job.problem)](double value) { return sign * value + 0.0; });
    free_void_rows(
        own_matrix ? own_noise : job.noise(),
        field, [&](Field side) -> auto& { return job.values(scenario, side); }, to);
    if (field == Field::constraints && own_noise.cleaned)
      clear_noise(job.problem.constraints, *own_noise.cleaned, to);
  }
}

}  // namespace halcone::batch
