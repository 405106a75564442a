// Batches whose matrices vary, and batches whose data and answers stay on the device.
#include <cmath>

#include <halcone/solver.hpp>
#include <halcone/verify.hpp>

#include "kernels/batch/host_memory.hpp"
#include "kernels/batch/host_team.hpp"
#include "solver/tensors/device_batch.hpp"
#include "solver/tensors/perform.hpp"
#include "solver/transform/formulation.hpp"
#include "tests/batch/host_device.hpp"
#include "tests/batch/support.hpp"
#include "tests/solver/planted.hpp"
#include "tests/support/own_units.hpp"
#include "tests/support/test.hpp"

using namespace halcone;
using namespace halcone::test;
using batch::Field;

namespace {

const Options without_finish{.tolerance = 1e-6, .iteration_limit = 200'000, .method = Method::pdhg};

struct LoneTeam : kernels::HostTeam {
  static int members() { return 1; }
};

void perform_on_host(const tensors::Task& task, const kernels::TeamLaunch& /*shape*/,
                     kernels::Stream /*stream*/) {
  for (std::int64_t position = 0; position < task.count; ++position) {
    std::fill_n(task.rooms, task.room_size, no_value);
    perform(task, LoneTeam{}, position, {task.rooms});
  }
}

tensors::Hardware hardware_for(bool gpu) {
  return gpu ? tensors::Hardware{}
             : tensors::Hardware{[](kernels::Stream) { return make_host_device(1 << 30); }, perform_on_host};
}

/// Puts the batch in tables on the device, solves it there, and brings the points back.
std::vector<Solution> solve_in_tables(tensors::DeviceBatch& solver, const Batch& batch, bool gpu) {
  const std::unique_ptr<batch::BatchDevice> memory = hardware_for(gpu).make_device(nullptr);
  const std::size_t count = batch.scenarios.size();
  tables::Tables data;
  tables::OutputTables answers;
  for (const Field field : batch::all_fields) {
    const std::int64_t length = batch::length_of(field, batch.problem);
    if (batch::is_point(field)) answers[field] = {memory->zeros<double>(count * length).data(), length};
    const auto own = [&](const Scenario& scenario) -> auto& {
      return scenario.*batch::scenario_members[field];
    };
    if (std::ranges::all_of(batch.scenarios, [&](const Scenario& scenario) { return own(scenario).empty(); }))
      continue;
    std::vector<double> rows;
    for (const Scenario& scenario : batch.scenarios) {
      const std::vector<double>& row =
          own(scenario).empty() ? *batch::data_of(batch.problem)[field] : own(scenario);
      rows.insert(rows.end(), row.begin(), row.end());
    }
    data[field] = {memory->place(rows).data(), length};
  }
  std::vector<Solution> solutions = solver.solve(count, data, answers, nullptr);
  for (std::int64_t k = 0; k < std::ssize(solutions); ++k) {
    for (const Field field : {Field::primal, Field::dual}) {
      std::vector<double>& side = field == Field::primal ? solutions[k].primal : solutions[k].dual;
      side.resize(answers[field].stride);
      memory->copy(answers[field][k], side.size(), side.data());
    }
  }
  return solutions;
}

/// Multiplies each scenario's rows outside the cones, and its objective, by factors that keep its solution.
Batch with_own_matrices(Batch batch) {
  for (std::size_t k = 0; k < batch.scenarios.size(); ++k) {
    Problem own = batch.instance(k);
    const DomainView rows(batch.problem.rows, 1);
    const auto factor = [&](std::int32_t i) {
      return rows.in_cone(i) ? 1 : std::pow(10.0, (i + static_cast<int>(k)) % 5 - 2);
    };
    for (std::int64_t e = 0; e < own.constraints.nonzeros(); ++e)
      own.constraints.values[e] *= factor(own.constraints.row_indices[e]);
    for (std::int32_t i = 0; i < own.rows.size(); ++i) {
      own.rows.lower[i] *= factor(i);
      own.rows.upper[i] *= factor(i);
    }
    const double weight = 1 + static_cast<double>(k);
    batch.scenarios[k] = {times(weight, own.objective),
                          own.variables.lower,
                          own.variables.upper,
                          own.rows.lower,
                          own.rows.upper,
                          {},
                          {},
                          own.constraints.values,
                          times(weight, own.quadratic.values)};
  }
  return batch;
}

Batch mixed_batch(Sense sense, int scenarios = 3) {
  return vary(plant({.rows = 14,
                     .columns = 18,
                     .cones = Cones::all,
                     .quadratic = Quadratic::mixed,
                     .sense = sense,
                     .seed = 5})
                  .problem,
              scenarios);
}

void require_optimal(const Batch& batch, const std::vector<Solution>& solutions) {
  REQUIRE(solutions.size() == batch.scenarios.size());
  for (std::size_t k = 0; k < solutions.size(); ++k) {
    const Verdict verdict = verify(batch.instance(k), solutions[k], without_finish);
    CAPTURE(k, verdict.reason);
    REQUIRE(solutions[k].status == Status::optimal);
    REQUIRE(verdict.accepted);
    REQUIRE(solutions[k].primal_objective == Approx(verdict.primal_objective));
  }
}

void check_own_matrices(std::initializer_list<Way> ways) {
  for (const Sense sense : {Sense::minimize, Sense::maximize}) {
    const Batch batch = with_own_matrices(mixed_batch(sense));
    for (const Way way : ways) {
      const std::vector<Solution> solutions = batch.solve(way, without_finish);
      require_optimal(batch, solutions);
      CHECK(
          same_bits(Batch{batch.problem, {batch.scenarios[2]}}.solve(way, without_finish)[0], solutions[2]));
    }
  }
}

void check_tables(bool gpu) {
  for (const Sense sense : {Sense::minimize, Sense::maximize}) {
    const Batch shared = mixed_batch(sense);
    int notes = 0;
    Options options = without_finish;
    options.on_message = [&](Severity, std::string_view) { ++notes; };
    tensors::DeviceBatch solver(shared.problem, options, hardware_for(gpu));
    Batch own = with_own_matrices(shared);
    require_optimal(shared, solve_in_tables(solver, shared, gpu));
    const std::vector<Solution> first = solve_in_tables(solver, own, gpu);
    require_optimal(own, first);
    CHECK(same_bits(solve_in_tables(solver, own, gpu)[1], first[1]));
    for (std::size_t k = 0; k < first.size(); ++k) {
      own.scenarios[k].primal_start = first[k].primal;
      own.scenarios[k].dual_start = first[k].dual;
    }
    CHECK(solve_in_tables(solver, own, gpu)[1].iterations < first[1].iterations / 2);
    CHECK(notes == 0);  // which a scenario that went through the host would have given
  }
}

void check_tables_without_solutions(bool gpu) {
  const Batch fixed = around_cone(ConeKind::exponential, 3, true);
  tensors::DeviceBatch around(fixed.problem, without_finish, hardware_for(gpu));
  const std::vector<Solution> solutions = solve_in_tables(around, fixed, gpu);
  CHECK(solutions[0].status == Status::optimal);
  CHECK(solutions[1].status == Status::primal_infeasible);
  CHECK(solutions[3].status == Status::dual_infeasible);
  CHECK(std::isnan(solutions[3].primal[0]));

  // Three variables in a box, whose Q is convex if each pair's product has a weight of at least −½.
  const auto square_with = [](double weight) {
    return std::vector<double>{1, weight, weight, weight, 1, weight, weight, weight, 1};
  };
  Batch batch{{.objective = {1, -1, 0},
               .quadratic = {3, 3, {0, 3, 6, 9}, {0, 1, 2, 0, 1, 2, 0, 1, 2}, square_with(0)},
               .constraints = {0, 3, {0, 0, 0, 0}}},
              {{.quadratic = square_with(0.9)},
               {.quadratic = square_with(-0.500001)},
               {.variable_upper = {1, -2, 1e20}}}};
  batch.problem.variables.add_bounded(-1, 1, 3);
  tensors::DeviceBatch solver(batch.problem, without_finish, hardware_for(gpu));
  const std::vector<Solution> boxed = solve_in_tables(solver, batch, gpu);
  CHECK(boxed[0].status == Status::optimal);
  CHECK(boxed[0].warnings.empty());
  CHECK_THAT(boxed[1].warnings.at(0), ContainsSubstring("convex only to about five digits"));
  CHECK(boxed[2].status == Status::primal_infeasible);
  for (const auto& [scenario, words] :
       {std::pair(Scenario{.quadratic = square_with(-0.6)},
                  "scenario 1: the quadratic objective is not convex"),
        {{.quadratic = {1, 0.1, 0, 0, 1, 0, 0, 0, 1}}, "scenario 1: Q is not symmetric"},
        {{.objective = {0, no_value, 0}}, "scenario 1: the cost of variable 1"}}) {
    batch.scenarios[1] = scenario;
    CHECK_THROWS_WITH(solve_in_tables(solver, batch, gpu), ContainsSubstring(words));
    CHECK_THROWS_WITH(solve_batch(batch.problem, batch.scenarios), ContainsSubstring(words));
  }
}

void check_own_units_in_tables(bool gpu) {
  const Options options{.iteration_limit = gpu ? 20'000 : 1000, .method = Method::pdhg};
  int claims = 0;
  for (const KnownModel& model : own_units_models()) {
    if (model.status != "optimal") continue;
    const Problem problem = model.problem();
    tensors::DeviceBatch solver(problem, options, hardware_for(gpu));
    const Batch batch{problem,
                      {{.constraints = problem.constraints.values, .quadratic = problem.quadratic.values}}};
    claims += model.check_claim(solve_in_tables(solver, batch, gpu)[0], options);
  }
  CHECK(claims >= 30);
}

}  // namespace

TEST_CASE("scenarios may have their own matrices") { check_own_matrices({Way::cpu, Way::host_blocks}); }
TEST_CASE("a batch in tables is solved and verified there, again and again") { check_tables(false); }
TEST_CASE("a batch in tables gets the host's certificates and errors") {
  check_tables_without_solutions(false);
}
TEST_CASE("a batch in tables makes no wrong claim in its user's own units") {
  check_own_units_in_tables(false);
}

TEST_CASE("own matrices and tables work on the GPU", "[gpu]") {
  SKIP_WITHOUT_GPU();
  check_own_matrices({Way::gpu_blocks});
  check_tables(true);
  check_tables_without_solutions(true);
  check_own_units_in_tables(true);
}

TEST_CASE("large scenarios with their own matrices are solved by clusters, from the host and in tables",
          "[gpu][large]") {
  SKIP_WITHOUT_GPU();
  constexpr int columns = 30'000;
  Problem problem = plant({.rows = 2000, .columns = columns, .cones = Cones::small_second_order}).problem;
  std::vector<Triplet> squares{{0, 1, 0.5}, {1, 0, 0.5}};
  for (std::int32_t j = 0; j < problem.variables.size(); ++j) squares.push_back({j, j, 1});
  problem.quadratic =
      SparseMatrix::from_triplets(problem.variables.size(), problem.variables.size(), squares);
  const Batch shared = vary(problem, 2);
  const Batch own = with_own_matrices(shared);
  const Options options{.time_limit = 10, .device = Device::cuda};
  tensors::DeviceBatch solver(shared.problem, options);
  for (const auto& [batch, solutions] : {std::pair(&own, solve_batch(own.problem, own.scenarios, options)),
                                         {&own, solve_in_tables(solver, own, true)},
                                         {&shared, solve_in_tables(solver, shared, true)}}) {
    CHECK(solutions[1].status == Status::optimal);
    CHECK(verify(batch->instance(1), solutions[1], options).accepted);
  }
}

TEST_CASE("a team finds the host's floors and figures") {
  std::vector<Problem> problems{mixed_batch(Sense::maximize).problem};
  for (const KnownModel& model : own_units_models()) problems.push_back(model.problem());
  int compared = 0;
  for (const Problem& problem : problems) {
    CAPTURE(problem.name);
    kernels::HostMemory memory;
    const tensors::Task task{.structure = tables::place_structure(problem, memory)};
    tables::Room room{memory.zeros<double>(2 * tensors::room_size(task)).data()};
    const tables::ScenarioView<LoneTeam> view({}, task.structure, {}, 0, room);
    if (tensors::Screen<LoneTeam>(view, task, room).check_data() != tensors::Finding::sound) continue;
    tensors::Judge<LoneTeam> judge(view, room);
    judge.floors.find();
    const Floors floors = find_floors(problem);
    double misfit = floors.objective == judge.floors.of_objective
                        ? 0
                        : std::fabs(std::log(judge.floors.of_objective / floors.objective));
    for (std::int32_t i = 0; i < view.size; ++i) {
      const double floor = view.is_row(i) ? floors.rows[i - view.variables] : floors.variables[i];
      misfit = kernels::Largest{}(misfit, std::fabs(std::log(judge.floors.of_entries[i] / floor)));
    }
    CHECK(misfit <= 0.1);

    // This point is far from optimal, and the tolerance is so huge that few models need the floors.
    const Options lax{.tolerance = 1e30};
    std::vector<double> offered(view.size);
    for (std::int32_t i = 0; i < view.size; ++i) offered[i] = std::sin(i + 1.0) * std::pow(10.0, i % 4);
    judge.floors.of_objective = no_value;
    const batch::Judgement found = judge.judge(offered.data(), Tolerances::from(lax), Norm::l2);
    const Formulation formulation{problem};
    const auto middle = offered.begin() + view.variables;
    const Solution expected = formulation.judge(
        formulation.to_original({{offered.begin(), middle}, {middle, offered.end()}}), lax, Status::stalled);
    for (const auto figure : {&Figures::primal_objective, &Figures::dual_objective, &Figures::primal_residual,
                              &Figures::dual_residual})
      CHECK(found.figures.*figure == Approx(expected.*figure).margin(1e-9));
    const double strictness = std::isnan(judge.floors.of_objective) ? 1 : 2;
    for (const auto figure : {&ComponentwiseFigures::primal_residual, &ComponentwiseFigures::dual_residual,
                              &ComponentwiseFigures::gap}) {
      CHECK(found.componentwise.*figure >= Approx(expected.componentwise.*figure).margin(1e-9));
      CHECK(found.componentwise.*figure <= Approx(strictness * expected.componentwise.*figure).margin(1e-9));
    }
    ++compared;
  }
  CHECK(compared >= 45);
}
