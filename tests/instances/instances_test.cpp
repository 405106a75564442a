#include <cmath>
#include <filesystem>
#include <map>
#include <numeric>
#include <set>

#include <halcone/io.hpp>
#include <halcone/solver.hpp>
#include <halcone/verify.hpp>

#include "instances/generate.hpp"
#include "instances/random.hpp"
#include "tests/support/test.hpp"

using namespace halcone;
using instances::families;
using instances::generate;

namespace {

Solution solved(const Problem& problem, double tolerance) {
  const Options options{.tolerance = tolerance, .iteration_limit = 1'000'000, .device = Device::cpu};
  Solution solution = Solver(problem, options).solve();
  REQUIRE(verify(problem, solution, options).accepted);
  return solution;
}

std::int64_t small_size(const instances::Family& family) {
  return family.name == "flow" ? 1 : family.smallest_size + 20;
}

/// The products of a problem's matrix with `x`.
std::vector<double> row_values(const Problem& problem, const std::vector<double>& x) {
  const SparseMatrix& matrix = problem.constraints;
  std::vector<double> values(matrix.rows);
  for (std::int32_t j = 0; j < matrix.columns; ++j) {
    for (auto k = matrix.column_starts[j]; k < matrix.column_starts[j + 1]; ++k) {
      values[matrix.row_indices[k]] += matrix.values[k] * x[j];
    }
  }
  return values;
}

}  // namespace

TEST_CASE("every family solves at its smallest size and at a small one") {
  for (const auto& family : families()) {
    for (const std::int64_t size : std::set<std::int64_t>{family.smallest_size, small_size(family)}) {
      CAPTURE(family.name, size);
      CHECK(solved(generate(family.name, size).problem, 1e-4).status == Status::optimal);
    }
  }
}

TEST_CASE("a stated optimum is the one that is reached") {
  const char* family = GENERATE("planted", "pagerank");
  const auto [problem, optimum] = generate(family, 300, GENERATE(1, 2, 3));
  CHECK(solved(problem, 1e-8).primal_objective == Approx(optimum.value_or(no_value)).epsilon(1e-6));
}

TEST_CASE("a seed repeats its problem, and another seed does not") {
  for (const auto& family : families()) {
    CAPTURE(family.name);
    const Problem problem = generate(family.name, small_size(family), 7).problem;
    Problem other = generate(family.name, small_size(family), 8).problem;
    other.name = problem.name;
    CHECK(generate(family.name, small_size(family), 7).problem == problem);
    CHECK(other != problem);
  }
}

TEST_CASE("random numbers are SplitMix64's") {
  instances::Random random(0);
  CHECK(random.uniform() == (0xe220a8397b1dcdafULL >> 11) * 0x1p-53);
  CHECK(random.uniform() == (0x6e789e6aa1b965f4ULL >> 11) * 0x1p-53);
}

