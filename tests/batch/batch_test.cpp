#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <thread>

#include <halcone/solver.hpp>
#include <halcone/verify.hpp>

#include "solver/batch/scheduler.hpp"
#include "solver/pipeline/pipeline.hpp"
#include "tests/batch/host_device.hpp"
#include "tests/batch/support.hpp"
#include "tests/solver/planted.hpp"
#include "tests/support/own_units.hpp"
#include "tests/support/test.hpp"

using namespace halcone;
using namespace halcone::test;

/// Defines a test that runs for each `way`.
#define TEST_EACH_WAY(function, name)                                             \
  static void function(Way way);                                                  \
  TEST_CASE(name) {                                                               \
    const Way way = GENERATE(Way::cpu, Way::host_blocks, Way::host_multivectors); \
    CAPTURE(way);                                                                 \
    function(way);                                                                \
  }                                                                               \
  TEST_CASE(name " on the GPU", "[gpu]") {                                        \
    SKIP_WITHOUT_GPU();                                                           \
    const Way way = GENERATE(Way::gpu_blocks, Way::gpu_multivectors);             \
    CAPTURE(way);                                                                 \
    function(way);                                                                \
  }                                                                               \
  static void function(Way way)

namespace {

const Options accurate{.tolerance = 1e-6,
                       .iteration_limit = 200'000,
                       .device = Device::cpu,
                       .presolve = false,
                       .method = Method::pdhg};
const Options endless{.tolerance = 1e-300, .device = Device::cpu, .method = Method::pdhg};

Batch small_batch(int scenarios) {
  return vary(plant({.rows = 12, .columns = 16, .cones = Cones::small_second_order, .seed = 3}).problem,
              scenarios);
}

void require_verified(const Batch& batch, const std::vector<Solution>& solutions, Status status) {
  REQUIRE(solutions.size() == batch.scenarios.size());
  for (std::size_t k = 0; k < solutions.size(); ++k) {
    CAPTURE(k);
    REQUIRE(solutions[k].status == status);
    const Verdict verdict = verify(batch.instance(k), solutions[k], accurate);
    REQUIRE(verdict.primal_objective == solutions[k].primal_objective);
    REQUIRE(verdict.dual_residual == solutions[k].dual_residual);
  }
}

/// Of a lone run on the GPU that never pauses to rescale its cones.
std::int64_t steps_without_rescaling(const Problem& problem, const Options& options) {
  const Formulation formulation{problem, nullptr, options.threads};
  const auto backend = make_cuda_backend(problem);
  REQUIRE(backend->choose_scales(Deadline::max()));
  Controller controller(options, 0);
  FinishSchedule schedule;
  Run run(formulation, *backend, options, controller, schedule);
  run.start_at({}, 0);
  iterate(run, std::numeric_limits<std::int64_t>::max());
  return run.pdhg.iterations();
}

/// The same method takes about as many steps, although rounding sends it another way. A batch that shares a
/// GPU never rescales its cones, so where the solver does, the steps are those of a run that does not.
void compare_with_solver(const Batch& batch, const std::vector<Solution>& solutions,
                         const Options& options = accurate) {
  REQUIRE(solutions.size() == batch.scenarios.size());
  double steps_ratio = 1;
  for (std::size_t k = 0; k < solutions.size(); ++k) {
    CAPTURE(k);
    bool rescaled = false;
    Options watched = options;
    watched.on_message = [&](Severity, std::string_view message) {
      rescaled |= message.starts_with("Rescaling cones");
    };
    const Solution alone = Solver(batch.instance(k), watched).solve();
    REQUIRE(solutions[k].status == alone.status);
    const Verdict verdict = verify(batch.instance(k), solutions[k], options);
    INFO(verdict.reason);
    REQUIRE(verdict.accepted);
    if (alone.status == Status::optimal)
      REQUIRE(solutions[k].primal_objective ==
              Approx(alone.primal_objective).epsilon(100 * options.tolerance).scale(1));
    const std::int64_t steps = rescaled && options.device == Device::cuda
                                   ? steps_without_rescaling(batch.instance(k), options)
                                   : alone.iterations;
    steps_ratio *= (32.0 + solutions[k].iterations) / (32.0 + steps);
  }
  CHECK(std::pow(steps_ratio, 1.0 / solutions.size()) < 1.5);
}

}  // namespace

