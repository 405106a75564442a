// When the floors are found, and what polishing does without them.
#include "solver/verify/floors.hpp"

#include <halcone/solver.hpp>
#include <halcone/verify.hpp>

#include "instances/generate.hpp"
#include "solver/pipeline/run.hpp"
#include "tests/support/test.hpp"

namespace halcone::test {
namespace {

TEST_CASE("Floors that are found ahead equal those found on demand, even if the search is stopped") {
  Problem problem = instances::generate("flow", 2).problem;
  FloorsCache cache;
  cache.start_search({problem, 2});
  SECTION("The search runs to its end") {}
  SECTION("It is stopped") { cache.stop_search(); }
  SECTION("The problem changes") {
    cache.forget();
    CHECK_FALSE(cache.is_searching());
    for (double& cost : problem.objective) cost *= 1000;
  }
  const Floors expected = find_floors(problem);
  const Floors& found = cache.get(problem);
  CHECK((found.rows == expected.rows));
  CHECK((found.variables == expected.variables));
  CHECK(found.objective == expected.objective);
}

/// PDHG on a flow, whose worst rows lag. Its checks do not use the floors, as on a GPU, which puts them off.
struct LaggingFlow {
  explicit LaggingFlow(Device device)
      : backend(device == Device::cuda ? make_cuda_backend(problem) : make_cpu_backend(problem, 1)) {
    REQUIRE(backend->choose_scales(Deadline::max()));
    run.emplace(formulation, *backend, options, controller, schedule);
    run->start_at({}, 0);
    while (run->pdhg.iterations() < 2048) advance();
  }

  /// Returns the fixed-point error after one more block.
  double advance() {
    const Check check = run->pdhg.advance(controller.poll());
    run->pdhg.consider_restart(check, infinity);
    return check.error;
  }

  const Problem problem = instances::generate("flow", 2).problem;
  const Options options{.feasibility_tolerance = 1e-8, .gap_tolerance = 1e-2, .method = Method::pdhg};
  const Formulation formulation{.original = problem, .threads = 1};
  Controller controller{options, 0};
  FinishSchedule schedule;
  std::unique_ptr<Backend> backend;
  std::optional<Run> run;
};

void polishes_before_the_floors_are_used(Device device) {
  LaggingFlow polished(device), untouched(device);
  std::optional<Point> point;
  while (!point) {
    // An attempt leaves the iteration as it found it.
    REQUIRE(polished.advance() == untouched.advance());
    const Point latest = polished.backend->download(Stored::latest);
    REQUIRE_FALSE(polished.run->acceptor.verify(latest));
    point = polished.run->polisher.run();
    REQUIRE((polished.backend->download(Stored::latest).primal == latest.primal));
  }
  CHECK(polished.run->acceptor.verify(*point));
}

TEST_CASE("Polishing brings in the floors when rows cannot pass without them") {
  polishes_before_the_floors_are_used(Device::cpu);
}

TEST_CASE("Polishing on the GPU brings in the floors when rows cannot pass without them", "[gpu]") {
  SKIP_WITHOUT_GPU();
  polishes_before_the_floors_are_used(Device::cuda);
}

TEST_CASE("A GPU solve gives the same answer whether or not spare threads find its floors", "[gpu]") {
  SKIP_WITHOUT_GPU();
  Problem problem = instances::generate("flow", 12).problem;
  for (double& cost : problem.objective) cost *= 1e6;
  Options options{.tolerance = 1e-6, .iteration_limit = 200'000, .device = Device::cuda, .threads = 1};
  options.method = Method::pdhg;
  options.presolve = GENERATE(false, true);
  const Solution alone = Solver(problem, options).solve();
  REQUIRE(alone.status == Status::optimal);
  REQUIRE(alone.iterations > Parameters::longest_host_delay);
  options.threads = 4;
  const Solution helped = Solver(problem, options).solve();
  CHECK(helped.iterations == alone.iterations);
  CHECK((helped.primal == alone.primal));
  CHECK(verify(problem, helped, options).accepted);
}

}  // namespace
}  // namespace halcone::test
