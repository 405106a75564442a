// What a program that holds solvers relies on: limits, callbacks, warm starts and threads.
#include <chrono>
#include <thread>

#include <halcone/solver.hpp>
#include <halcone/verify.hpp>

#include "solver/transform/presolve/presolve.hpp"
#include "tests/solver/planted.hpp"
#include "tests/support/test.hpp"

namespace halcone::test {
namespace {

using namespace std::chrono_literals;

void keeps_threads_apart(Device device) {
  const auto solve_twice = [&](unsigned seed) {
    const Problem problem =
        plant({.cones = Cones::all, .quadratic = static_cast<Quadratic>(seed % 3), .seed = seed}).problem;
    Solver solver(problem, {.tolerance = 1e-6, .device = device, .threads = 1 + static_cast<int>(seed % 2)});
    std::vector<Solution> solutions{solver.solve()};
    std::vector<double> raised = problem.objective;
    for (double& cost : raised) cost *= 1.01;
    solver.update_objective(raised);
    solutions.push_back(solver.solve());
    return solutions;
  };
  std::vector<std::vector<Solution>> together(8);
  {
    std::vector<std::jthread> threads;
    threads.reserve(together.size());
    for (unsigned seed = 0; seed < together.size(); ++seed)
      threads.emplace_back([&, seed] { together[seed] = solve_twice(seed); });
  }
  for (unsigned seed = 0; seed < together.size(); ++seed) {
    const std::vector<Solution> alone = solve_twice(seed);
    for (std::size_t k = 0; k < alone.size(); ++k) {
      CHECK(together[seed][k].status == Status::optimal);
      CHECK(together[seed][k].iterations == alone[k].iterations);
      CHECK(together[seed][k].primal == alone[k].primal);
      CHECK(together[seed][k].dual == alone[k].dual);
    }
  }
}

TEST_CASE("Eight solvers on eight threads give their single-threaded answers") {
  keeps_threads_apart(Device::cpu);
}

TEST_CASE("Eight solvers on eight threads share a GPU", "[gpu]") {
  SKIP_WITHOUT_GPU();
  keeps_threads_apart(Device::cuda);
}

// Only lower bounds on time are asserted, which a busy machine cannot break.
TEST_CASE("Each solve gets the whole of its limits") {
  constexpr double limit = 0.01;
  Solver solver(endless_problem(), {.tolerance = 1e-300, .time_limit = limit, .method = Method::pdhg});
  std::this_thread::sleep_for(40ms);
  for (int solve = 0; solve < 3; ++solve) {
    solver.warm_start({}, {});  // From a point far out, a ray can prove this problem infeasible.
    const auto start = std::chrono::steady_clock::now();
    CHECK(solver.solve().status == Status::time_limit);
    CHECK(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() >= limit - 1e-6);
  }
  solver.set_options({.tolerance = 1e-300, .iteration_limit = 100, .method = Method::pdhg});
  for (int solve = 0; solve < 3; ++solve) CHECK(solver.solve().iterations == 100);
}

TEST_CASE("A warm start goes through presolve") {
  Planted planted = plant(
      {.rows = 200, .columns = 300, .per_column = 2, .sense = GENERATE(Sense::minimize, Sense::maximize)});
  bool reduced = false;
  Options options{.tolerance = 1e-8, .method = Method::pdhg};
  options.on_message = [&](Severity, std::string_view text) {
    reduced = reduced || text.ends_with("remain");
  };
  const Solution cold = Solver(planted.problem, options).solve();
  REQUIRE(reduced);

  Solver solver(planted.problem, options);
  solver.warm_start(planted.optimum.primal, planted.optimum.dual);
  CHECK(solver.solve().iterations <= 1);

  for (double& value : planted.optimum.primal) value *= 1 + 1e-6;
  Solver nearly(planted.problem, options);
  nearly.warm_start(planted.optimum.primal, planted.optimum.dual);
  const Solution warm = nearly.solve();
  CHECK(warm.status == Status::optimal);
  CHECK(2 * warm.iterations < cold.iterations);
}

TEST_CASE("A callback stops a solve, and the next goes on from there") {
  std::vector<std::int64_t> heard;
  Options options{.tolerance = 1e-9};
  options.on_progress = [&](const Progress& progress) {
    heard.push_back(progress.iterations);
    return progress.iterations < 128;
  };
  Solver solver(plant({.rows = 200, .columns = 300}).problem, options);
  const Solution stopped = solver.solve();
  CHECK(stopped.status == Status::interrupted);
  CHECK(stopped.iterations == 128);
  CHECK(heard.back() == 128);

  solver.set_options({.tolerance = 1e-9, .iteration_limit = 0});
  CHECK(solver.solve().primal_objective == Approx(stopped.primal_objective).epsilon(1e-3));
  solver.set_options({.tolerance = 1e-9});
  CHECK(solver.solve().status == Status::optimal);
}

TEST_CASE("A callback is heard during a long presolve or set-up") {
  const Problem problem = plant({}).problem;
  CHECK_THROWS_AS(
      presolve(problem, std::chrono::steady_clock::time_point::max(), [] { throw Error("stop"); }), Error);

  Solver solver(problem,
                {.on_progress = [](const Progress&) { return false; },
                 .on_message = [](Severity, std::string_view) { std::this_thread::sleep_for(60ms); }});
  const Solution stopped = solver.solve();
  CHECK(stopped.status == Status::interrupted);
  CHECK(stopped.iterations == 0);
  CHECK(verify(problem, stopped, {.tolerance = 1e9}).accepted);
  solver.set_options({});
  CHECK(solver.solve().primal == Solver(problem).solve().primal);
}

}  // namespace
}  // namespace halcone::test
