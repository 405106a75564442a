// Whole solves with the interior-point method, and the choice between the methods.
#include <algorithm>
#include <numeric>

#include <halcone/batch.hpp>
#include <halcone/solver.hpp>

#include "solver/finish/finish_schedule.hpp"
#include "solver/interior_point/analysis.hpp"
#include "tests/solver/planted.hpp"
#include "tests/support/own_units.hpp"

namespace halcone::test {
namespace {

/// The nearest convex sequence to a wave. Second differences make it very badly conditioned.
Problem convex_regression(int points) {
  std::vector<Triplet> differences, squares;
  Problem problem;
  for (int j = 0; j < points; ++j) {
    problem.objective.push_back(-std::sqrt(1.0 * j / points) - 0.1 * std::sin(j));
    squares.push_back({j, j, 1});
    if (j + 2 < points) differences.insert(differences.end(), {{j, j, 1}, {j, j + 1, -2}, {j, j + 2, 1}});
  }
  problem.constraints = SparseMatrix::from_triplets(points - 2, points, differences);
  problem.quadratic = SparseMatrix::from_triplets(points, points, squares);
  problem.variables.add_bounded(-infinity, infinity, points);
  problem.rows.add_bounded(0, infinity, points - 2);
  return problem;
}

/// The largest sum of entries of a matrix with a unit diagonal, which is order². The cone is on the variables
/// or, in the dual, on the rows.
Problem largest_correlations(int order, bool on_rows) {
  std::vector<Triplet> entries;
  std::vector<double> ones;
  for (int j = 0; j < order; ++j) {
    const auto diagonal = static_cast<int>(ones.size());
    entries.push_back(on_rows ? Triplet{diagonal, j, 1} : Triplet{j, diagonal, 1});
    ones.push_back(1);
    ones.insert(ones.end(), order - j - 1, std::sqrt(2.0));
  }
  const auto size = static_cast<int>(ones.size());
  Problem problem{
      .sense = on_rows ? Sense::minimize : Sense::maximize,
      .objective = on_rows ? std::vector<double>(order, 1.0) : ones,
      .constraints = SparseMatrix::from_triplets(on_rows ? size : order, on_rows ? order : size, entries)};
  (on_rows ? problem.rows : problem.variables).add_cone(ConeKind::semidefinite, size);
  if (on_rows) {
    problem.rows.lower = ones;
    problem.variables.add_bounded(-infinity, infinity, order);
  } else {
    problem.rows.add_bounded(1, 1, order);
  }
  return problem;
}

TEST_CASE("Short second-order cones on rows and on variables can share entries of the matrix") {
  constexpr int size = 12;
  Problem problem;
  std::vector<Triplet> entries;
  for (int j = 0; j < size; ++j) {
    problem.objective.push_back(std::sin(3.0 * j));
    for (int i = 0; i < size; ++i)
      entries.push_back({i, j, i % 4 == 0 ? 0 : std::cos(i * j + j * j) + (i == j)});
  }
  for (int k = 0; k < size; k += 3)
    entries.push_back({size, problem.variables.add_cone(ConeKind::second_order, 3), 1});
  problem.constraints = SparseMatrix::from_triplets(size + 1, size, entries);
  for (int k = 0; k < size; k += 4) problem.rows.lower[problem.rows.add_cone(ConeKind::second_order, 4)] = -1;
  problem.rows.add_bounded(-infinity, 10);
  const Options options{
      .tolerance = 1e-8, .iteration_limit = 20, .presolve = false, .method = Method::interior_point};
  const Solution solution = Solver(problem, options).solve();
  CHECK(solution.status == Status::optimal);
  CHECK(solution.primal_objective < 0);
}

void reaches_planted_optima(Device device) {
  unsigned seed = 0;
  for (const Cones cones : {Cones::none, Cones::second_order, Cones::all}) {
    for (const Quadratic quadratic : {Quadratic::none, Quadratic::separable, Quadratic::mixed}) {
      for (const Sense sense : {Sense::minimize, Sense::maximize}) {
        const Planted planted =
            plant({.cones = cones, .quadratic = quadratic, .sense = sense, .seed = ++seed});
        const Options options{.tolerance = 1e-7,
                              .iteration_limit = 60,
                              .device = device,
                              .presolve = seed % 4 < 2,
                              .method = Method::interior_point};
        const Solution solution = Solver(planted.problem, options).solve();
        CAPTURE(seed);
        REQUIRE(solution.status == Status::optimal);
        CHECK(solution.method == Method::interior_point);
        CHECK(solution.primal_objective == Approx(planted.objective).epsilon(1e-6).margin(1e-6));
        CHECK(verify(planted.problem, solution, options).accepted);
      }
    }
  }
}

void answers_models_in_own_units(Device device) {
  for (const Method method : {Method::automatic, Method::interior_point}) {
    const Options options{.iteration_limit = 20'000, .device = device, .method = method};
    for (const KnownModel& model : own_units_models()) {
      CAPTURE(model.file, method);
      CHECK(model.check_claim(Solver(model.problem(), options).solve(), options));
    }
  }
}

TEST_CASE("The interior-point method reaches planted optima with every cone") {
  reaches_planted_optima(Device::cpu);
}

TEST_CASE("With the finish, every model in its own units gets its right answer") {
  answers_models_in_own_units(Device::cpu);
}

TEST_CASE("The finish takes over from PDHG on the GPU", "[gpu]") {
  SKIP_WITHOUT_GPU();
  reaches_planted_optima(Device::cuda);
  answers_models_in_own_units(Device::cuda);
  const Solution large =
      Solver(largest_correlations(520, true), {.device = Device::cuda, .method = Method::interior_point})
          .solve();
  CHECK(large.method == Method::interior_point);
  CHECK(large.primal_objective == Approx(520 * 520).epsilon(1e-4));
}

TEST_CASE("A semidefinite cone is eliminated, whether it is on the rows or on the variables") {
  const Problem problem = largest_correlations(40, GENERATE(false, true));
  CHECK(interior::Analysis(problem, 1e9, false, kernels::never_stop).layout.unknowns() == 40);
  const Solution solution =
      Solver(problem, {.tolerance = 1e-8, .iteration_limit = 30, .method = Method::interior_point}).solve();
  CHECK(solution.status == Status::optimal);
  CHECK(solution.primal_objective == Approx(1600).epsilon(1e-7));
}

TEST_CASE("The embedding gives certificates") {
  Problem problem = tiny_lp();
  const Status expected = GENERATE(Status::primal_infeasible, Status::dual_infeasible);
  if (expected == Status::primal_infeasible) problem.variables.upper[1] = 0.25;
  if (expected == Status::dual_infeasible) problem.sense = Sense::maximize;
  const Solution solution = Solver(problem, {.presolve = false, .method = Method::interior_point}).solve();
  CHECK(solution.status == expected);
  CHECK(solution.method == Method::interior_point);
  CHECK(verify(problem, solution).accepted);
}

TEST_CASE("Bounds that stand for infinity do not draw the solution out to them") {
  // Any x ≥ 1 is optimal with y = 0.
  Problem problem{.objective = {0, 1}, .constraints = {1, 2, {0, 1, 2}, {0, 0}, {1, 1}}};
  problem.variables.add_bounded(0, 1e9, 2);
  problem.rows.add_bounded(1, 1e9);
  const Solution solution = Solver(problem, {.presolve = false, .method = Method::interior_point}).solve();
  REQUIRE(solution.status == Status::optimal);
  CHECK(solution.primal[0] < 1e3);
}

TEST_CASE("A direction that only distant bounds limit is not followed") {
  Problem problem{
      .objective = {1, -4, 4, 0, 0},
      .constraints = {
          3, 5, {0, 1, 3, 6, 7, 9}, {0, 0, 1, 0, 1, 2, 2, 1, 2}, {1, -4, -3, 2, 2, -2, 3, -5, 3}}};
  const double far = GENERATE(1e9, 1e15);
  problem.variables.add_bounded(-far, far, 5);
  problem.variables.lower[2] = 0;
  problem.rows = {{-4, -41, 24}, {far, far, far}};
  const Solution solution = Solver(problem, {.presolve = GENERATE(true, false),
                                             .method = GENERATE(Method::automatic, Method::interior_point)})
                                .solve();
  REQUIRE(solution.status == Status::optimal);
  CHECK(solution.primal_objective == Approx(-4).epsilon(1e-4));
  CHECK(std::ranges::max(solution.primal) < 1e6);
}

TEST_CASE("The default hands a hard problem over, and leaves an easy one to PDHG") {
  const Problem hard = convex_regression(300);
  const Solution finished = Solver(hard, {.device = Device::cpu}).solve();
  REQUIRE(finished.status == Status::optimal);
  CHECK(finished.method == Method::interior_point);

  const Solution alone =
      Solver(hard,
             {.iteration_limit = 10 * finished.iterations, .device = Device::cpu, .method = Method::pdhg})
          .solve();
  CHECK(alone.status == Status::iteration_limit);
  CHECK(alone.method == Method::pdhg);

  const Problem filling =
      plant({.rows = 2000, .columns = 3000, .per_column = 8, .quadratic = Quadratic::separable}).problem;
  const Solution chosen = Solver(filling, {.tolerance = 1e-3, .device = Device::cpu}).solve();
  CHECK(chosen.method == Method::pdhg);
  CHECK(chosen.primal ==
        Solver(filling, {.tolerance = 1e-3, .device = Device::cpu, .method = Method::pdhg}).solve().primal);
}

TEST_CASE("An answer is taken to eight digits where two more steps will do") {
  const Problem problem = plant({}).problem;
  const Solution solution = Solver(problem, {.method = Method::interior_point}).solve();
  CHECK(verify(problem, solution, {.tolerance = 1e-8}).accepted);
}

TEST_CASE(
    "A random matrix or a large dense block is ordered only after a long solve, and a forecast moves the "
    "handover") {
  const Problem chain = convex_regression(30'000);
  const Problem random = plant({.rows = 15'000, .columns = 30'000}).problem;
  CHECK(FinishSchedule{}.repays_analysis({.done = 2e8, .remaining = infinity}, chain));
  CHECK_FALSE(FinishSchedule{}.repays_analysis({.done = 2e8, .remaining = 1e6}, chain));
  CHECK_FALSE(FinishSchedule{}.repays_analysis({.done = 2e8, .remaining = infinity}, random));
  CHECK(FinishSchedule{}.repays_analysis({.done = 2e10, .remaining = infinity}, random));

  Problem curved = largest_correlations(130, false);
  CHECK(FinishSchedule{}.repays_analysis({.done = 2e8, .remaining = infinity}, curved));
  const std::vector<Triplet> square{{0, 0, -1}};
  curved.quadratic = SparseMatrix::from_triplets(curved.variables.size(), curved.variables.size(), square);
  CHECK_FALSE(FinishSchedule{}.repays_analysis({.done = 2e8, .remaining = infinity}, curved));

  const FinishSchedule schedule{.step_work = 1};
  CHECK(schedule.repays_finish({.done = 5, .remaining = infinity}));
  CHECK_FALSE(schedule.repays_finish({.done = 5, .remaining = 10}));
  CHECK_FALSE(schedule.repays_finish({.done = 15, .remaining = 1}));
}

TEST_CASE("A problem is not factored in too little memory") {
  const Problem problem = plant({.rows = 2000, .columns = 3000, .per_column = 8}).problem;
  const interior::Analysis cramped(problem, 1e7, false, kernels::never_stop);
  CHECK(cramped.factorization == nullptr);
  CHECK(cramped.step_work == infinity);
  CHECK(interior::Analysis(problem, 1e9, false, kernels::never_stop).factorization != nullptr);
}

TEST_CASE("The interior-point method repeats bit for bit with any number of threads") {
  for (const Problem& problem :
       {plant({.rows = 700, .columns = 900, .per_column = 10}).problem, largest_correlations(200, true)}) {
    const auto solve = [&](int threads) {
      return Solver(problem, {.iteration_limit = 2,
                              .device = Device::cpu,
                              .threads = threads,
                              .method = Method::interior_point})
          .solve();
    };
    const Solution alone = solve(1);
    CHECK(alone.method == Method::interior_point);
    CHECK(alone.dual == solve(3).dual);
  }
}

TEST_CASE("A solve that is stopped during the finish has its best point, and resumes as an unbroken one") {
  const Problem problem = convex_regression(300);
  std::vector<std::int64_t> steps;
  Options options{.tolerance = 1e-8, .device = Device::cpu};
  options.on_progress = [&](const Progress& progress) {
    if (progress.method == Method::interior_point) steps.push_back(progress.iterations);
    return true;
  };
  const Solution whole = Solver(problem, options).solve();
  REQUIRE(steps.size() > 6);
  CHECK(steps.back() == whole.iterations);

  Checkpoint last;
  options.on_progress = nullptr;
  Options broken = options;
  broken.on_checkpoint = [&](const Checkpoint& checkpoint) { last = checkpoint; };
  const std::int64_t stop_at = GENERATE(true, false) ? steps.front() - 1 : steps[steps.size() - 4];
  const Status reason = GENERATE(Status::iteration_limit, Status::interrupted);
  if (reason == Status::iteration_limit) broken.iteration_limit = stop_at;
  if (reason == Status::interrupted)
    broken.on_progress = [&](const Progress& progress) { return progress.iterations < stop_at; };
  const Solution stopped = Solver(problem, broken).solve();
  CHECK(stopped.status == reason);
  CHECK(stopped.iterations == stop_at);
  CHECK(stopped.method == (stop_at < steps.front() ? Method::pdhg : Method::interior_point));
  CHECK(last.primal == stopped.primal);

  Solver resumed(problem, options);
  resumed.resume(last);
  const Solution continued = resumed.solve();
  CHECK(continued.iterations == whole.iterations);
  CHECK(continued.primal == whole.primal);

  // PDHG alone cannot use the attempt, but keeps its best point.
  Solver without(problem,
                 {.tolerance = 1e-8, .iteration_limit = 32, .device = Device::cpu, .method = Method::pdhg});
  without.resume(last);
  if (stopped.method == Method::interior_point) CHECK(without.solve().primal == stopped.primal);

  // A state that does not fit starts the attempt again.
  last.state["interior slacks"] = {1};
  resumed.resume(last);
  CHECK(resumed.solve().status == Status::optimal);
}

TEST_CASE("A time limit ends a long factorization") {
  const Problem problem = plant({.rows = 12'000, .columns = 20'000, .per_column = 10}).problem;
  const Solution solution = Solver(problem, {.time_limit = 0.5,
                                             .device = Device::cpu,
                                             .threads = 1,
                                             .presolve = false,
                                             .method = Method::interior_point})
                                .solve();
  CHECK(solution.status == Status::time_limit);
  CHECK(solution.iterations == 0);
}

TEST_CASE("PDHG carries on when the interior-point method can get no further") {
  std::vector<Method> methods;
  Options options{
      .tolerance = 1e-30, .iteration_limit = 600, .device = Device::cpu, .method = Method::interior_point};
  options.on_progress = [&](const Progress& progress) {
    methods.push_back(progress.method);
    return true;
  };
  const Planted planted = plant({});
  const Solution solution = Solver(planted.problem, options).solve();
  CHECK(solution.status == Status::iteration_limit);
  CHECK(methods.front() == Method::interior_point);
  CHECK(methods.back() == Method::pdhg);
  CHECK(solution.primal_objective == Approx(planted.objective).epsilon(1e-9));
}

TEST_CASE("Re-solves and batches use the finish") {
  Problem problem = convex_regression(200);
  const Options options{.tolerance = 1e-7,
                        .iteration_limit = 5000,
                        .device = Device::cpu,
                        .presolve = false,
                        .method = GENERATE(Method::automatic, Method::interior_point)};
  Solver solver(problem, options);
  REQUIRE(solver.solve().status == Status::optimal);
  const std::vector<Scenario> scenarios{{.objective = times(-1, problem.objective)}, {}};
  const std::vector<Solution> batch = solve_batch(problem, scenarios, options);
  solver.update_objective(scenarios[0].objective);
  const Solution again = solver.solve();
  REQUIRE(again.status == Status::optimal);
  CHECK(batch[0].primal_objective == Approx(again.primal_objective).epsilon(1e-6));
  CHECK(batch[1].status == Status::optimal);
  CHECK(batch[1].method == Method::interior_point);
}

}  // namespace
}  // namespace halcone::test