TEST_EACH_WAY(mixed, "a batch agrees with Solver on mixed cones and objectives") {
  const Shape shapes[] = {
      {.sense = Sense::maximize},
      {.rows = 50, .columns = 30, .cones = Cones::small_second_order, .quadratic = Quadratic::separable},
      {.cones = Cones::all, .seed = 2},
      {.cones = Cones::all, .quadratic = Quadratic::mixed, .sense = Sense::maximize, .seed = 5},
      {.rows = 90, .columns = 150, .dense_lines = 2, .cones = Cones::second_order, .seed = 4},
  };
  for (const Shape& shape : shapes) {
    CAPTURE(&shape - shapes);
    const Batch batch = vary(plant(shape).problem, 4);
    compare_with_solver(batch, batch.solve(way, accurate));
  }
}

TEST_EACH_WAY(every_cone, "every cone has its optima and certificates") {
  using enum ConeKind;
  const std::pair<ConeKind, int> cones[] = {
      {second_order, 5}, {second_order, 1100},  {rotated_second_order, 40},
      {exponential, 3},  {dual_exponential, 3}, {power, 3},
      {power, 5},        {dual_power, 3},       {dual_power, 20},
      {semidefinite, 6}, {semidefinite, 91}};
  for (const auto& cone : cones) {
    for (const bool on_rows : {false, true}) {
      CAPTURE(cone.first, cone.second, on_rows);
      const Batch batch = around_cone(cone.first, cone.second, on_rows);
      const std::vector<Solution> solutions = batch.solve(way, accurate);
      compare_with_solver(batch, solutions);
      CHECK(solutions[0].status == Status::optimal);
      CHECK(solutions[1].status == Status::primal_infeasible);
      CHECK(solutions[2].status == Status::optimal);
      CHECK(solutions[3].status == Status::dual_infeasible);
    }
  }
}

TEST_EACH_WAY(branching, "branching candidates may be infeasible or have crossed bounds") {
  const Batch batch{tiny_lp(),
                    {{.variable_upper = {1, infinity}},
                     {.variable_lower = {2, 0}},
                     {.variable_upper = {1, 0}},
                     {.row_upper = {1}},
                     {.objective = {1, -1}},
                     {}}};
  const std::vector<Solution> solutions = batch.solve(way, accurate);
  compare_with_solver(batch, solutions);
  CHECK(solutions[0].primal_objective == Approx(3).epsilon(1e-5));
  for (const int k : {1, 2, 3}) CHECK(solutions[k].status == Status::primal_infeasible);
  CHECK(solutions[1].dual == std::vector<double>{0});
  CHECK(solutions[2].dual.at(0) > 0);
  CHECK(solutions[4].status == Status::dual_infeasible);
  CHECK(solutions[5].dual.at(0) == Approx(2).epsilon(1e-4));
}

