// The cycle form, on DC power flow.
#include "instances/random.hpp"
#include "solver/transform/network/cycle_form.hpp"
#include "tests/presolve/support.hpp"
#include "tests/support/hardware.hpp"

namespace halcone::test {
namespace {

struct NetworkStyle {
  int width = 4, height = 20;  ///< of a mesh of buses
  bool is_thinned = true;      ///< It then has few cycles, as a real grid does.
  double power = 1;            ///< one MW, in the model's units
  double demand = 10, rating = 60;
  bool sheds_demand = true;     ///< at a penalty
  bool grounds_by_row = false;  ///< and not by the first angle's bounds
  bool limits_by_rows = false;  ///< The flows are then free.
  bool is_conic = false;        ///< with quadratic costs too
  bool has_noise = false;
  Sense sense = Sense::minimize;
  double decades = 3;  ///< over which the susceptances are spread
};

/// The angles come first. Some lines are doubled or shift the phase.
Problem dc_network(const NetworkStyle& style) {
  instances::Random random(3);
  Builder model;
  const int buses = style.width * style.height;
  for (int bus = 0; bus < buses; ++bus)
    bus == 0 && !style.grounds_by_row ? model.column(0, 0, 0) : model.free_column(0);
  if (style.grounds_by_row) model.equation({{0, 1}}, 0.25);
  std::vector<Builder::Terms> balances(buses);
  const auto add_line = [&](int from, int to) {
    const double rating = style.rating * style.power;
    const double susceptance = style.power * std::pow(10, random.uniform(2, 2 + style.decades));
    const std::int32_t flow = style.limits_by_rows ? model.free_column(0) : model.column(0, -rating, rating);
    if (style.limits_by_rows) model.row(-rating, {{flow, 1}}, rating);
    Builder::Terms ohm{{flow, 1}, {from, -susceptance}, {to, susceptance}};
    if (style.has_noise && to + 2 < buses) ohm.push_back({to + 2, 3e-17});
    model.equation(ohm, random.chance(0.1) ? style.power : 0);
    model.row(-0.1, {{from, 1}, {to, -1}}, 0.1);
    balances[from].push_back({flow, -1});
    balances[to].push_back({flow, 1});
  };
  for (int bus = 0; bus < buses; ++bus) {
    const bool starts_row = bus % style.width == 0;
    if (!starts_row) add_line(bus - 1, bus);
    if (!starts_row && random.chance(0.1)) add_line(bus, bus - 1);
    if (bus >= style.width && (starts_row || !style.is_thinned || random.chance(0.3)))
      add_line(bus - style.width, bus);
  }
  model.row(-0.2, {{1, 2}, {buses - 1, -2}}, 0.2);  // between buses that no line joins
  for (int bus = 0; bus < buses; ++bus) {
    if (style.sheds_demand) balances[bus].push_back({model.column(1e4 / style.power), 1});
    if (bus % 5 == 0) {
      const std::int32_t output = model.column(random.uniform(20, 80) / style.power, 0, 120 * style.power);
      balances[bus].push_back({output, 1});
      if (style.is_conic) {
        model.quadratic(output, output, 0.1 / (style.power * style.power));
        model.row_cone(ConeKind::second_order, {{}, {{output, 1}}}, {-100 * style.power, 0});
      }
    }
    model.equation(balances[bus], style.demand * style.power);
  }
  return model.build(style.sense);
}

constexpr std::array network_styles{
    NetworkStyle{}, NetworkStyle{.grounds_by_row = true, .sense = Sense::maximize},
    NetworkStyle{.limits_by_rows = true}, NetworkStyle{.is_conic = true}, NetworkStyle{.has_noise = true}};

double optimum_of(const Problem& problem) {
  const Solution solution =
      Solver(problem, {.tolerance = 1e-7, .device = Device::cpu, .presolve = false}).solve();
  REQUIRE(solution.status == Status::optimal);
  return solution.primal_objective;
}

TEST_CASE("The cycle form has no angles but its root, and its solution is the network's") {
  const NetworkStyle style = GENERATE(from_range(network_styles));
  const Problem problem = dc_network(style);
  const auto form = cycle_form(problem, never);
  REQUIRE(form);
  CHECK(problem.variables.size() - form->problem().variables.size() >= style.width * style.height - 3);

  const Solution restored = solve_and_restore(*form);
  REQUIRE(restored.status == Status::optimal);
  CHECK(verify(problem, restored, {.tolerance = 1e-7}).accepted);
  CHECK(restored.primal_objective == Approx(optimum_of(problem)).epsilon(1e-6));

  const Point again = form->undo(form->apply({restored.primal, restored.dual}));
  CHECK(again.primal == restored.primal);
  CHECK_THAT(again.dual, Catch::Matchers::Approx(restored.dual).margin(1e-8));
}

TEST_CASE("Certificates carry over from the cycle form") {
  Problem problem = dc_network({.rating = 8, .sheds_demand = false});
  const Status status = GENERATE(Status::primal_infeasible, Status::dual_infeasible);
  if (status == Status::dual_infeasible) {
    // Nothing limits a trade between two buses, which makes money.
    for (std::int32_t j = 1; j < problem.variables.size(); ++j) {
      problem.variables.lower[j] = -infinity;
      problem.variables.upper[j] = infinity;
    }
    for (std::int32_t i = 0; i < problem.rows.size(); ++i) {
      if (problem.rows.lower[i] == problem.rows.upper[i]) continue;
      problem.rows.lower[i] = -infinity;
      problem.rows.upper[i] = infinity;
    }
  }
  const auto form = cycle_form(problem, never);
  REQUIRE(form);
  const Solution restored = solve_and_restore(*form);
  CHECK(restored.status == status);
  CHECK(verify(problem, restored).accepted);
}

void solves_networks_quickly(Hardware hardware) {
  const Problem problem =
      dc_network({.height = 100, .power = GENERATE(1e-2, 1.0, 1e3), .has_noise = GENERATE(false, true)});
  Options options = hardware.with({.tolerance = 1e-6, .iteration_limit = 100'000, .method = Method::pdhg});
  const Solution solution = Solver(problem, options).solve();
  REQUIRE(solution.status == Status::optimal);
  CHECK(solution.primal_objective == Approx(optimum_of(problem)).epsilon(1e-5));

  options.presolve = false;
  options.iteration_limit = 2 * solution.iterations;
  CHECK(Solver(problem, options).solve().status == Status::iteration_limit);
}

TEST_CASE("The cycle form saves most of PDHG's iterations, in any units") {
  solves_networks_quickly({Device::cpu});
}

TEST_CASE("The cycle form saves most of PDHG's iterations on the GPU", "[gpu]") {
  SKIP_WITHOUT_GPU();
  solves_networks_quickly({Device::cuda});
}

void follows_network_updates(Hardware hardware) {
  Solver solver(dc_network({}), hardware.with({.tolerance = 1e-7}));
  const auto check = [&] {
    const Solution solution = solver.solve();
    REQUIRE(solution.status == Status::optimal);
    CHECK(solution.primal_objective == Approx(optimum_of(solver.problem())).epsilon(1e-5));
  };
  check();
  const Problem changed = dc_network({.demand = 11, .rating = 1e4});
  solver.update_row_bounds(changed.rows.lower, changed.rows.upper);
  check();
  solver.update_variable_bounds(changed.variables.lower, changed.variables.upper);
  check();
  std::vector<double> costs = changed.objective;
  costs[40] = 1e4;
  solver.update_objective(costs);
  check();
}

TEST_CASE("A solver follows updates of a network") { follows_network_updates({Device::cpu}); }

TEST_CASE("A solver follows updates of a network on the GPU", "[gpu]") {
  SKIP_WITHOUT_GPU();
  follows_network_updates({Device::cuda});
}

TEST_CASE("The cycle form takes new data only while what it relied on holds") {
  Problem problem = dc_network({});
  const auto form = cycle_form(problem, never);
  SECTION("more demand") {
    problem.rows = dc_network({.demand = 11}).rows;
    REQUIRE(form->take_new_data());
    CHECK(form->problem().rows == cycle_form(problem, never)->problem().rows);
    return;
  }
  SECTION("ratings that no longer imply the angles' limits") {
    problem.variables = dc_network({.rating = 1e4}).variables;
  }
  SECTION("a bound on an angle") { problem.variables.upper[3] = 1; }
  SECTION("a cost on an angle") { problem.objective[3] = 1; }
  SECTION("a link that is no longer an equation") { problem.rows.upper[2] = infinity; }
  CHECK_FALSE(form->take_new_data());
}

TEST_CASE("A sum of differences leaves no rounding error on a free root") {
  // A limit on the flow through two lines of a chain, whose angles are not grounded.
  Builder model;
  constexpr int buses = 40;
  for (int bus = 0; bus < buses; ++bus) model.free_column(0);
  const auto susceptance = [](int line) { return line == 5 ? 123456.789 : 0.1 + 0.01 * line; };
  for (int line = 1; line < buses; ++line)
    model.equation({{model.column(-1, 0, 1), 1}, {line - 1, -susceptance(line)}, {line, susceptance(line)}},
                   0);
  model.row(-infinity, {{4, susceptance(5)}, {5, -susceptance(5)}, {1, susceptance(2)}, {2, -susceptance(2)}},
            0.5);
  const Problem problem = model.build();
  const auto form = cycle_form(problem, never);
  REQUIRE(form);
  CHECK(form->problem().constraints.column_starts[1] == 0);
  CHECK(solve_and_restore(*form).primal_objective == Approx(-(buses - 3 + 0.5)));
}

TEST_CASE("A large mesh gets small trees, on any number of threads, and stops at a deadline") {
  const Problem mesh = dc_network({.width = 200, .height = 200, .is_thinned = false, .decades = 0});
  const auto form = cycle_form(mesh, never);
  REQUIRE(form);
  CHECK(form->problem().constraints.nonzeros() < 3 * mesh.constraints.nonzeros());
  const int eliminated = mesh.variables.size() - form->problem().variables.size();
  CHECK(eliminated > 30'000);
  CHECK(eliminated <= 40'000 * 15 / 16);
  CHECK(cycle_form(mesh, never, kernels::never_stop, 5)->problem().constraints ==
        form->problem().constraints);
  CHECK_FALSE(cycle_form(mesh, Clock::now()));
}

TEST_CASE("Variables that are bounded, or used outside differences, are not potentials") {
  Problem problem = dc_network({});
  SECTION("bounded") { std::ranges::fill(problem.variables.upper, 1e3); }
  SECTION("scaled apart") {
    for (std::size_t k = 0; k < problem.constraints.values.size(); ++k)
      problem.constraints.values[k] *= 1 + 1e-6 * static_cast<double>(k);
  }
  CHECK_FALSE(cycle_form(problem, never));
}

}  // namespace
}  // namespace halcone::test
