#include <cmath>
#include <numeric>
#include <random>

#include <halcone/derivative.hpp>
#include <halcone/solver.hpp>

#include "solver/core/host_algebra.hpp"
#include "tests/solver/planted.hpp"
#include "tests/support/own_units.hpp"
#include "tests/support/test.hpp"

using namespace halcone;
using namespace halcone::test;

namespace {

using Vector = std::vector<double>;

const Options tight{.tolerance = 1e-11, .iteration_limit = 200'000, .device = Device::cpu};
const Options by_products{.device = Device::cpu, .method = Method::pdhg};
const Options by_factors{.device = Device::cpu, .method = Method::interior_point};

struct Numbers {
  std::mt19937 bits{7};

  Vector operator()(std::size_t size, double factor = 1) {
    Vector values(size);
    for (double& value : values) value = factor * (static_cast<double>(bits()) * 0x1p-31 - 1);
    return values;
  }
};

Vector moved(Vector values, double step, const Vector& change) {
  for (std::size_t i = 0; i < change.size(); ++i) values[i] += step * change[i];
  return values;
}

double inner(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double relative_error(const PointVectors& found, const PointVectors& expected) {
  const Vector primal = moved(found.primal, -1, expected.primal), dual = moved(found.dual, -1, expected.dual);
  return std::sqrt((inner(primal, primal) + inner(dual, dual)) /
                   (inner(expected.primal, expected.primal) + inner(expected.dual, expected.dual)));
}

/// A strictly convex problem whose solution is pressed against cones of one kind, and against each kind of
/// bound.
Problem against_cones(ConeKind kind, std::int32_t size, bool on_rows, Sense sense, Numbers& random) {
  const bool weighted = kind == ConeKind::power || kind == ConeKind::dual_power;
  Problem problem{.sense = sense};
  Domain& conic = on_rows ? problem.rows : problem.variables;
  for (int k = 0; k < 3; ++k) conic.add_cone(kind, size, weighted ? Vector{1, 2, 1.5} : Vector{});
  conic.lower = random(conic.size());
  problem.rows.add_bounded(0.3, 0.3);
  problem.rows.add_bounded(-0.1, 0.2, 3);
  problem.variables.add_bounded(-0.2, 0.1, 4);
  problem.variables.add_bounded(-infinity, infinity, problem.rows.size() + 2);
  const std::int32_t columns = problem.variables.size();
  std::vector<Triplet> entries, squares;
  for (std::int32_t j = 0; j < columns; ++j) {
    for (std::int32_t i = 0; i < problem.rows.size(); ++i) {
      if ((i + j) % 3 == 0 || j - i == columns - problem.rows.size()) entries.push_back({i, j, random(1)[0]});
    }
    squares.push_back({j, j, 2});
    if (j % 2) squares.insert(squares.end(), {{j, j - 1, 0.5}, {j - 1, j, 0.5}});
  }
  problem.constraints = SparseMatrix::from_triplets(problem.rows.size(), columns, entries);
  problem.quadratic = SparseMatrix::from_triplets(columns, columns, squares);
  problem.quadratic.values = times(minimising_sign(problem), problem.quadratic.values);
  problem.objective = random(columns, 3);
  return problem;
}

/// Moves every datum. Equal bounds move together, and Q stays symmetric.
DataVectors change_of_everything(const Problem& problem, Numbers& random) {
  DataVectors change{.objective = random(problem.variables.size()),
                     .variable_lower = random(problem.variables.size()),
                     .variable_upper = random(problem.variables.size()),
                     .row_lower = random(problem.rows.size()),
                     .row_upper = random(problem.rows.size()),
                     .constraints = random(problem.constraints.nonzeros())};
  for (std::int32_t i = 0; i < problem.rows.size(); ++i) {
    if (problem.rows.lower[i] == problem.rows.upper[i]) change.row_upper[i] = change.row_lower[i];
  }
  const SparseMatrix& q = problem.quadratic;
  for (std::int32_t j = 0; j < q.columns; ++j) {
    for (std::int64_t k = q.column_starts[j]; k < q.column_starts[j + 1]; ++k)
      change.quadratic.push_back(std::sin(j + q.row_indices[k]));
  }
  return change;
}

PointVectors central_differences(const Problem& problem, const DataVectors& change, double step) {
  const auto solve_at = [&](double length) {
    Problem other = problem;
    other.objective = moved(other.objective, length, change.objective);
    other.variables.lower = moved(other.variables.lower, length, change.variable_lower);
    other.variables.upper = moved(other.variables.upper, length, change.variable_upper);
    other.rows.lower = moved(other.rows.lower, length, change.row_lower);
    other.rows.upper = moved(other.rows.upper, length, change.row_upper);
    other.constraints.values = moved(other.constraints.values, length, change.constraints);
    other.quadratic.values = moved(other.quadratic.values, length, change.quadratic);
    Options options = tight;
    options.method = Method::pdhg;
    const Solution solution = Solver(other, options).solve();
    REQUIRE(solution.status == Status::optimal);
    return solution;
  };
  const Solution ahead = solve_at(step), behind = solve_at(-step);
  return {times(0.5 / step, moved(ahead.primal, -1, behind.primal)),
          times(0.5 / step, moved(ahead.dual, -1, behind.dual))};
}

double along(const Gradient& gradient, const DataVectors& change) {
  double sum = 0;
  for (const auto member :
       {&DataVectors::objective, &DataVectors::variable_lower, &DataVectors::variable_upper,
        &DataVectors::row_lower, &DataVectors::row_upper, &DataVectors::constraints, &DataVectors::quadratic})
    sum += inner(change.*member, gradient.*member);
  return sum;
}

void check_both_modes(const Problem& problem, const std::vector<Options>& ways, Numbers& random) {
  const Solution solution = Solver(problem, tight).solve();
  REQUIRE(solution.status == Status::optimal);
  const DataVectors change = change_of_everything(problem, random);
  const PointVectors expected = central_differences(problem, change, 1e-5);
  const PointVectors loss{random(problem.variables.size()), random(problem.rows.size())};
  for (const Options& options : ways) {
    CAPTURE(options.method, options.device);
    const Derivative forward = derivative(problem, solution, change, options);
    CHECK(relative_error(forward, expected) <= 1e-4);
    CHECK(forward.warnings.empty());
    CHECK(forward.device == (options.device == Device::cuda ? "cuda" : "cpu"));
    CHECK((forward.iterations == 0) == (options.method == Method::interior_point));
    const Gradient reverse = gradient(problem, solution, loss, options);
    CHECK(along(reverse, change) ==
          Approx(inner(loss.primal, expected.primal) + inner(loss.dual, expected.dual)).epsilon(1e-4));
    CHECK(reverse.residual <= 1e-5);
  }
}

void check_every_cone(const std::vector<Options>& ways) {
  using enum ConeKind;
  Numbers random;
  for (const auto& [kind, size] : {std::pair(second_order, 4),
                                   {rotated_second_order, 4},
                                   {exponential, 3},
                                   {dual_exponential, 3},
                                   {power, 5},
                                   {dual_power, 5},
                                   {semidefinite, 6}}) {
    for (const bool on_rows : {false, true}) {
      CAPTURE(kind, on_rows);
      check_both_modes(against_cones(kind, size, on_rows,
                                     on_rows == (size == 4) ? Sense::maximize : Sense::minimize, random),
                       ways, random);
    }
  }
}

/// min ½‖x‖² + cᵀx over x ≥ 0, subject to `rows` copies of x₀ + x₁ = 1.
Problem with_repeated_row(const Vector& costs, int rows) {
  Problem problem{.objective = costs, .quadratic = {2, 2, {0, 1, 2}, {0, 1}, {1, 1}}};
  problem.variables.add_bounded(0, infinity, 2);
  problem.rows.add_bounded(1, 1, rows);
  std::vector<Triplet> entries;
  for (int i = 0; i < rows; ++i) entries.insert(entries.end(), {{i, 0, 1}, {i, 1, 1}});
  problem.constraints = SparseMatrix::from_triplets(rows, 2, entries);
  return problem;
}

std::string joined(const std::vector<std::string>& warnings) {
  return std::accumulate(warnings.begin(), warnings.end(), std::string());
}

}  // namespace

TEST_CASE("both modes agree with central differences for every cone") {
  check_every_cone({by_products, by_factors});
}

TEST_CASE("both modes agree with central differences for every cone on the GPU", "[gpu]") {
  SKIP_WITHOUT_GPU();
  check_every_cone({{.device = Device::cuda}});
}

TEST_CASE("every width of team finds the CPU's gradient on the GPU, and repeats it", "[gpu][large]") {
  SKIP_WITHOUT_GPU();
  using enum ConeKind;
  Numbers random;
  for (const auto& [kind, size] : {std::pair(second_order, 40),
                                   {power, 80},
                                   {rotated_second_order, 200},
                                   {semidefinite, 28},
                                   {semidefinite, 210},
                                   {second_order, 5000},
                                   {semidefinite, 2485}}) {
    CAPTURE(kind, size);
    const Problem problem = against_cones(kind, size, false, Sense::minimize, random);
    const Solution solution = Solver(problem, {.tolerance = 1e-9, .device = Device::cpu}).solve();
    const PointVectors loss{random(problem.variables.size()), random(problem.rows.size())};
    const Gradient on_cpu = gradient(problem, solution, loss, by_products);
    const Gradient on_gpu = gradient(problem, solution, loss, {.device = Device::cuda});
    CHECK(on_gpu.device == "cuda");
    CHECK(relative_error({on_gpu.objective, on_gpu.constraints}, {on_cpu.objective, on_cpu.constraints}) <=
          1e-5);
    CHECK(gradient(problem, solution, loss, {.device = Device::cuda}).objective == on_gpu.objective);
  }
}

TEST_CASE("a linear program's vertex follows its bounds, and not its costs") {
  const Problem problem = tiny_lp();
  const Gradient found = gradient(problem, Solver(problem, tight).solve(), {.primal = {3, 5}});
  CHECK(found.row_lower[0] == Approx(5));
  CHECK(found.variable_upper[0] == Approx(-2));
  CHECK(found.constraints[0] == Approx(-7.5));
  CHECK(found.constraints[1] == Approx(-2.5));
  CHECK(inner(found.objective, found.objective) <= 1e-20);
  CHECK(found.variable_lower == Vector{0, 0});
  CHECK(found.warnings.empty());
}

TEST_CASE("a kink and a dual that is not unique get their warnings, and finite results") {
  for (const Options& options : {by_products, by_factors}) {
    const Problem kinked = with_repeated_row({0, 1}, 1);
    CHECK_THAT(joined(gradient(kinked, Solver(kinked, tight).solve(), {{1, 0}}, options).warnings),
               ContainsSubstring("one-sided"));

    // Only the sum of the two duals has a derivative, and least squares gives each of them half of it.
    const Problem repeated = with_repeated_row({0, 0.2}, 2);
    const Gradient found = gradient(repeated, Solver(repeated, tight).solve(), {.dual = {1, 0}}, options);
    CHECK_THAT(joined(found.warnings), ContainsSubstring("not unique"));
    CHECK(found.residual == Approx(std::sqrt(0.5)).epsilon(1e-4));
    CHECK(found.objective[0] == Approx(0.25).epsilon(1e-5));
    CHECK(found.row_lower[0] + found.row_upper[0] == Approx(0.125).epsilon(1e-5));
  }
}

TEST_CASE("models in their users' own units have the derivatives that central differences give") {
  for (const std::string file :
       {"flour-in-grams.mps", "lost-load-1e9.mps", "workshop-overrun-penalty.mps",
        "variance-by-the-minute.qps", "soft-limit-heaters.qps", "capital-and-labour.cbf",
        "order-size-rotated.cbf", "log-utility-of-millions.cbf", "cube-of-a-speed.cbf",
        "row-of-noise-pins-a-column.mps", "noise-from-cosines.cbf"}) {
    CAPTURE(file);
    const Problem problem = read_instance("own-units/" + file);
    Numbers random;
    DataVectors change{.constraints = random(problem.constraints.nonzeros())};
    std::ranges::transform(change.constraints, problem.constraints.values, change.constraints.begin(),
                           std::multiplies{});
    const PointVectors expected = central_differences(problem, change, 1e-3);
    const Solution solution = Solver(problem, {.tolerance = 1e-9, .device = Device::cpu}).solve();
    for (const Options& options : {by_products, by_factors})
      CHECK(relative_error({derivative(problem, solution, change, options).primal}, {expected.primal}) <=
            1e-4);
  }
}

TEST_CASE("a batch's derivatives are those of its scenarios, whatever the number of threads") {
  Numbers random;
  const Problem problem = against_cones(ConeKind::second_order, 3, true, Sense::minimize, random);
  std::vector<Scenario> scenarios(3);
  scenarios[0].constraints = moved(problem.constraints.values, 0.1, random(problem.constraints.nonzeros()));
  scenarios[0].quadratic = times(2, problem.quadratic.values);
  scenarios[2].variable_lower = Vector(problem.variables.size(), 1);  // which crosses the upper bounds
  const std::vector<Solution> solutions = solve_batch(problem, scenarios, tight);
  const std::vector<PointVectors> losses(3, {random(problem.variables.size())});
  const std::vector<DataVectors> changes(3, change_of_everything(problem, random));
  const std::vector<Gradient> gradients =
      gradient_batch(problem, scenarios, solutions, losses, {.threads = 2});
  const std::vector<Derivative> derivatives = derivative_batch(problem, scenarios, solutions, changes);

  Problem first = problem;
  first.constraints.values = scenarios[0].constraints;
  first.quadratic.values = scenarios[0].quadratic;
  CHECK(gradients[0].constraints == gradient(first, solutions[0], losses[0], {.threads = 1}).constraints);
  CHECK(gradients[1].objective == gradient(problem, solutions[1], losses[1]).objective);
  CHECK(derivatives[0].dual == derivative(first, solutions[0], changes[0]).dual);
  CHECK(gradients[2].objective == Vector(problem.variables.size()));
  CHECK_THAT(joined(gradients[2].warnings), ContainsSubstring("no solution"));
  CHECK_THROWS_WITH(gradient_batch(problem, scenarios, solutions, {}),
                    ContainsSubstring("each of the 3 scenarios"));
  CHECK_THROWS_WITH(gradient(problem, solutions[2], losses[2]), ContainsSubstring("primal_infeasible"));
}

TEST_CASE("a derivative refuses bad vectors, and warns when a limit stops it") {
  Numbers random;
  const Problem problem = against_cones(ConeKind::exponential, 3, true, Sense::minimize, random);
  const Solution solution = Solver(problem, tight).solve();
  CHECK_THROWS_WITH(gradient(problem, solution, {.dual = {1}}),
                    ContainsSubstring("`dual` of the loss has 1 entries"));
  CHECK_THROWS_WITH(derivative(problem, solution, {.objective = Vector(problem.objective.size(), no_value)}),
                    ContainsSubstring("is nan"));
  CHECK_THROWS_AS(gradient(tiny_lp(), solution, {}), InvalidInput);

  for (const Options& limited :
       {Options{.iteration_limit = 2, .method = Method::pdhg}, Options{.time_limit = 0},
        Options{.on_progress = [](const Progress&) { return false; }}}) {
    const Gradient found = gradient(problem, solution, {random(problem.variables.size())}, limited);
    CHECK(found.iterations <= 2);
    CHECK_THAT(joined(found.warnings), ContainsSubstring("not solved to the tolerance"));
  }
}
