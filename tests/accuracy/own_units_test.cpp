// PDHG on models with penalty costs, tiny data, rounding noise and cones of unlike entries.
#include "tests/support/own_units.hpp"
#include "tests/solver/planted.hpp"
#include "tests/support/hardware.hpp"
#include "tests/support/resuming.hpp"

#include <halcone/solver.hpp>

namespace halcone::test {
namespace {

Solution solve_model(const std::string& file, Options options = {}) {
  options.device = Device::cpu;
  options.method = Method::pdhg;
  return Solver(read_instance("own-units/" + file), options).solve();
}

int count_right_claims(const Options& options) {
  int claims = 0;
  for (const KnownModel& model : own_units_models())
    claims += model.check_claim(Solver(model.problem(), options).solve(), options);
  return claims;
}

void check_all_models(Hardware hardware) {
  Options options =
      hardware.with({.iteration_limit = 20'000, .presolve = GENERATE(true, false), .method = Method::pdhg});
  CAPTURE(options.presolve);
  CHECK(count_right_claims(options) >= 54);
  options.tolerance = 1e-8;
  CHECK(count_right_claims(options) >= 50);
}

TEST_CASE("No claim about a model in its own units is wrong") { check_all_models({Device::cpu}); }

TEST_CASE("No claim about a model in its own units is wrong on the GPU", "[gpu]") {
  SKIP_WITHOUT_GPU();
  check_all_models({Device::cuda, GENERATE(Products::fused, Products::cusparse)});
}

TEST_CASE("A cone whose entries differ by orders of magnitude is rescaled") {
  for (const KnownModel& model : own_units_models()) {
    if (model.kind != "unlike-cone") continue;
    CAPTURE(model.file);
    CHECK(solve_model(model.file, {.iteration_limit = 20'000}).status == Status::optimal);
  }
  CHECK(solve_model("exp-of-8.cbf").iterations < 2000);
}

TEST_CASE("Rescaling does not spoil the exponential cones that hardly matter") {
  const Planted planted =
      plant({.rows = 225, .columns = 300, .cones = Cones::all, .quadratic = Quadratic::mixed, .seed = 9});
  const Options options{
      .iteration_limit = 5000, .device = Device::cpu, .presolve = false, .method = Method::pdhg};
  Solver solver(planted.problem, options);
  double objective = planted.objective;
  SECTION("when a semidefinite cone calls for it") {}
  SECTION("when t ≥ e⁸ calls for it") {
    Domain variable, cone;
    variable.add_bounded(-infinity, infinity);
    cone.add_cone(ConeKind::exponential, 3);
    cone.lower = {0, -1, -8};
    const std::int32_t t = planted.problem.variables.size();
    solver.add_columns(SparseMatrix::from_triplets(planted.problem.rows.size(), 1, {}), std::vector{1.0},
                       variable);
    solver.add_rows(SparseMatrix::from_triplets(3, t + 1, std::vector<Triplet>{{0, t, 1}}), cone);
    objective += std::exp(8);
  }
  const Solution solution = solver.solve();
  CHECK(solution.status == Status::optimal);
  CHECK(solution.primal_objective == Approx(objective).epsilon(1e-3));
}

TEST_CASE("A solve that has rescaled its cones resumes as an unbroken one, and solves again") {
  const Problem problem = read_instance("own-units/exp-of-12.cbf");
  const Options options{.tolerance = 1e-8, .device = Device::cpu, .method = Method::pdhg};
  Solver solver(problem, options);
  const Solution whole = solver.solve();
  REQUIRE(whole.status == Status::optimal);
  check_resumes_as_unbroken(problem, options, whole, 40, "x cone sizes");

  std::vector<double> doubled = problem.objective;
  for (double& cost : doubled) cost *= 2;
  solver.update_objective(doubled);
  CHECK(solver.solve().primal_objective == Approx(2 * whole.primal_objective).epsilon(1e-7));
}

TEST_CASE("A row of noise is read as 0 = 0 with a warning, and a real row of tiny entries is honoured") {
  const Solution noisy = solve_model("row-of-noise-forbids-all.mps");
  CHECK(noisy.primal_objective == Approx(9).epsilon(1e-3));
  REQUIRE(noisy.warnings.size() == 1);
  CHECK_THAT(noisy.warnings.front(), ContainsSubstring("rounding noise"));

  const Solution real = solve_model("control-real-row-of-1e-9.mps");
  CHECK(real.primal_objective == Approx(-135).epsilon(1e-3));
  CHECK(real.warnings.empty());
}

TEST_CASE("A column whose cost and entries are all noise cannot relax a row") {
  // min −x subject to x − noise·z ≤ 4. Read to the letter, a z of 1e17 would buy more of x than it costs.
  Problem problem{.objective = {-1, GENERATE(0.0, 4e-17)},
                  .constraints = {1, 2, {0, 1, 2}, {0, 0}, {1, -1.2e-16}}};
  problem.variables.add_bounded(0, infinity, 2);
  problem.rows.add_bounded(-infinity, 4);
  const Solution solution = Solver(problem, {.presolve = GENERATE(true, false),
                                             .method = GENERATE(Method::pdhg, Method::interior_point)})
                                .solve();
  CHECK(solution.status == Status::optimal);
  CHECK(solution.primal_objective == Approx(-4).epsilon(1e-3));
}

TEST_CASE("A sound answer in odd units carries no warning") {
  for (const KnownModel& model : own_units_models()) {
    if (model.kind == "noise-row") continue;
    CAPTURE(model.file);
    CHECK(solve_model(model.file, {.iteration_limit = 20'000}).warnings.empty());
  }
}

}  // namespace
}  // namespace halcone::test