TEST_EACH_WAY(independence,
              "an answer depends on neither the threads nor the memory nor the other scenarios") {
  Batch batch = small_batch(19);
  batch.scenarios[5].primal_start.assign(batch.problem.variables.size(), 1e300);  // overflows
  Options options = accurate;
  options.iteration_limit = 2000;
  options.threads = 1;
  const std::vector<Solution> together = batch.solve(way, options);
  options.threads = 3;
  std::ranges::reverse(batch.scenarios);
  const std::vector<Solution> in_chunks = batch.solve(way, options, 150'000);
  for (std::size_t k = 0; k < together.size(); ++k)
    CHECK(same_bits(together[k], in_chunks[together.size() - 1 - k]));
  CHECK(same_bits(Batch{batch.problem, {{}}}.solve(way, options).at(0), together[0]));
  CHECK(together[0].iterations != together[1].iterations);
  CHECK(together[5].status == Status::numerical_error);
}

TEST_EACH_WAY(warm_starts, "a scenario starts where it is told to") {
  Batch batch =
      vary(plant({.cones = Cones::all, .quadratic = Quadratic::mixed, .sense = Sense::maximize}).problem, 3);
  const std::vector<Solution> cold = batch.solve(way, accurate);
  batch.scenarios[0].primal_start = cold[0].primal;
  batch.scenarios[0].dual_start = cold[0].dual;
  batch.scenarios[1].primal_start = cold[1].primal;
  const std::vector<Solution> warm = batch.solve(way, {.tolerance = 1e-4});
  require_verified(batch, warm, Status::optimal);
  CHECK(warm[0].iterations == 1);
  CHECK(warm[2].iterations > 1);
}

TEST_EACH_WAY(limits, "limits end a batch with each scenario's best point") {
  const Batch batch = small_batch(5);
  for (const std::int64_t limit : {0, 1, 2, 3, 77}) {
    Options options = endless;
    options.iteration_limit = limit;
    const std::vector<Solution> solutions = batch.solve(way, options);
    require_verified(batch, solutions, Status::iteration_limit);
    for (const Solution& solution : solutions) CHECK(solution.iterations == limit);
  }
  const Batch slow{endless_problem(), std::vector<Scenario>(50)};
  for (const double limit : {0.0, 0.02}) {
    Options options = endless;
    options.time_limit = limit;
    const std::vector<Solution> solutions = slow.solve(way, options, 100'000);
    require_verified(slow, solutions, Status::time_limit);
    CHECK(solutions[0].seconds.total >= limit);
  }
}

TEST_CASE("a batch that has run out of time does not go on to measure many costly starts") {
  Batch batch{around_cone(ConeKind::semidefinite, 200 * 201 / 2, false).problem, std::vector<Scenario>(50)};
  const std::vector<double> start(batch.problem.objective.size(), 1.0);
  batch.scenarios.back().primal_start = start;
  const std::vector<Solution> solutions = batch.solve(Way::cpu, {.time_limit = 0});
  REQUIRE(solutions.size() == 50);
  for (const Solution& solution : solutions) {
    CHECK(solution.status == Status::time_limit);
    CHECK(std::isnan(solution.primal_residual));
    CHECK(std::ssize(solution.dual) == batch.problem.rows.size());
  }
  CHECK((solutions.back().primal == start));
}

TEST_EACH_WAY(progress, "the calling thread hears of progress and can stop the batch") {
  const Batch batch{endless_problem(), std::vector<Scenario>(5)};
  std::vector<std::int64_t> heard;
  bool elsewhere = false;
  Options options = endless;
  options.threads = 3;
  options.on_progress = [&, caller = std::this_thread::get_id()](const Progress& progress) {
    elsewhere = elsewhere || std::this_thread::get_id() != caller;
    heard.push_back(progress.iterations);
    return progress.iterations < 500;
  };
  require_verified(batch, batch.solve(way, options), Status::interrupted);
  CHECK_FALSE(elsewhere);
  CHECK(std::ranges::is_sorted(heard));
  CHECK(std::ranges::count_if(heard, [](std::int64_t steps) { return steps >= 500; }) == 1);

  options.on_progress = [](const Progress& progress) {
    return progress.iterations < 500 ? true : throw std::domain_error("mine");
  };
  CHECK_THROWS_AS(batch.solve(way, options), std::domain_error);
}

TEST_EACH_WAY(rejections, "a point that the host rejects is never called optimal") {
  // At the level of rounding, the device's figures and the host's disagree.
  const Batch batch = small_batch(8);
  const Options options{.tolerance = 2e-16, .iteration_limit = 4000, .method = Method::pdhg};
  const std::vector<Solution> solutions = batch.solve(way, options);
  for (std::size_t k = 0; k < solutions.size(); ++k) {
    CHECK((solutions[k].status == Status::optimal) ==
          verify(batch.instance(k), solutions[k], options).accepted);
    if (solutions[k].status == Status::iteration_limit) CHECK(solutions[k].iterations == 4000);
  }
}

TEST_EACH_WAY(nothing, "batches and problems may be empty") {
  CHECK(Batch{tiny_lp(), {}}.solve(way, {}).empty());
  Batch batch{{.objective_constant = 7}, {{}, {}}};
  compare_with_solver(batch, batch.solve(way, accurate));

  batch.problem.variables.add_bounded(1, infinity);
  batch.problem.constraints = SparseMatrix::from_triplets(0, 1, {});
  batch.problem.objective = {1};
  batch.scenarios[1].objective = {-1};
  compare_with_solver(batch, batch.solve(way, accurate));

  batch = {{.constraints = SparseMatrix::from_triplets(1, 0, {})}, {{}, {.row_lower = {0.5}}}};
  batch.problem.rows.add_bounded(-1, 1);
  compare_with_solver(batch, batch.solve(way, accurate));
}

TEST_CASE("a scenario whose point or ray is rejected goes on iterating") {
  const batch::Path path = GENERATE(batch::Path::blocks, batch::Path::multivectors);
  for (const Scenario& scenario :
       {Scenario{}, Scenario{.variable_upper = {1, 0}}, Scenario{.objective = {1, -1}}}) {
    const Batch one{tiny_lp(), {scenario}};
    const auto solve = [&](int spoilt_answers) {
      const auto device = make_host_device(1 << 20, spoilt_answers);
      batch::Job job(one.problem, one.scenarios, accurate);
      batch::BatchScheduler(job, *device, path).solve();
      return job.finish("cpu").at(0);
    };
    const Solution at_once = solve(0);
    const Solution later = solve(3);
    CHECK(later.status == at_once.status);
    CHECK(later.iterations > at_once.iterations);
    CHECK(verify(one.instance(0), later, accurate).accepted);
  }
}

TEST_CASE("on the CPU a scenario gets exactly a new Solver's answer") {
  const Batch batch = vary(plant({.cones = Cones::all, .quadratic = Quadratic::mixed}).problem, 5);
  Options alone = accurate;
  alone.method = GENERATE(Method::pdhg, Method::automatic, Method::interior_point);
  const std::vector<Solution> solutions =
      solve_batch(batch.problem, batch.scenarios, {.tolerance = 1e-6, .threads = 2, .method = alone.method});
  for (std::size_t k = 0; k < solutions.size(); ++k) {
    CHECK(same_bits(solutions[k], Solver(batch.instance(k), alone).solve()));
    CHECK(solutions[k].device == "cpu");
  }
}

TEST_CASE("the first invalid scenario is named with its index") {
  const auto refusal = [](const Scenario& bad) -> std::string {
    Problem problem = tiny_lp();
    problem.rows.add_cone(ConeKind::second_order, 2);
    problem.constraints.rows = 3;
    try {
      solve_batch(problem, std::vector<Scenario>{{}, {}, bad, {.objective = {1}}}, {.threads = 4});
    } catch (const InvalidInput& error) {
      return error.what();
    }
    return "accepted";
  };
  CHECK(refusal({.objective = {1, no_value}}) == "scenario 2: the cost of variable 1 is nan");
  CHECK_THAT(refusal({.objective = {1e200, 1}}), ContainsSubstring("scenario 2: the cost of variable 0"));
  CHECK_THAT(refusal({.variable_upper = {1}}),
             ContainsSubstring("scenario 2: ") && ContainsSubstring("1 upper"));
  CHECK(refusal({.variable_lower = {0, infinity}}) == "scenario 2: the lower bound of variable 1 is inf");
  CHECK_THAT(refusal({.row_upper = {3, infinity, 1}}), ContainsSubstring("scenario 2: row 2 is in a cone"));
  CHECK(refusal({.dual_start = {0, infinity, 0}}) == "scenario 2: entry 1 of the dual start is inf");
  CHECK_THAT(refusal({.primal_start = {0}}), ContainsSubstring("scenario 2: the primal start has 1"));
  CHECK_THROWS_AS(solve_batch({.objective = {1}}, {}), InvalidInput);
  CHECK_THROWS_AS(solve_batch({}, {}, {.tolerance = 0}), InvalidInput);
}

TEST_CASE("a batch that asks for a missing GPU is refused") {
  CHECK_THROWS_AS(solve_batch(tiny_lp(), std::vector<Scenario>(1), {.device = Device::cuda, .gpu = 1000}),
                  DeviceError);
}

TEST_CASE("solve_batch picks the GPU's path by the problem", "[gpu][large]") {
  SKIP_WITHOUT_GPU();
  const auto solve = [](const Batch& batch, const char* how) {
    CAPTURE(how);
    std::string said;
    Options options{.tolerance = 1e-4,
                    .iteration_limit = 50'000,
                    .device = Device::cuda,
                    .presolve = false,
                    .method = Method::pdhg};
    options.on_message = [&](Severity, std::string_view message) { said += message; };
    const std::vector<Solution> solutions = solve_batch(batch.problem, batch.scenarios, options);
    CHECK_THAT(said, ContainsSubstring(how));
    CHECK(solutions.at(0).device == "cuda");
    CHECK(same_bits(solve_batch(batch.problem, std::span(batch.scenarios).last(1), options).at(0),
                    solutions.back()));
    compare_with_solver(batch, solutions, options);
  };
  solve(around_cone(ConeKind::semidefinite, 64 * 65 / 2, true), "a block of threads");
  solve(around_cone(ConeKind::semidefinite, 65 * 66 / 2, true), "one scenario after another");
  solve(
      vary(plant({.rows = 2000, .columns = 3000, .cones = Cones::all, .quadratic = Quadratic::mixed}).problem,
           3),
      "a block of threads");
  Shape large{
      .rows = 9000, .columns = 12'000, .dense_lines = 1, .cones = Cones::all, .quadratic = Quadratic::mixed};
  solve(vary(plant(large).problem, 2), "sparse-times-dense");

  // These have clusters for thread groups.
  solve(around_cone(ConeKind::second_order, 70'000, true), "sparse-times-dense");
  large.rows = 30'000;
  large.columns = 70'000;
  solve(vary(plant(large).problem, 1), "sparse-times-dense");
}

TEST_EACH_WAY(own_units, "No claim of a batch about a model in its own units is wrong") {
  const Options options{.iteration_limit = 4096, .device = Device::cpu};
  int claims = 0;
  for (const KnownModel& model : own_units_models())
    claims += model.check_claim(Batch{model.problem(), {{}}}.solve(way, options).front(), options);
  CHECK(claims >= 40);
}
