// Leaving out the variables that rest on a bound.
#include <numeric>

#include <halcone/solver.hpp>

#include "instances/random.hpp"
#include "solver/pdhg/iteration.hpp"
#include "tests/support/resuming.hpp"

namespace halcone::test {
namespace {

struct ShippingStyle {
  double unit = 1;         ///< one tonne, in the model's units
  double floor = 0;        ///< the least that a route carries, in tonnes
  bool is_varied = false;  ///< with losses, curvature, cones, and columns that are long
  double supply = 1.2;     ///< as a share of the demand
  bool has_penalties = true;
};

/// Ships between random points, so few routes are used. It is just large enough for the device to shrink it.
Problem shipping(Device device, const ShippingStyle& style) {
  const int sources = 50, sinks = device == Device::cuda ? 10'500 : 1100;
  instances::Random random(5);
  Problem problem;
  std::vector<Triplet> entries, curvatures;
  const auto add_column = [&](double cost, double lower) {
    problem.objective.push_back(cost / style.unit);
    return problem.variables.add_bounded(lower * style.unit, infinity);
  };
  problem.rows.add_bounded(-infinity, style.supply * sinks / sources * style.unit, sources);
  problem.rows.add_bounded(style.unit, style.unit, sinks);
  const std::int32_t fused = style.is_varied ? problem.rows.add_cone(ConeKind::second_order, 3) : 0;
  const std::int32_t deferred = style.is_varied ? problem.rows.add_cone(ConeKind::exponential, 3) : 0;
  for (int source = 0; source < sources; ++source) {
    for (int sink = 0; sink < sinks; ++sink) {
      const std::int32_t j = add_column(random.uniform(1, 100), style.floor);
      entries.push_back({source, j, 1});
      entries.push_back({sources + sink, j, style.is_varied ? random.uniform(0.9, 1) : 1});
      if (!style.is_varied) continue;
      curvatures.push_back({j, j, 1 / (style.unit * style.unit)});
      if (source == 0 && sink < 200) entries.push_back({fused + 1 + sink % 2, j, 1});
      if (source == 1 && sink < 200) entries.push_back({deferred + 2, j, 0.2});
    }
    if (!style.is_varied) continue;
    const std::int32_t tour = add_column(random.uniform(3, 12) * 150, 0);
    for (const std::int32_t sink : random.distinct(150, sinks)) entries.push_back({sources + sink, tour, 1});
  }
  if (style.is_varied) {
    problem.rows.lower[fused] = -2 * style.unit;
    problem.rows.lower[deferred] = -2 * style.unit;
    problem.rows.lower[deferred + 1] = -style.unit;
  }
  for (int sink = 0; style.has_penalties && sink < sinks; ++sink)
    entries.push_back({sources + sink, add_column(1e6, 0), 1});
  const std::int32_t columns = problem.variables.size();
  problem.constraints = SparseMatrix::from_triplets(problem.rows.size(), columns, entries);
  if (style.is_varied) problem.quadratic = SparseMatrix::from_triplets(columns, columns, curvatures);
  return problem;
}

constexpr std::array shipping_styles{ShippingStyle{}, ShippingStyle{.unit = 1e6, .floor = 1e-3},
                                     ShippingStyle{.floor = 1e-3, .is_varied = true}};

Options by_pdhg(Device device) {
  return {.tolerance = 1e-5,
          .iteration_limit = 20'000,
          .device = device,
          .presolve = false,
          .method = Method::pdhg};
}

void shrunk_steps_equal_whole_ones(Device device) {
  const Problem problem = shipping(device, GENERATE(from_range(shipping_styles)));
  const auto backend = device == Device::cuda ? make_cuda_backend(problem) : make_cpu_backend(problem, 2);
  REQUIRE(backend->choose_scales(Deadline::max()));
  backend->start_at_best();
  Iteration iteration(*backend, Reading::of(problem, Norm::l2), Deadline::max());
  while (iteration.state.total_iterations < 640) {
    const IterationBlock block = iteration.next_block(32);
    iteration.consider_restart(iteration.account_for(
        block, backend->advance(block.step_sizes, block.epoch_iterations, block.count)));
    backend->shrink();
  }
  const NamedVectors shrunk = backend->save();
  const std::vector<double>& resting = shrunk.at("x resting");
  CHECK(std::ranges::count(resting, 1) > 0.8 * problem.variables.size());
  NamedVectors whole = shrunk;
  whole.erase("x resting");

  const IterationBlock block = iteration.next_block(12);
  const auto point_after = [&](const NamedVectors& start, bool in_slices) {
    REQUIRE(backend->restore(start));
    int count = block.count;
    in_slices
        ? backend->advance_in_slices(block.step_sizes, block.epoch_iterations, count, 3, [] { return true; })
        : backend->advance(block.step_sizes, block.epoch_iterations, count);
    return backend->download(Stored::latest);
  };
  const Point expected = point_after(whole, false), found = point_after(shrunk, false);
  for (const auto side : {&Point::primal, &Point::dual}) {
    NormTotals error, size;
    for (std::size_t i = 0; i < (found.*side).size(); ++i) {
      error.add((found.*side)[i] - (expected.*side)[i]);
      size.add((expected.*side)[i]);
    }
    CHECK(error[Norm::l2] < 1e-11 * size[Norm::l2]);
  }
  CHECK((point_after(shrunk, true).primal == found.primal));
}

void shrunk_solves_repeat_and_resume(Device device) {
  const Problem problem = shipping(device, GENERATE(from_range(shipping_styles)));
  Options options = by_pdhg(device);
  options.criterion = Criterion::normwise;  // Polishing cannot be resumed half-way.
  options.threads = 1;
  const Solution whole = Solver(problem, options).solve();
  REQUIRE(whole.status == Status::optimal);
  options.threads = 3;
  check_resumes_as_unbroken(problem, options, whole, 141, "x resting");
}

void resting_variables_wake(Device device) {
  const Problem problem = shipping(device, {.unit = 1e3});
  Options options = by_pdhg(device);
  options.tolerance = 1e-3;
  options.criterion = Criterion::normwise;
  Solver solver(problem, options);
  const Solution first = solver.solve();
  REQUIRE(first.status == Status::optimal);

  // With too little supply, the columns that rested most firmly are needed.
  const Problem scarce = shipping(device, {.unit = 1e3, .supply = 0.9});
  solver.update_row_bounds(scarce.rows.lower, scarce.rows.upper);
  const Solution second = solver.solve();
  REQUIRE(second.status == Status::optimal);
  const double unmet = 0.1 * (problem.rows.size() - 50);
  const std::span penalties = std::span(second.primal).last(problem.rows.size() - 50);
  CHECK(std::reduce(penalties.begin(), penalties.end()) == Approx(1e3 * unmet).epsilon(0.02));

  const Problem impossible = shipping(device, {.supply = 0.8, .has_penalties = false});
  CHECK(Solver(impossible, options).solve().status == Status::primal_infeasible);
}

TEST_CASE("Shrunk steps equal whole ones") { shrunk_steps_equal_whole_ones(Device::cpu); }
TEST_CASE("A shrunk solve repeats, and resumes between checks") {
  shrunk_solves_repeat_and_resume(Device::cpu);
}
TEST_CASE("Resting variables wake when they are needed") { resting_variables_wake(Device::cpu); }

TEST_CASE("The GPU shrinks as the CPU does", "[gpu]") {
  SKIP_WITHOUT_GPU();
  SECTION("steps") { shrunk_steps_equal_whole_ones(Device::cuda); }
  SECTION("resuming") { shrunk_solves_repeat_and_resume(Device::cuda); }
  SECTION("waking") { resting_variables_wake(Device::cuda); }
}

}  // namespace
}  // namespace halcone::test
