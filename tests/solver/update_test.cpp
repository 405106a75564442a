#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <random>
#include <stdexcept>

#include <halcone/solver.hpp>
#include <halcone/verify.hpp>

#include "solver/core/host_algebra.hpp"
#include "tests/solver/planted.hpp"
#include "tests/support/hardware.hpp"
#include "tests/support/test.hpp"

namespace halcone::test {
namespace {

using Numbers = std::vector<double>;

bool is_decided(Status status) { return status == Status::optimal || is_certificate(status); }

/// Changes a problem's costs and bounds at random, gently and grossly.
class Meddler {
 public:
  Meddler(Problem problem, unsigned seed) : first_(std::move(problem)), random_(seed) {}

  int pick(int count) { return static_cast<int>(random_() % count); }

  void change(Problem& problem) {
    if (pick(2) == 0) problem = first_;
    if (pick(3) == 0) return change_costs(problem.objective);
    change_bounds(pick(2) == 0 ? problem.rows : problem.variables);
  }

 private:
  double signed_unit() { return (pick(2001) - 1000) / 1000.0; }

  void change_costs(Numbers& costs) {
    const int way = pick(6);
    for (double& cost : costs) {
      const double noise = signed_unit();
      cost = std::array{cost * (1 + 0.01 * noise), cost + noise, cost * 1e3, cost * 1e-3, 0.0, 1.0}.at(way);
    }
  }

  void change_bounds(Domain& domain) {
    const DomainView view(domain, 1);
    const int way = pick(7);
    const int chosen = pick(domain.size());
    for (int i = 0; i < domain.size(); ++i) {
      double& lower = domain.lower[i];
      double& upper = domain.upper[i];
      if (way == 0) {
        const double shift = 0.02 * signed_unit();
        lower += shift;
        upper += shift;
      } else if (view.in_cone(i)) {
        continue;
      } else if (way == 1) {
        lower = std::max(lower, -20.0);
        upper = std::min(upper, 20.0);
      } else if (way == 2 && pick(4) == 0) {
        upper = infinity;
      } else if (way == 3 && pick(4) == 0) {
        lower = upper = view.bounds(i).clamp(0);
      } else if (way == 4 && i == chosen) {
        lower = 1;
        upper = 0;
      } else if (way == 5 && i == chosen) {
        lower = upper = 1e3;
      } else if (way == 6) {
        lower = -1;
        upper = 1;
      }
    }
  }

