// What holds for every problem: on random ones that are full of reducible structure, and on large ones.
#include <algorithm>
#include <cmath>
#include <random>

#include "solver/core/host_algebra.hpp"
#include "solver/transform/presolve/survey.hpp"
#include "solver/verify/certificate.hpp"
#include "tests/presolve/support.hpp"

namespace halcone::test {
namespace {

/// Small whole numbers make ties, cancellation and parallel lines common.
class RandomProblem {
 public:
  explicit RandomProblem(unsigned seed) : engine_(seed) {
    for (int k = 2 + below(10); k > 0; --k) {
      const auto [lower, upper] = bounds_around(0);
      columns_ = 1 + builder_.column(below(3) == 0 ? 0 : value(), lower, upper);
      if (below(12) == 0) builder_.quadratic(columns_ - 1, columns_ - 1, 1 + below(3));
    }
    if (below(3) == 0) add_cone_of_slacks();
    if (below(3) == 0) add_cone_of_copies();
    Builder::Terms last;
    for (int k = 1 + below(10); k > 0; --k) {
      if (below(6) > 0) last = terms(1 + below(4));
      const double factor = value();
      for (auto& term : last) term.value *= factor;
      const auto [lower, upper] = bounds_around(below(8) == 0 ? value() : 0);
      builder_.row(lower, last, upper);
    }
    problem = builder_.build(below(2) ? Sense::minimize : Sense::maximize);
  }

  /// Within the bounds, cones and sign constraints, and otherwise arbitrary.
  Point point_of(const Problem& other) {
    const auto in = [&](const Domain& domain, Set set) {
      std::vector<double> values(domain.size());
      for (double& entry : values) entry = value() * (1 + below(100)) / 50;
      return DomainView(domain, 1).project(set, values);
    };
    return {in(other.variables, Set::points),
            times(minimising_sign(other), in(other.rows, Set::multipliers))};
  }

  Problem problem;

 private:
  int below(int count) { return static_cast<int>(engine_() % count); }
  double value() { return (1 + below(3)) * (below(2) ? 1 : -1); }

  std::pair<double, double> bounds_around(double centre) {
    const double reaches[] = {0, 0, 1, 4, infinity, infinity, infinity};
    return {centre - reaches[below(7)], centre + reaches[below(7)]};
  }

  Builder::Terms terms(int count) {
    Builder::Terms result;
    for (; count > 0; --count) result.push_back({below(columns_), value()});
    return result;
  }

  /// Every kind allows three entries.
  std::pair<ConeKind, std::vector<double>> cone() {
    const auto kind = static_cast<ConeKind>(below(7));
    if (kind != ConeKind::power && kind != ConeKind::dual_power) return {kind, {}};
    return {kind, {1, 1.0 + below(3)}};
  }

  void add_cone_of_slacks() {
    const auto [kind, weights] = cone();
    const std::int32_t first = builder_.column_cone(kind, {4, 1.0 * below(3), 1.0 * below(2)}, weights);
    for (std::int32_t k = 0; k < 3; ++k) {
      Builder::Terms row = terms(below(3));
      row.push_back({first + k, value()});
      if (below(8) > 0) builder_.equation(row, below(2) * row.back().value);
    }
    if (below(3) == 0) columns_ = first + 3;
  }

  void add_cone_of_copies() {
    std::vector<Builder::Terms> rows;
    for (int k = 0; k < 3; ++k) {
      columns_ = 1 + builder_.free_column(below(2) * value());
      rows.push_back(below(8) > 0 ? Builder::Terms{{columns_ - 1, value()}} : terms(below(3)));
    }
    const auto [kind, weights] = cone();
    builder_.row_cone(kind, rows, {-2, -1, 1.0 * below(2)}, weights);
  }