TEST_CASE("dimensions are the documented ones") {
  struct Case {
    const char* family;
    std::int64_t size, rows, columns, nonzeros;
  };
  for (const Case& expected :
       {Case{"flow", 2, 60'000, 80'000, 240'000}, Case{"transport", 30, 60, 900, 1'800},
        Case{"pagerank", 100, 100, 100, 682}, Case{"planted", 100, 50, 100, 1'000},
        Case{"portfolio", 100, 1'102, 100, 2'200}, Case{"denoise", 10, 401, 200, 600},
        Case{"logistic", 100, 640, 240, 1'480}, Case{"fisher", 200, 620, 2'200, 4'200},
        Case{"pnorm", 100, 300, 120, 1'100}, Case{"maxcut", 10, 10, 55, 10},
        Case{"lasso", 100, 500, 500, 2'900}}) {
    CAPTURE(expected.family);
    const SparseMatrix matrix = generate(expected.family, expected.size).problem.constraints;
    CHECK(matrix.rows == expected.rows);
    CHECK(matrix.columns == expected.columns);
    CHECK(matrix.nonzeros() == expected.nonzeros);
  }
}

TEST_CASE("sizes out of range and unknown families are refused") {
  for (const auto& family : families()) {
    CAPTURE(family.name);
    CHECK_THROWS_WITH(generate(family.name, family.smallest_size - 1), ContainsSubstring("at least"));
    CHECK_THROWS_WITH(generate(family.name, instances::size_limit), ContainsSubstring("limit"));
    CHECK_THROWS_WITH(generate(family.name, INT64_MAX), ContainsSubstring("limit"));
  }
  CHECK_THROWS_WITH(generate("flows", 1), ContainsSubstring("flows") && ContainsSubstring("transport"));
}

TEST_CASE("logistic's objective is the penalised logistic loss") {
  constexpr int samples = 100, features = 20;
  const Problem problem = generate("logistic", samples).problem;
  const Solution solution = solved(problem, 1e-7);
  std::vector<double> weights(problem.variables.size());
  double loss = 0;
  for (int j = 0; j < 2 * features; j += 2) {
    weights[j] = solution.primal[j];
    loss += std::abs(weights[j]);
  }
  const std::vector<double> rows = row_values(problem, weights);
  for (int i = 0; i < samples; ++i) loss += std::log1p(std::exp(rows[6 * i + 5]));
  CHECK(solution.primal_objective == Approx(loss).epsilon(1e-5));
  CHECK(loss < 0.8 * samples * std::log(2));
}

TEST_CASE("pnorm's objective is the sum of the residuals to the power 1.5") {
  constexpr int samples = 100;
  const Problem problem = generate("pnorm", samples).problem;
  const Solution solution = solved(problem, 1e-7);
  const std::vector<double> rows = row_values(problem, solution.primal);
  double loss = 0;
  for (int row = 2; row < 3 * samples; row += 3)
    loss += std::pow(std::abs(rows[row] - problem.rows.lower[row]), 1.5);
  CHECK(solution.primal_objective == Approx(loss).epsilon(1e-4));
}

TEST_CASE("fisher's prices make the buyers spend their budgets") {
  constexpr int buyers = 30, goods = 10;
  const Problem problem = generate("fisher", buyers).problem;
  const Solution solution = solved(problem, 1e-7);
  const double prices = std::accumulate(solution.dual.begin(), solution.dual.begin() + goods, 0.0);
  const double budgets = std::accumulate(problem.objective.begin(), problem.objective.end(), 0.0);
  CHECK(prices * buyers / goods == Approx(budgets).epsilon(1e-4));
}

TEST_CASE("maxcut's bound lies between half of the edges' weight and all of it") {
  const Problem problem = generate("maxcut", 20).problem;
  const double bound = solved(problem, 1e-6).primal_objective;
  CHECK(bound > problem.objective_constant);
  CHECK(bound < 2 * problem.objective_constant);
}

TEST_CASE("each example gives the answer that its comment states") {
  const std::map<std::string, double> optima{{"workshop.mps", 1350},
                                             {"dispatch.qps", 93},
                                             {"antenna.cbf", 5},
                                             {"overbooked.mps", no_value},
                                             {"betting.cbf", 0.75 * std::log(1.5) + 0.25 * std::log(0.5)},
                                             {"production.cbf", 4},
                                             {"correlation.dat-s", 0.28}};
  for (const auto& entry : std::filesystem::directory_iterator(HALCONE_SOURCE_DIR "/instances/examples")) {
    CAPTURE(entry.path());
    const double optimum = optima.at(entry.path().filename());
    const Solution solution = solved(read_problem(entry.path()), 1e-8);
    if (std::isnan(optimum)) {
      CHECK(solution.status == Status::primal_infeasible);
    } else {
      CHECK(solution.primal_objective == Approx(optimum).epsilon(1e-6));
    }
  }
}
