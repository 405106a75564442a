#include "solver/core/large_matrices.hpp"
#include "tests/semidefinite/models.hpp"

namespace halcone::test {
namespace {

TEST_CASE("the shift that makes a matrix semidefinite is at most twice the least") {
  // A path's matrix with ones beside the diagonal has the least eigenvalue −2·cos(π/(order + 1)).
  constexpr int order = 300;
  const double least = 2 * std::cos(std::numbers::pi / (order + 1));
  const double shortfall = GENERATE(-1e-6, 3e-9, 1e-5, 0.5);
  Domain domain;
  MatrixPattern pattern{order};
  std::vector<double> values;
  for (int j = 0; j < order; ++j) {
    for (int i = j; i < std::min(j + 2, order); ++i) {
      pattern.rows.push_back(i);
      pattern.columns.push_back(j);
      values.push_back(i == j ? least - shortfall : std::numbers::sqrt2);
    }
  }
  domain.add_sparse_matrix(pattern);
  const double before = values[0];
  shift_into_cone(domain, domain.cones[0], values.data(), std::vector<double>(values.size(), 1).data(), 1);
  CHECK(values[0] - before >= std::max(shortfall, 0.0));
  CHECK(values[0] - before <= 2 * std::max(shortfall, 0.0));
}

TEST_CASE("a sparse answer that has been spoilt is rejected") {
  const bool on_variables = GENERATE(false, true);
  const Problem problem = in_mixed_units(grid_cut(6, on_variables));
  const Options options{.tolerance = 1e-6};
  const Solution solution = Solver(problem, options).solve();
  REQUIRE(verify(problem, solution, options).accepted);
  const auto reason_after = [&](const auto& spoil) {
    Solution spoilt = solution;
    spoil(spoilt);
    const Verdict verdict = verify(problem, spoilt, options);
    return verdict.accepted ? "accepted" : verdict.reason;
  };
  CHECK_THAT(reason_after([](Solution& s) { s.factors.clear(); }), ContainsSubstring("factor"));
  CHECK_THAT(reason_after([](Solution& s) { s.factors[0].entries.pop_back(); }), ContainsSubstring("factor"));
  CHECK_THAT(reason_after([](Solution& s) { s.factors[0].entries[0] = no_value; }),
             ContainsSubstring("factor"));
  CHECK_THAT(reason_after([&](Solution& s) { (on_variables ? s.primal : s.dual)[1] *= 1.001; }),
             ContainsSubstring("factor"));
  // Moving value between two nodes keeps the objective, and leaves only the sparse matrix to show the fault.
  const std::vector<double>& prices = on_variables ? problem.rows.lower : problem.objective;
  CHECK(reason_after([&](Solution& s) {
          std::vector<double>& diagonal = on_variables ? s.dual : s.primal;
          diagonal[0] -= 0.01 / prices[0];
          diagonal[35] += 0.01 / prices[35];
        }) != "accepted");
}

TEST_CASE("large whole matrices are judged by factorization") {
  const Problem sparse = grid_cut(23), whole = with_whole_matrices(sparse);
  REQUIRE(has_large_matrices(whole));
  Solution solution = Solver(whole, {.device = Device::cpu}).solve();
  REQUIRE(solution.status == Status::optimal);
  CHECK(solution.seconds.verify > 0);
  CHECK(verify(whole, solution).gap == solution.gap);
  CHECK(is_semidefinite(whole.rows.cones[0], solution.dual.data(), 1));
  solution.dual[500] += 1e-6;  // No data touch this entry.
  CHECK(!is_semidefinite(whole.rows.cones[0], solution.dual.data(), 1));
}

TEST_CASE("a solve that is interrupted can be solved again") {
  bool stopping = true;
  const Options options{
      .device = Device::cpu,
      .on_progress = [&](const Progress& progress) { return !stopping || progress.iterations < 64; },
      .method = Method::low_rank};
  Solver solver(grid_cut(20), options);
  CHECK(solver.solve().status == Status::interrupted);
  stopping = false;
  CHECK(solver.solve().status == Status::optimal);
}

TEST_CASE("an interrupted solve returns a huge matrix without completing or measuring it") {
  const Problem whole = with_whole_matrices(grid_cut(49));
  const Options options{.device = Device::cpu,
                        .on_progress = [](const Progress& progress) { return progress.iterations == 0; },
                        .method = Method::pdhg};
  const Solution solution = Solver(whole, options).solve();
  CHECK(solution.status == Status::interrupted);
  CHECK(solution.iterations > 0);
  CHECK(std::ssize(solution.dual) == whole.rows.size());
  CHECK(std::isfinite(solution.primal_objective));
  // On a very slow machine the solve has earned the time to measure it.
  if (solution.seconds.total < 10)
    CHECK_THAT(solution.warnings.at(0), ContainsSubstring("no time to measure"));
}

TEST_CASE("a pattern that is not well formed is refused") {
  const auto refusal = [](const auto& spoil) {
    Problem problem = grid_cut(2);
    spoil(problem.rows.patterns[0], problem.rows.cones[0]);
    try {
      validate(problem);
    } catch (const InvalidInput& error) {
      return std::string(error.what());
    }
    return std::string("accepted");
  };
  CHECK_THAT(refusal([](MatrixPattern& pattern, Cone&) { pattern.rows[1] = 4; }),
             ContainsSubstring("lower triangle"));
  CHECK_THAT(refusal([](MatrixPattern& pattern, Cone&) { pattern.rows[2] = 1; }),
             ContainsSubstring("repeated"));
  CHECK_THAT(refusal([](MatrixPattern& pattern, Cone&) { pattern.order = 5; }),
             ContainsSubstring("diagonal"));
  CHECK_THAT(refusal([](MatrixPattern&, Cone& cone) { cone.weights = 1; }),
             ContainsSubstring("names pattern 1"));
  CHECK_THAT(refusal([](MatrixPattern&, Cone& cone) { --cone.size; }), ContainsSubstring("its pattern has"));
}

}  // namespace
}  // namespace halcone::test
