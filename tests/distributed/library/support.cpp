#include "tests/distributed/library/support.hpp"

#include <halcone/solver.hpp>
#include <halcone/verify.hpp>

namespace halcone::test {
namespace {

struct Range {
  std::int32_t begin, end;
};

/// Unequal on purpose, and ending between cones.
Range range_of(const Domain& domain, Division division) {
  const auto boundary = [&](int rank) {
    const int ranks = world().count();
    if (division == Division::all_on_last_rank && rank < ranks) return 0;
    std::int32_t entry = domain.size() * rank * rank / (ranks * ranks);
    for (const Cone& cone : domain.cones) {
      if (cone.start < entry && entry < cone.start + cone.size) entry = cone.start + cone.size;
    }
    return entry;
  };
  return {boundary(world().index()), boundary(world().index() + 1)};
}

std::vector<double> slice(const std::vector<double>& values, Range range) {
  return {values.begin() + range.begin, values.begin() + range.end};
}

Domain slice(const Domain& domain, Range range) {
  Domain part{slice(domain.lower, range), slice(domain.upper, range), {}, domain.power_weights};
  for (Cone cone : domain.cones) {
    if (cone.start < range.begin || cone.start >= range.end) continue;
    cone.start -= range.begin;
    part.cones.push_back(cone);
  }
  return part;
}

SparseMatrix slice(const SparseMatrix& matrix, Range rows, Range columns) {
  std::vector<Triplet> entries;
  for (std::int32_t j = columns.begin; j < columns.end; ++j) {
    for (std::int64_t k = matrix.column_starts[j]; k < matrix.column_starts[j + 1]; ++k) {
      const std::int32_t i = matrix.row_indices[k];
      if (i >= rows.begin && i < rows.end)
        entries.push_back({i - rows.begin, j - columns.begin, matrix.values[k]});
    }
  }
  return SparseMatrix::from_triplets(rows.end - rows.begin, columns.end - columns.begin, entries);
}

struct RunningMpi {
  RunningMpi() { MPI_Init(nullptr, nullptr); }
  ~RunningMpi() { MPI_Finalize(); }
};

}  // namespace

const distributed::World& world() {
  static const RunningMpi mpi;
  static const distributed::World all(MPI_COMM_WORLD);
  return all;
}

bool on_last_rank() { return world().index() == world().count() - 1; }

ProblemShare share_of(const Problem& problem, Division division) {
  const Range columns = range_of(problem.variables, division);
  const Range rows = range_of(problem.rows, division);
  const Range all_columns{0, problem.variables.size()};
  const Range block_rows = division == Division::by_rows ? rows : Range{0, problem.rows.size()};
  const Range block_columns = division == Division::by_rows ? all_columns : columns;
  Problem part{.sense = problem.sense,
               .objective = slice(problem.objective, columns),
               .objective_constant = problem.objective_constant,
               .constraints = slice(problem.constraints, block_rows, block_columns),
               .rows = slice(problem.rows, rows),
               .variables = slice(problem.variables, columns)};
  if (problem.quadratic.nonzeros() > 0) part.quadratic = slice(problem.quadratic, all_columns, columns);
  if (division == Division::all_on_last_rank && !on_last_rank()) return {};
  return {part, block_rows.begin, block_columns.begin};
}

Solution gathered(Solution solution) {
  for (std::vector<double>* part : {&solution.primal, &solution.dual, &solution.reduced_costs})
    *part = world().concatenated(*part);
  return solution;
}

Solution check_against_one_process(const Problem& problem, const Options& options, Division division) {
  Solution solution =
      gathered(DistributedSolver(MPI_COMM_WORLD, share_of(problem, division), options).solve());
  Options alone = options;
  alone.device = Device::cpu;
  alone.threads = 1;
  const Solution expected = Solver(problem, alone).solve();
  CHECK(solution.status == expected.status);
  CHECK(solution.device == (options.device == Device::cuda ? "cuda" : "cpu"));
  CHECK(solution.iterations == world().gather(solution.iterations).front());
  const Verdict verdict = verify(problem, solution, options);
  INFO(verdict.reason);
  CHECK(verdict.accepted);
  if (expected.status != Status::optimal) return solution;

  const double margin =
      100 * options.gap_tolerance.value_or(options.tolerance) * (1 + std::fabs(expected.primal_objective));
  CHECK(solution.primal_objective == Approx(expected.primal_objective).epsilon(0).margin(margin));
  CHECK(solution.primal_objective == world().gather(solution.primal_objective).front());
  CHECK(solution.dual_objective == Approx(verdict.dual_objective).epsilon(1e-11));
  CHECK(solution.primal_residual == Approx(verdict.primal_residual).margin(1e-13));
  CHECK(solution.dual_residual == Approx(verdict.dual_residual).margin(1e-13));
  return solution;
}

}  // namespace halcone::test