  Problem first_;
  std::mt19937 random_;
};

void update_to(const Problem& problem, Solver& solver) {
  solver.update_objective(problem.objective);
  solver.update_variable_bounds(problem.variables.lower, problem.variables.upper);
  solver.update_row_bounds(problem.rows.lower, problem.rows.upper);
}

/// Leaves the solver as a solve does that is stopped, that throws or that meets a limit.
void cut_short(Solver& solver, int way) {
  const Options usual = solver.options();
  Options options = usual;
  options.on_progress = [way](const Progress& progress) {
    if (way == 0 && progress.iterations > 40) throw std::runtime_error("from the callback");
    return way != 1 || progress.iterations <= 40;
  };
  options.iteration_limit = 700;
  if (way == 2) options.time_limit = 0;
  solver.set_options(options);
  try {
    solver.solve();
  } catch (const std::runtime_error& error) {
    CHECK_THAT(error.what(), ContainsSubstring("from the callback"));
  }
  solver.set_options(usual);
}

void updates_match_new_solvers(Hardware hardware, unsigned seeds) {
  const Method method = GENERATE(Method::pdhg, Method::automatic);
  std::map<Status, int> seen;
  for (unsigned seed = 1; seed <= seeds; ++seed) {
    Problem problem =
        plant({.rows = 12,
               .columns = 16,
               .per_column = 2 + static_cast<int>(seed % 3),
               .cones = std::array{Cones::none, Cones::none, Cones::second_order, Cones::all}.at(seed % 4),
               .quadratic = static_cast<Quadratic>(seed / 4 % 3),
               .sense = seed % 5 < 2 ? Sense::maximize : Sense::minimize,
               .seed = seed})
            .problem;
    const Options options = hardware.with(
        {.tolerance = 1e-7, .iteration_limit = 200'000, .presolve = seed % 7 < 4, .method = method});
    Meddler meddler(problem, seed);
    Solver solver(problem, options);
    for (int round = 0; round < 12; ++round, meddler.change(problem)) {
      CAPTURE(seed, round);
      update_to(problem, solver);
      REQUIRE(solver.problem() == problem);
      const Solution fresh = Solver(problem, {.tolerance = 1e-7,
                                              .iteration_limit = 5000,
                                              .device = Device::cpu,
                                              .presolve = options.presolve,
                                              .method = method})
                                 .solve();
      const int way = meddler.pick(16);
      if (way < 4 || !is_decided(fresh.status)) {
        cut_short(solver, way);
        if (!is_decided(fresh.status) || meddler.pick(2) == 0) continue;
      }
      const Solution again = solver.solve();
      ++seen[again.status];
      REQUIRE(is_decided(again.status));
      CHECK(verify(problem, again, options).accepted);
      // A problem can be infeasible in both ways.
      REQUIRE(is_certificate(again.status) == is_certificate(fresh.status));
      if (again.status == Status::optimal)
        CHECK(again.primal_objective == Approx(fresh.primal_objective).epsilon(1e-4).margin(1e-4));
    }
  }
  for (const Status status : {Status::optimal, Status::primal_infeasible, Status::dual_infeasible})
    CHECK(seen[status] > 0);
}

/// The matrix has random signs, and most variables rest on a bound.
Problem resting_problem() {
  return plant({.rows = 300, .columns = 900, .per_column = 12, .seed = 2}).problem;
}

Numbers nudged(Numbers values, double share) {
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] *= 1 + share * std::sin(static_cast<double>(i * i));
  return values;
}

void keeps_the_matrix(Hardware hardware) {
  for (const bool presolve : {false, true}) {
    Problem problem = plant({.rows = 200, .columns = 300, .quadratic = Quadratic::separable}).problem;
    problem.variables.lower[0] = problem.variables.upper[0] =
        std::clamp(0.0, problem.variables.lower[0], problem.variables.upper[0]);
    int set_ups = 0;
    int reductions = 0;
    Options options = hardware.with(
        {.tolerance = 1e-6, .iteration_limit = 100'000, .presolve = presolve, .method = Method::pdhg});
    options.on_message = [&](Severity, std::string_view text) {
      set_ups += text.starts_with("Device");
      reductions += text.ends_with("remain");
    };
    Solver solver(problem, options);
    const Solution first = solver.solve();
    solver.update_objective(nudged(problem.objective, 1e-4));
    solver.set_options(options);
    const Solution second = solver.solve();
    CHECK(second.status == Status::optimal);
    CHECK(second.iterations < first.iterations);
    CHECK(set_ups == 1);
    CHECK(reductions == (presolve ? 2 : 0));
  }
}

void resumes_a_re_solve(Hardware hardware) {
  const Problem problem = resting_problem();
  std::vector<Checkpoint> checkpoints;
  Options options = hardware.with(
      {.iteration_limit = 600, .presolve = false, .checkpoint_interval = 0, .method = Method::pdhg});
  options.on_checkpoint = [&](const Checkpoint& checkpoint) { checkpoints.push_back(checkpoint); };
  Solver solver(problem, options);
  solver.solve();
  solver.update_objective(nudged(problem.objective, 0.05));
  checkpoints.clear();
  const Solution whole = solver.solve();
  REQUIRE(checkpoints.size() > 3);
  REQUIRE(checkpoints[2].iterations == 16);  // The scales were rescaled, so checks come early.

  options.on_checkpoint = nullptr;
  options.iteration_limit -= 16;
  Solver other(solver.problem(), options);
  other.resume(checkpoints[2]);
  CHECK(other.solve().primal == whole.primal);
}

void updates_on(Hardware hardware, unsigned seeds) {
  SECTION("random sequences") { updates_match_new_solvers(hardware, seeds); }
  SECTION("the matrix stays") { keeps_the_matrix(hardware); }
  SECTION("checkpoints") { resumes_a_re_solve(hardware); }
}

TEST_CASE("Updates on the CPU give a new solver's answers") { updates_on({Device::cpu}, 60); }

TEST_CASE("Updates on the GPU give a new solver's answers", "[gpu]") {
  SKIP_WITHOUT_GPU();
  updates_on({Device::cuda, GENERATE(Products::fused, Products::cusparse)}, 24);
}

TEST_CASE("A rejected update names the index and changes nothing") {
  const Problem problem = plant({.cones = Cones::second_order}).problem;
  Solver solver(problem);
  Solver untouched(problem);
  solver.solve();
  untouched.solve();
  const auto with = [](Numbers values, std::size_t index, double value) {
    values.at(index) = value;
    return values;
  };
  const Domain& rows = problem.rows;
  const std::int32_t in_cone = rows.cones.back().start;
  const auto says = [](const std::string& text) { return ContainsSubstring(text); };
  CHECK_THROWS_WITH(solver.update_objective({}), says("has 0 entries"));
  CHECK_THROWS_WITH(solver.update_objective(with(problem.objective, 7, no_value)), says("variable 7 is nan"));
  CHECK_THROWS_WITH(solver.update_objective(with(problem.objective, 8, 1e200)),
                    says("variable 8 is too large"));
  CHECK_THROWS_WITH(solver.update_variable_bounds(Numbers(3), {}), says("there are 3 lower"));
  CHECK_THROWS_WITH(solver.update_variable_bounds(with(problem.variables.lower, 4, infinity), {}),
                    says("variable 4 is inf"));
  CHECK_THROWS_WITH(solver.update_row_bounds(nudged(rows.lower, 0.1), with(rows.upper, in_cone, 1)),
                    says("row " + std::to_string(in_cone) + " is in a cone"));
  CHECK_THROWS_WITH(solver.set_options({.tolerance = -1, .presolve = false}), says("tolerance"));
  CHECK_THROWS_WITH(solver.set_options({.gpu = -2}), says("ordinal cannot be -2"));
  CHECK(solver.problem() == problem);
  CHECK(solver.options().presolve);
  CHECK(solver.solve().primal == untouched.solve().primal);
}

TEST_CASE("An update may be given the solver's own vectors") {
  Solver solver(tiny_lp());
  const Domain& variables = solver.problem().variables;
  solver.update_variable_bounds(Numbers{1, 1}, variables.lower);
  CHECK(variables.lower == Numbers{1, 1});
  CHECK(variables.upper == Numbers{0, 0});
}

TEST_CASE("An update undoes what presolve made of the old data") {
  Solver solver(tiny_lp(), {.tolerance = 1e-9});
  const auto optimum = [&] { return solver.solve().primal_objective; };
  solver.update_row_bounds(Numbers{-1}, {});  // a redundant row
  CHECK(optimum() == Approx(0).margin(1e-8));
  solver.update_row_bounds(Numbers{2}, {});
  CHECK(optimum() == Approx(2.5));
  solver.update_variable_bounds({}, Numbers{0, infinity});  // a fixed column
  CHECK(optimum() == Approx(4));
  solver.update_objective(Numbers{1, -1});
  CHECK(solver.solve().status == Status::dual_infeasible);
  solver.update_variable_bounds({}, Numbers{1, 0.5});
  CHECK(solver.solve().status == Status::primal_infeasible);
  solver.update_variable_bounds({}, Numbers{3, 0.5});
  CHECK(optimum() == Approx(1));
}

TEST_CASE("A reduction of rows alone takes new costs without running again") {
  // Both variables are in both of the first rows, and the third row is a bound.
  Problem problem{.sense = Sense::maximize,
                  .objective = {3, 4},
                  .constraints = {3, 2, {0, 3, 5}, {0, 1, 2, 0, 1}, {1, 2, 1, 2, 1}}};
  problem.variables.add_bounded(0, infinity, 2);
  problem.rows = {Numbers(3, -infinity), {6, 6, 2.5}};
  std::vector<std::string> reductions;
  Options options{.tolerance = 1e-9, .method = Method::pdhg};
  options.on_message = [&](Severity, std::string_view text) {
    if (text.starts_with("Presolve")) reductions.emplace_back(text);
  };
  Solver solver(problem, options);
  CHECK(solver.solve().primal_objective == Approx(14));
  solver.update_objective(Numbers{5, 1});
  const Solution solution = solver.solve();
  CHECK(solution.primal_objective == Approx(13.5));
  CHECK(solution.dual.at(2) == Approx(3));
  REQUIRE(reductions.size() == 1);
  CHECK_THAT(reductions[0], ContainsSubstring("2 of 3 rows"));

  solver.update_row_bounds({}, Numbers{6, 6, 1});
  solver.update_objective(Numbers{5, 2});
  CHECK(solver.solve().primal_objective == Approx(10));
}

TEST_CASE("An update drops a pending checkpoint, but for its point") {
  const Problem problem = plant({.rows = 100, .columns = 150}).problem;
  Checkpoint saved;
  Solver(problem, {.tolerance = 1e-12,
                   .iteration_limit = 300,
                   .on_checkpoint = [&](const Checkpoint& made) { saved = made; },
                   .method = Method::pdhg})
      .solve();
  Solver solver(problem, {.iteration_limit = 0, .presolve = false});
  solver.resume(saved);
  solver.update_objective(nudged(problem.objective, 0.01));
  const Solution solution = solver.solve();
  CHECK(solution.iterations == 0);
  CHECK(solution.primal == saved.primal);
  CHECK_THROWS_WITH(solver.resume(saved), ContainsSubstring("another problem"));
}

TEST_CASE("An empty warm start repeats a new solver bit for bit") {
  const Problem problem = plant({.cones = Cones::all, .quadratic = Quadratic::mixed}).problem;
  const Options options{.tolerance = 1e-7, .presolve = GENERATE(false, true)};
  Solver solver(problem, options);
  solver.solve();
  solver.update_objective(nudged(problem.objective, 0.01));
  solver.warm_start({}, {});
  CHECK(solver.solve().primal == Solver(solver.problem(), options).solve().primal);
}

TEST_CASE("A start that is no help is given up") {
  const Planted planted = plant({});
  const Options options{
      .tolerance = 1e-6, .iteration_limit = 100'000, .presolve = false, .method = Method::pdhg};
  Solver solver(planted.problem, options);
  const std::int64_t patience = std::max<std::int64_t>(4 * solver.solve().iterations, 2048);
  solver.update_objective(nudged(planted.problem.objective, 1e-6));
  solver.warm_start(Numbers(planted.optimum.primal.size(), 1e100),
                    Numbers(planted.optimum.dual.size(), 1e100));
  const Solution solution = solver.solve();
  const Solution fresh = Solver(solver.problem(), options).solve();
  CHECK(solution.primal == fresh.primal);
  CHECK(solution.iterations <= patience + 256 + fresh.iterations);
}

TEST_CASE("New options hold from the next solve, which goes on from the last point") {
  const Problem problem = plant({.rows = 200, .columns = 300}).problem;
  Solver solver(problem, {.tolerance = 1e-3});
  CHECK(solver.solve().gap > 1e-8);
  solver.set_options({.tolerance = 1e-8, .threads = 2, .presolve = false});
  CHECK(solver.solve().gap <= 1e-8);
  solver.set_options({.tolerance = 1e-6, .device = Device::cpu});
  CHECK(solver.solve().iterations <= 1);
}

TEST_CASE("A callback cannot change its own solver") {
  Solver solver(tiny_lp());
  solver.set_options({.on_message = [&](Severity, std::string_view) { solver.set_options({}); }});
  CHECK_THROWS_WITH(solver.solve(), ContainsSubstring("while it solves"));
  solver.set_options({});
  CHECK(solver.solve().status == Status::optimal);
}

}  // namespace
}  // namespace halcone::test
