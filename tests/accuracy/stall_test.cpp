// Every solve ends.
#include <algorithm>
#include <filesystem>

#include <halcone/solver.hpp>

#include "solver/accept/progress_watch.hpp"
#include "tests/solver/planted.hpp"
#include "tests/support/own_units.hpp"

namespace halcone::test {
namespace {

/// The iterations at which a solve whose error follows this function stalls; 0 if it has not by 10⁸.
template <class ErrorAfter>
double stalls_at(ErrorAfter error_after) {
  ProgressWatch watch;
  for (std::int64_t done = 256; done < 100'000'000; done += 256) {
    Check check;
    check.iterations = static_cast<double>(done);
    check.figures = {.primal_residual = error_after(check.iterations), .dual_residual = 0, .gap = 0};
    watch.follow(check, {1e-20, 1e-20});
    if (watch.has_stalled(check.iterations)) return check.iterations;
  }
  return 0;
}

TEST_CASE("Slow and steady progress is not a stall") {
  CHECK(stalls_at([](double done) { return 1 / std::sqrt(done); }) == 0);
  CHECK(stalls_at([](double) { return 1e-3; }) == Approx(500'000).epsilon(0.01));
  CHECK(stalls_at([](double) { return 1e-15; }) == Approx(10'000).epsilon(0.05));
}

TEST_CASE("A problem with no answer ends by itself, with a warning and a useful point") {
  const Method method = GENERATE(Method::automatic, Method::pdhg);
  for (const auto& entry : std::filesystem::directory_iterator(HALCONE_SOURCE_DIR "/instances/no-answer")) {
    if (entry.path().extension() == ".csv") continue;
    CAPTURE(entry.path());
    const Problem problem = read_problem(entry.path());
    const Solution solution = Solver(problem, {.device = Device::cpu, .method = method}).solve();
    if (solution.status == Status::primal_infeasible) {  // No ray is exact, but one can have eight digits.
      CHECK(entry.path().filename().string().starts_with("weakly-infeasible"));
      CHECK(verify(problem, solution).accepted);
      continue;
    }
    CHECK((solution.status == Status::stalled || solution.status == Status::optimal));
    CHECK(verify(problem, solution).accepted == (solution.status == Status::optimal));
    REQUIRE(solution.warnings.size() == 1);
    CHECK_THAT(solution.warnings.front(),
               ContainsSubstring(solution.status == Status::optimal ? "running away" : "has stopped"));
    CHECK(std::ranges::any_of(solution.primal, [](double value) { return std::fabs(value) > 1; }));
  }
}

TEST_CASE("A tolerance beyond double precision stalls at the solution, and always at the same iteration") {
  const Options options{
      .tolerance = 1e-30, .device = Device::cpu, .method = GENERATE(Method::automatic, Method::pdhg)};
  const Planted planted = plant({.rows = 10, .columns = 12, .per_column = 6});
  const Solution first = Solver(planted.problem, options).solve();
  REQUIRE(first.status == Status::stalled);
  CHECK(first.iterations < 100'000);
  CHECK(first.primal_objective == Approx(planted.objective).epsilon(1e-10));
  CHECK_THAT(first.warnings.at(0), ContainsSubstring("double precision"));
  CHECK(Solver(planted.problem, options).solve().iterations == first.iterations);
}

}  // namespace
}  // namespace halcone::test
