#include <cmath>

#include <halcone/solver.hpp>
#include <halcone/verify.hpp>

#include "tests/solver/planted.hpp"
#include "tests/support/hardware.hpp"
#include "tests/support/test.hpp"

namespace halcone::test {
namespace {

constexpr std::int64_t plenty = 2'000'000;

void reaches_planted_optima(Hardware hardware) {
  unsigned seed = 0;
  for (const Cones cones : {Cones::none, Cones::second_order, Cones::all}) {
    for (const Quadratic quadratic : {Quadratic::none, Quadratic::separable, Quadratic::mixed}) {
      for (const Sense sense : {Sense::minimize, Sense::maximize}) {
        const Planted planted =
            plant({.cones = cones, .quadratic = quadratic, .sense = sense, .seed = ++seed});
        const Options options = hardware.with(
            {.tolerance = 1e-8, .iteration_limit = plenty, .presolve = seed % 4 < 2, .method = Method::pdhg});
        const Solution solution = Solver(planted.problem, options).solve();
        CAPTURE(seed);
        REQUIRE(solution.status == Status::optimal);
        CHECK(solution.device == (hardware.device == Device::cuda ? "cuda" : "cpu"));
        CHECK(solution.primal_objective == Approx(planted.objective).epsilon(1e-6).margin(1e-6));
        CHECK(verify(planted.problem, solution, options).accepted);
      }
    }
  }
}

void proves(Status expected, const Problem& problem, Hardware hardware) {
  for (const bool presolve : {false, true}) {
    const Solution solution =
        Solver(problem,
               hardware.with({.iteration_limit = plenty, .presolve = presolve, .method = Method::pdhg}))
            .solve();
    REQUIRE(solution.status == expected);
    CHECK(verify(problem, solution).accepted);
    CHECK(std::isnan(solution.primal_objective));
  }
}

void finds_certificates(Hardware hardware) {
  Problem short_of_supply = tiny_lp();
  short_of_supply.variables.upper[1] = 0.25;
  proves(Status::primal_infeasible, short_of_supply, hardware);

  Problem endless = tiny_lp();
  endless.sense = Sense::maximize;
  proves(Status::dual_infeasible, endless, hardware);

  // (t, u, v) in a second-order cone, with t ≤ 2 and u + v ≥ 3.5
  Problem disc{.objective = {0, 1, 0}, .constraints = {2, 3, {0, 1, 2, 3}, {0, 1, 1}, {1, 1, 1}}};
  disc.variables.add_cone(ConeKind::second_order, 3);
  disc.rows.add_bounded(-infinity, 2);
  disc.rows.add_bounded(3.5, infinity);
  proves(Status::primal_infeasible, disc, hardware);

  disc.rows.upper[0] = infinity;
  proves(Status::dual_infeasible, disc, hardware);

  // (u + v)² bends every direction but u = −v, along which the cost still falls.
  disc.quadratic = {3, 3, {0, 0, 2, 4}, {1, 2, 1, 2}, {1, 1, 1, 1}};
  proves(Status::dual_infeasible, disc, hardware);

  disc.quadratic.values[0] = 2;
  CHECK(Solver(disc, hardware.with({.iteration_limit = plenty})).solve().status == Status::optimal);
}

void resumes_exactly(Hardware hardware) {
  const Problem problem = plant({.cones = Cones::all, .quadratic = Quadratic::mixed, .seed = 5}).problem;
  std::vector<Checkpoint> checkpoints;
  Options options = hardware.with(
      {.tolerance = 1e-9, .iteration_limit = plenty, .checkpoint_interval = 0, .method = Method::pdhg});
  options.on_checkpoint = [&](const Checkpoint& checkpoint) { checkpoints.push_back(checkpoint); };
  const Solution whole = Solver(problem, options).solve();
  REQUIRE(checkpoints.size() > 4);

  options.on_checkpoint = nullptr;
  for (const std::size_t index : {std::size_t{0}, checkpoints.size() / 2, checkpoints.size() - 1}) {
    Solver solver(problem, options);
    solver.resume(checkpoints[index]);
    const Solution resumed = solver.solve();
    CHECK(resumed.iterations == whole.iterations);
    CHECK(resumed.primal == whole.primal);
    CHECK(resumed.dual == whole.dual);
  }

  Checkpoint of_another_release = checkpoints.back();
  of_another_release.state = {{"unknown", {1, 2}}};
  Solver solver(problem, options);
  solver.resume(of_another_release);
  const Solution continued = solver.solve();
  CHECK(continued.status == Status::optimal);
  CHECK(continued.iterations > of_another_release.iterations);

  Problem other = problem;
  other.objective[0] += 1e-9;
  CHECK_THROWS_WITH(Solver(other, options).resume(checkpoints[0]), ContainsSubstring("another problem"));
  checkpoints[0].primal.clear();
  CHECK_THROWS_WITH(Solver(problem, options).resume(checkpoints[0]),
                    ContainsSubstring("primal vector has 0 entries"));
}

void polishes(Hardware hardware) {
  const Problem problem =
      plant({.rows = 300, .columns = 1500, .per_column = 2, .cones = Cones::small_second_order}).problem;
  Options options = hardware.with({.feasibility_tolerance = 1e-9,
                                   .gap_tolerance = 1e-2,
                                   .iteration_limit = plenty,
                                   .method = Method::pdhg});
  bool ended_in_polishing = false;  // Its checks have no figures.
  options.on_progress = [&](const Progress& progress) {
    ended_in_polishing = std::isnan(progress.gap);
    return true;
  };
  const Solution loose_gap = Solver(problem, options).solve();
  REQUIRE(loose_gap.status == Status::optimal);
  CHECK(ended_in_polishing);
  // With equal tolerances nothing is polished, so this finds when PDHG alone reaches the residuals.
  const auto infeasible = [](const Progress& progress) {
    return !(progress.primal_residual <= 1e-9 && progress.dual_residual <= 1e-9);
  };
  CHECK(
      loose_gap.iterations <
      Solver(problem, hardware.with({.tolerance = 1e-12, .on_progress = infeasible, .method = Method::pdhg}))
          .solve()
          .iterations);
  CHECK(loose_gap.primal_residual <= 1e-9);
  CHECK(loose_gap.dual_residual <= 1e-9);
  CHECK(verify(problem, loose_gap, options).accepted);
}

void does_everything_on(Hardware hardware) {
  SECTION("planted optima") { reaches_planted_optima(hardware); }
  SECTION("certificates") { finds_certificates(hardware); }
  SECTION("checkpoints") { resumes_exactly(hardware); }
  SECTION("a looser gap") { polishes(hardware); }
}

TEST_CASE("The CPU solves, proves, resumes and polishes") { does_everything_on({Device::cpu}); }

TEST_CASE("The GPU solves, proves, resumes and polishes", "[gpu]") {
  SKIP_WITHOUT_GPU();
  does_everything_on({Device::cuda, GENERATE(Products::fused, Products::cusparse)});
}

TEST_CASE("Duals and reduced costs are in the problem's own sense") {
  Problem problem = tiny_lp();
  const double sign = GENERATE(1.0, -1.0);
  if (sign < 0)
    problem = {.sense = Sense::maximize,
               .objective = {-1, -2},
               .constraints = problem.constraints,
               .rows = problem.rows,
               .variables = problem.variables};
  const Solution solution = Solver(problem, {.tolerance = 1e-9, .presolve = GENERATE(false, true)}).solve();
  CHECK(solution.primal_objective == Approx(sign * 2.5));
  CHECK(solution.dual_objective == Approx(sign * 2.5));
  CHECK(solution.dual.at(0) == Approx(sign * 2));
  CHECK(solution.reduced_costs.at(0) == Approx(-sign));
}

TEST_CASE("A problem that is nearly unbounded is not called so") {
  Problem problem{.objective = {-1e6, 0},
                  .constraints = {2, 2, {0, 2, 4}, {0, 1, 0, 1}, {1, -0.99999999, -1, 1}}};
  problem.variables.add_bounded(0, infinity, 2);
  problem.rows = {{-infinity, -infinity}, {0, 1e-6}};
  CHECK(Solver(problem, {.iteration_limit = 50'000, .presolve = false}).solve().status !=
        Status::dual_infeasible);
}

TEST_CASE("The epigraph of a large square is solved quickly") {
  Problem problem{.objective = {1}, .constraints = {3, 1, {0, 1}, {0}, {1}}};
  problem.variables.add_bounded(-infinity, infinity);
  problem.rows.add_cone(ConeKind::rotated_second_order, 3);
  problem.rows.lower = {0, -0.5, -1000};
  const Solution solution =
      Solver(problem, {.tolerance = 1e-8, .iteration_limit = 20'000, .method = Method::pdhg}).solve();
  CHECK(solution.status == Status::optimal);
  CHECK(solution.primal_objective == Approx(1e6));
}

TEST_CASE("Crossed bounds are their own certificate") {
  Problem problem = tiny_lp();
  problem.variables.lower[0] = 2;
  proves(Status::primal_infeasible, problem, {Device::cpu});
}

TEST_CASE("A solve repeats bit for bit with any number of threads") {
  const Problem problem =
      plant({.rows = 20000, .columns = 30000, .dense_lines = 2, .cones = Cones::second_order}).problem;
  const auto solve = [&](int threads) {
    return Solver(problem, {.iteration_limit = 70, .device = Device::cpu, .threads = threads}).solve();
  };
  const Solution alone = solve(1);
  const Solution shared = solve(3);
  CHECK(alone.primal == shared.primal);
  CHECK(alone.dual == shared.dual);
}

TEST_CASE("A limit or a callback ends the solve with its best point") {
  const Problem problem = plant({.rows = 200, .columns = 300}).problem;
  Options options{.tolerance = 1e-12, .device = Device::cpu, .presolve = false};
  Status expected = Status::iteration_limit;
  SECTION("no iterations") { options.iteration_limit = 0; }
  SECTION("some iterations") { options.iteration_limit = 77; }
  SECTION("no time") {
    options.time_limit = 0;
    expected = Status::time_limit;
  }
  SECTION("the callback") {
    options.on_progress = [](const Progress& progress) { return progress.iterations < 50; };
    expected = Status::interrupted;
  }
  const Solution solution = Solver(problem, options).solve();
  CHECK(solution.status == expected);
  if (expected == Status::iteration_limit) CHECK(solution.iterations == options.iteration_limit);
  const Verdict verdict = verify(problem, solution, {.tolerance = 1e9});
  CHECK(verdict.accepted);
  CHECK(verdict.gap == solution.gap);
}

TEST_CASE("An optimal start ends the solve at once, and so does solving again") {
  const Planted planted = plant({.cones = Cones::second_order, .sense = Sense::maximize});
  Solver solver(planted.problem, {.tolerance = 1e-6, .presolve = GENERATE(false, true)});
  solver.warm_start(planted.optimum.primal, planted.optimum.dual);
  CHECK(solver.solve().iterations <= 1);
  CHECK(solver.solve().iterations <= 1);
  CHECK_THROWS_WITH(solver.warm_start(std::vector<double>(2), {}), ContainsSubstring("2 entries"));
}

TEST_CASE("A long solve moves from the CPU to the GPU by itself", "[gpu]") {
  SKIP_WITHOUT_GPU();
  const Problem problem = plant({.rows = 20000, .columns = 30000}).problem;
  const auto solve = [&](std::int64_t steps) {
    return Solver(problem,
                  {.tolerance = 1e-300, .iteration_limit = steps, .presolve = false, .method = Method::pdhg})
        .solve();
  };
  const Solution brief = solve(512);
  const Solution lengthy = solve(8192);
  CHECK(brief.device == "cpu");
  CHECK(lengthy.device == "cuda");
  CHECK(lengthy.iterations == 8192);
  CHECK(lengthy.primal_residual < brief.primal_residual);
}

TEST_CASE("Asking for a GPU that is not there is an error") {
  if (kernels::probe_cuda().usable) return skip("there is a GPU");
  CHECK_THROWS_AS(Solver(tiny_lp(), {.device = Device::cuda}).solve(), DeviceError);
}

}  // namespace
}  // namespace halcone::test
