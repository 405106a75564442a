#include <array>
#include <random>

#include <halcone/eigen.hpp>
#include <halcone/solver.hpp>
#include <halcone/summary.hpp>

#include "solver/core/fingerprint.hpp"
#include "solver/core/host_algebra.hpp"
#include "tests/solver/planted.hpp"
#include "tests/support/test.hpp"

namespace halcone::test {
namespace {

Problem with_quadratic(const SparseMatrix& quadratic) {
  const std::int32_t size = quadratic.columns;
  Problem problem{.objective = std::vector<double>(size),
                  .quadratic = quadratic,
                  .constraints = SparseMatrix::from_triplets(0, size, {})};
  problem.variables.add_bounded(0, 1, size);
  return problem;
}

TEST_CASE("Triplets and Eigen matrices give the same columns") {
  const SparseMatrix expected{2, 3, {0, 2, 2, 3}, {0, 1, 1}, {1, 5, 4}};
  CHECK(SparseMatrix::from_triplets(2, 3, std::vector<Triplet>{{1, 2, 4}, {1, 0, 2}, {0, 0, 1}, {1, 0, 3}}) ==
        expected);
  const Eigen::MatrixXd dense{{1, 0, 0}, {5, 0, 4}};
  CHECK(to_matrix(dense) == expected);
  CHECK(to_matrix(Eigen::SparseMatrix<double, Eigen::RowMajor>(dense.sparseView())) == expected);
  const std::vector<double> column = to_vector(dense.col(0));
  CHECK(as_eigen(column).sum() == 6);
  CHECK_THROWS_WITH(SparseMatrix::from_triplets(2, 3, std::vector<Triplet>{{2, 0, 1}}),
                    ContainsSubstring("(2, 0)"));
}

TEST_CASE("Validation names what is wrong") {
  const auto refuses = [](const char* words, auto spoil) {
    Problem problem = tiny_lp();
    spoil(problem);
    CHECK_THROWS_WITH(Solver(problem), ContainsSubstring(words));
  };
  refuses("cost of variable 1", [](Problem& p) { p.objective[1] = no_value; });
  refuses("within ±1e150", [](Problem& p) { p.objective[1] = 1e160; });
  refuses("objective has 3", [](Problem& p) { p.objective.push_back(0); });
  refuses("row index 7", [](Problem& p) { p.constraints.row_indices[1] = 7; });
  refuses("column starts", [](Problem& p) { p.constraints.column_starts[1] = 9; });
  refuses("entry (0, 1)", [](Problem& p) { p.constraints.values[1] = infinity; });
  refuses("lower bound of row 0", [](Problem& p) { p.rows.lower[0] = infinity; });
  refuses("should be 2 by 2", [](Problem& p) { p.rows.add_bounded(0, 1); });
  refuses("variable 0 is in a cone", [](Problem& p) {
    p.variables.cones = {{ConeKind::second_order, 0, 2}};
  });
  refuses("not symmetric", [](Problem& p) { p.quadratic = {2, 2, {0, 2, 3}, {0, 1, 1}, {1, 0.5, 1}}; });
  CHECK_THROWS_WITH(Solver(tiny_lp(), {.tolerance = 0}), ContainsSubstring("tolerance"));
}

TEST_CASE("Only a convex objective is valid") {
  const auto gram = [](double shift) {
    const Eigen::MatrixXd factor{{1, 2, 3, 4}, {4, -1, 2, 3}};
    return with_quadratic(
        to_matrix(Eigen::MatrixXd(factor.transpose() * factor + shift * Eigen::MatrixXd::Identity(4, 4))));
  };
  CHECK_NOTHROW(validate(gram(0)));
  CHECK_THROWS_WITH(validate(gram(-0.01)), ContainsSubstring("not convex"));
  std::string warning;
  const auto listen = [&](Severity severity, std::string_view text) {
    if (severity == Severity::warning) warning = text;
  };
  Solver(gram(0), {.on_message = listen}).solve();
  CHECK(warning.empty());
  Solver(gram(-1e-6), {.on_message = listen}).solve();
  CHECK_THAT(warning, ContainsSubstring("five digits"));
  Problem maximum = gram(1);
  maximum.sense = Sense::maximize;
  CHECK_THROWS_WITH(validate(maximum), ContainsSubstring("not convex"));
  CHECK_THROWS_WITH(validate(with_quadratic({2, 2, {0, 2, 3}, {0, 1, 0}, {1, 1e-9, 1e-9}})),
                    ContainsSubstring("no square"));
}

TEST_CASE("Convexity is also tested where a factorization would be too dear") {
  constexpr int size = 12000;
  std::mt19937 random(1);
  std::vector<Triplet> entries;
  for (int square = 0; square < size; ++square) {
    const auto pick = [&] { return static_cast<int>(random() % size); };
    const std::array<int, 4> members{square, pick(), pick(), pick()};
    for (const int i : members) {
      for (const int j : members) entries.push_back({i, j, 1});
    }
  }
  CHECK_NOTHROW(validate(with_quadratic(SparseMatrix::from_triplets(size, size, entries))));
  for (int i = 0; i < size; ++i) entries.push_back({i, i, -0.5});
  CHECK_THROWS_WITH(validate(with_quadratic(SparseMatrix::from_triplets(size, size, entries))),
                    ContainsSubstring("both signs"));
}

TEST_CASE("A summary gives ranges and cones") {
  Problem problem = tiny_lp();
  problem.rows.add_cone(ConeKind::second_order, 3);
  problem.rows.add_cone(ConeKind::second_order, 5);
  const ProblemSummary summary = summarize(problem);
  CHECK(summary.objective.smallest == 1);
  CHECK(summary.objective.largest == 2);
  CHECK(summary.variable_bounds.largest == 1.5);
  REQUIRE(summary.cones.size() == 1);
  CHECK(summary.cones[0].count == 2);
  CHECK(summary.cones[0].largest == 5);
}

TEST_CASE("A problem's fingerprint is the same in every release, and ignores names") {
  Problem problem = tiny_lp();
  CHECK(fingerprint(problem) == 0x21fef4370cfb955b);
  problem.row_names.push_back("demand");
  CHECK(fingerprint(problem) == fingerprint(tiny_lp()));
}

TEST_CASE("A product on the host is the same on any number of threads, whichever rows its columns reach") {
  const std::int32_t rows = GENERATE(3, 127, 100'003), columns = 800'001;
  std::vector<Triplet> entries;
  std::vector<double> x(columns), expected(rows);
  for (std::int32_t j = 0; j < columns; ++j) {
    x[j] = 1.0 / (1 + j);
    const auto near = static_cast<std::int32_t>(std::int64_t{j} * rows / columns);
    for (const std::int32_t i : {near, near + 1, near + 2, j % 5000 == 0 ? j / 5000 * 613 % rows : rows}) {
      if (i < rows) entries.push_back({i, j, 1});
    }
  }
  const SparseMatrix matrix = SparseMatrix::from_triplets(rows, columns, entries);
  for (std::int32_t j = 0; j < columns; ++j) {
    for (std::int64_t k = matrix.column_starts[j]; k < matrix.column_starts[j + 1]; ++k)
      expected[matrix.row_indices[k]] += matrix.values[k] * x[j];
  }
  for (const int threads : {1, 9})
    CHECK((multiply(matrix, x, rows, Terms::signed_values, threads) == expected));
}

}  // namespace
}  // namespace halcone::test