  std::mt19937 engine_;
  Builder builder_;
  std::int32_t columns_ = 0;
};

struct Residuals {
  double primal, dual;
};

/// The largest absolute ones. The point must be within its bounds, cones and sign constraints.
Residuals residuals(const Problem& problem, const Point& point) {
  const Verdict verdict =
      verify(problem, {.primal = point.primal, .dual = point.dual}, {.norm = Norm::infinity, .threads = 1});
  REQUIRE_THAT(verdict.reason, !ContainsSubstring("outside"));
  double largest_cost = 0;
  for (const double cost : problem.objective) largest_cost = std::max(largest_cost, std::abs(cost));
  return {verdict.largest_violation, verdict.dual_residual * (1 + largest_cost)};
}

bool is_conflict(const Problem& reduced) {
  return reduced.rows.size() + reduced.variables.size() == 1 && reduced.quadratic.nonzeros() == 0;
}

TEST_CASE("restoring any point keeps it in its domain and lets no residual grow") {
  int tested = 0;
  for (unsigned seed = 0; seed < 20'000; ++seed) {
    CAPTURE(seed);
    RandomProblem random(seed);
    const auto presolved = presolve(random.problem, never);
    if (!presolved) continue;
    validate(presolved->problem());
    const Point point = random.point_of(presolved->problem());
    const Residuals before = residuals(presolved->problem(), point);
    const Residuals after = residuals(random.problem, presolved->undo(point));
    if (is_conflict(presolved->problem())) continue;
    REQUIRE(after.primal <= before.primal + 1e-9);
    REQUIRE(after.dual <= before.dual + 1e-9);
    ++tested;
  }
  CHECK(tested > 5'000);
}

TEST_CASE("restored optima and rays pass on the original") {
  int optimal = 0, infeasible = 0, unbounded = 0;
  for (unsigned seed = 0; seed < 3'000; ++seed) {
    CAPTURE(seed);
    const Problem problem = RandomProblem(seed).problem;
    const auto presolved = presolve(problem, never);
    if (!presolved) continue;
    Solution solution = solve_and_restore(*presolved);
    if (solution.status != Status::optimal && !is_certificate(solution.status)) continue;
    if (is_certificate(solution.status) && !verify(problem, solution).accepted) {
      // As the solver does, we clear what is left of the parts that converge.
      std::vector<double>& ray = solution.primal.empty() ? solution.dual : solution.primal;
      const double largest =
          std::fabs(std::ranges::max(ray, {}, [](double entry) { return std::fabs(entry); }));
      std::ranges::replace_if(
          ray, [&](double entry) { return std::fabs(entry) < 1e-9 * largest; }, 0);
    }
    const Verdict verdict = verify(problem, solution, {.tolerance = 1e-6, .threads = 1});
    INFO(to_string(solution.status) << ": " << verdict.reason);
    CHECK(verdict.accepted);
    if (solution.status == Status::optimal) {
      CHECK(verdict.primal_objective == Approx(solution.primal_objective).margin(1e-6));
    }
    optimal += solution.status == Status::optimal;
    infeasible += solution.status == Status::primal_infeasible;
    unbounded += solution.status == Status::dual_infeasible;
  }
  CHECK(std::min({optimal, infeasible, unbounded}) > 100);
}

TEST_CASE("extreme magnitudes give a valid reduced problem or none") {
  std::mt19937 engine;
  const auto distort = [&](double& value) {
    if (engine() % 3 == 0) value = std::ldexp(value, static_cast<int>(engine() % 2000) - 1000);
  };
  for (unsigned seed = 0; seed < 10'000; ++seed) {
    CAPTURE(seed);
    RandomProblem random(seed);
    Problem& problem = random.problem;
    std::ranges::for_each(problem.constraints.values, distort);
    std::ranges::for_each(problem.objective, distort);
    std::ranges::for_each(problem.variables.upper, distort);
    const auto presolved = presolve(problem, never);
    if (!presolved) continue;
    REQUIRE_NOTHROW(validate(presolved->problem()));
    REQUIRE_FALSE(find_crossed_bounds(presolved->problem()));
    REQUIRE(presolved->undo(random.point_of(presolved->problem())).primal.size() == problem.objective.size());
  }
}

constexpr std::int32_t large = 200'000;

TEST_CASE("long chains, stars and dense rows are reduced in full") {
  // Work that grew with the square of the size would not finish.
  Builder lp;
  Builder::Terms all;
  for (std::int32_t j = 0; j < large; ++j) all.push_back({lp.column(1, 0, 5), 1});
  lp.row(2.0 * large, all);
  lp.row(-infinity, all, 4.0 * large);
  const bool star = GENERATE(false, true), anchored = GENERATE(false, true);
  for (std::int32_t j = 1; j < large; ++j) lp.equation({{star ? 0 : j - 1, 1}, {j, -1}}, 0);
  if (anchored) lp.equation({{large - 1, 1}}, 2);

  const Problem problem = lp.build();
  const auto presolved = presolve(problem, never);
  REQUIRE(presolved);
  REQUIRE(presolved->problem().variables.size() == 0);
  const Point point = presolved->undo({});
  const Verdict verdict = verify(problem, {.primal = point.primal, .dual = point.dual}, {.tolerance = 1e-9});
  CHECK(verdict.accepted);
  CHECK(verdict.primal_objective == Approx(2.0 * large));
}

TEST_CASE("the reduced problem does not depend on the number of threads") {
  // Each stage has a copy of its variable, a slack, a bound that is written as a row, and a repeated row.
  Builder lp;
  constexpr std::int32_t stages = 60'000;
  for (std::int32_t j = 0; j < stages; ++j) lp.column(1 + j % 7, 0, j % 50 == 0 ? 0 : 9);
  for (std::int32_t j = 0; j < stages; ++j) {
    const std::int32_t next = (j + 1) % stages, far = (j + stages / 3) % stages;
    const std::int32_t copy = lp.free_column(1), slack = lp.column(0);
    lp.equation({{copy, 1}, {j, -3}}, 0);
    lp.equation({{copy, 1}, {j, 1}, {next, 2}, {far, 1}, {slack, -1}}, 1);
    lp.row(-infinity, {{j, 2}}, 10);
    for (const double factor : {1.0, 4.0}) lp.row(factor, {{j, factor}, {next, factor}, {far, 5 * factor}});
  }
  const Problem problem = lp.build();
  const auto serial = presolve(problem, never);
  const auto parallel = presolve(problem, never, kernels::never_stop, GENERATE(2, 5));
  REQUIRE((serial && parallel));
  const Problem &expected = serial->problem(), &found = parallel->problem();
  CHECK(expected.rows.size() <= 2 * stages);
  CHECK((found.constraints.column_starts == expected.constraints.column_starts));
  CHECK((found.constraints.row_indices == expected.constraints.row_indices));
  CHECK((found.constraints.values == expected.constraints.values));
  CHECK((found.objective == expected.objective));
  CHECK((found.rows.lower == expected.rows.lower && found.rows.upper == expected.rows.upper));
  CHECK((found.variables.lower == expected.variables.lower));
  CHECK((found.variables.upper == expected.variables.upper));
}

TEST_CASE("the survey tells whether a large problem is worth a copy") {
  Builder lp;
  for (std::int32_t j = 0; j < large; ++j) lp.column(1);
  const auto cover = [&](std::int32_t j, double factor) {
    lp.row(factor, {{j, factor}, {(j + 1) % large, 2 * factor}, {(j + 7) % large, factor}});
  };
  for (std::int32_t j = 0; j < large; ++j) cover(j, 1);

  double added = large / 4.0 * (3 + 4);
  SECTION("nothing to remove") { added = 0; }
  SECTION("parallel rows") {
    for (std::int32_t j = 0; j < large; j += 4) cover(j, 0.3);
  }
  SECTION("redundant rows") {
    for (std::int32_t j = 0; j < large; j += 4) lp.row(-1, {{j, 1}, {j + 1, 1}, {j + 2, 1}});
  }
  const Problem problem = lp.build();
  presolving::Watch watch(never, kernels::never_stop);
  CHECK(presolving::removable_share(problem, watch) == Approx(added / (added + 11.0 * large)).margin(0.01));
  CHECK((presolve(problem, never) != nullptr) == (added > 0));
  CHECK_FALSE(presolve(problem, std::chrono::steady_clock::now()));
}

}  // namespace
}  // namespace halcone::test
