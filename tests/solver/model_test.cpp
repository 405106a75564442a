#include <cmath>

#include <halcone/eigen.hpp>
#include <halcone/model.hpp>
#include <halcone/solver.hpp>

#include "tests/solver/planted.hpp"
#include "tests/support/test.hpp"

namespace halcone::test {
namespace {

using Narrow = std::vector<std::int32_t>;
using Wide = std::vector<std::int64_t>;
using Numbers = std::vector<double>;

/// 1 0 2
/// 0 3 4
const SparseMatrix two_by_three{2, 3, {0, 1, 2, 4}, {0, 1, 0, 1}, {1, 3, 2, 4}};

Solution solved(const Model& model) {
  Solution solution = Solver(model.problem(), {.tolerance = 1e-9, .iteration_limit = 200'000}).solve();
  REQUIRE(solution.status == Status::optimal);
  return solution;
}

TEST_CASE("Compressed rows and columns may have either width, any order and repeats") {
  const Numbers by_rows{1.5, 1, 0.5, 4, 3};
  CHECK(SparseMatrix::from_csr(2, 3, Narrow{0, 3, 5}, Narrow{2, 0, 2, 2, 1}, by_rows) == two_by_three);
  CHECK(SparseMatrix::from_csr(2, 3, Wide{0, 3, 5}, Wide{2, 0, 2, 2, 1}, by_rows) == two_by_three);
  CHECK(SparseMatrix::from_csc(2, 3, Wide{0, 1, 2, 5}, Narrow{0, 1, 1, 0, 1}, Numbers{1, 3, 1, 2, 3}) ==
        two_by_three);
  CHECK(SparseMatrix::from_csr(0, 0, Narrow{0}, Narrow{}, {}) == SparseMatrix{});
}

TEST_CASE("A bad compressed matrix is refused by its index") {
  const auto refuses = [](const char* message, const Wide& starts, const Wide& indices) {
    CHECK_THROWS_WITH(SparseMatrix::from_csr(2, 3, starts, indices, Numbers{1, 2}),
                      ContainsSubstring(message));
  };
  refuses("2 rows need 3", {0, 2}, {0, 1});
  refuses("count from 0", {1, 2, 3}, {1, 2});
  refuses("row 1 starts at 9 and ends at 2", {0, 9, 2}, {0, 1});
  refuses("ends at 3, but there are 2 values", {0, 1, 3}, {0, 1});
  refuses("indices has 1 entries", {0, 1, 2}, {0});
  refuses("entry (1, 3) is outside a 2 by 3 matrix; it is at position 1", {0, 1, 2}, {0, 3});
  refuses("entry (0, 4294967296)", {0, 1, 2}, {1L << 32, 0});
  CHECK_THROWS_WITH(SparseMatrix::from_triplets(1L << 31, 1, {}), ContainsSubstring("2147483648 by 1"));
}

TEST_CASE("Eigen's matrices may be of any storage, and keep tiny values and NaNs") {
  const Eigen::Matrix<double, 2, 3> dense{{1, 0, 2}, {0, 3, 4}};
  const Eigen::SparseMatrix<float, Eigen::RowMajor> by_rows = dense.cast<float>().sparseView();
  CHECK(to_matrix(dense) == two_by_three);
  CHECK(to_matrix(by_rows) == two_by_three);
  CHECK(to_matrix(Eigen::MatrixXd(0, 2)).columns == 2);
  CHECK(to_matrix(Eigen::Vector3d(1e-300, 0, no_value)).row_indices == Narrow{0, 2});
  CHECK(to_vector(dense.row(1)) == Numbers{0, 3, 4});
}

TEST_CASE("A model gives the problem that would be written by hand, with names") {
  Model model;
  const Variables x = model.add_variables("x", 2, 0, {1.5, infinity});
  const Block demand = model.add_constraints("demand", sum(x) + 1, 3, infinity);
  model.minimize(x[0] + 2 * x[1]);
  Problem expected = tiny_lp();
  expected.row_names.push_back("demand");
  expected.column_names.push_back("x[0]");
  expected.column_names.push_back("x[1]");
  CHECK(model.problem() == expected);

  const Solution solution = solved(model);
  CHECK(as_eigen(x.of(solution.primal)).isApprox(Eigen::Vector2d(1.5, 0.5), 1e-7));
  CHECK(demand.of(solution.dual)[0] == Approx(2));
}

TEST_CASE("Expressions follow the algebra of matrices") {
  const Eigen::MatrixXd outer = Eigen::MatrixXd::Random(3, 2);
  const Eigen::MatrixXd inner = Eigen::MatrixXd::Random(2, 4);
  const Eigen::VectorXd shift = Eigen::VectorXd::Random(2);
  Model model;
  const Variables t = model.add_variables("t", 1);
  const Variables x = model.add_variables("x", 4);
  Affine expression = t - to_matrix(outer) * (to_matrix(inner) * x + to_vector(shift)) - 3 * x.segment(1, 3);
  expression += expression;
  model.add_equations("rows", expression);
  const Problem problem = model.problem();

  Eigen::MatrixXd expected(3, 5);
  expected << Eigen::Vector3d::Ones(), -outer * inner;
  expected.rightCols(3) -= 3 * Eigen::Matrix3d::Identity();
  CHECK(as_eigen(problem.constraints.values).isApprox(2 * expected.reshaped()));
  CHECK(as_eigen(problem.rows.lower).isApprox(2 * outer * shift));
  CHECK(problem.rows.upper == problem.rows.lower);
}

TEST_CASE("Every way to add a cone means what it says") {
  Model model;
  const Variables x = model.add_variables("x", 2);
  const Variables logs = model.add_variables("logs", 2);
  const Variables means = model.add_cone_variables("mean", ConeKind::power, 3, {1, 1});
  const Variables root = model.add_variables("root", 1);
  const Variables matrix = model.add_cone_variables("matrix", ConeKind::semidefinite, 3);
  const Block disc = model.add_cone("disc", ConeKind::second_order, {std::sqrt(2), x - 1});
  model.add_elementwise_cones("log", ConeKind::exponential, {x, 1, logs});
  model.add_equations("sides", means.segment(0, 2), {4, 9});
  model.add_cone("square", ConeKind::power, {16, 1, root}, {1, 1});
  model.add_cone("cube", ConeKind::power, {27, 1, root}, {1, 2});
  model.add_equations("trace", matrix[0] + matrix[2], 2);
  model.maximize(sum(logs) + means[2] + root + matrix[1] + 10);

  const Solution solution = solved(model);
  CHECK(solution.primal_objective == Approx(2 * std::log(2) + 6 + 3 + std::sqrt(2) + 10));
  CHECK(x.of(solution.primal)[1] == Approx(2).epsilon(1e-4));
  CHECK(disc.of(solution.dual)[1] == Approx(0.5).epsilon(1e-4));
}

TEST_CASE("Quadratic terms land on their block, and add up") {
  Model model;
  model.add_variables("idle", 1, 0, 0);
  const Variables x = model.add_variables("x", 2);
  model.add_quadratic(x, to_matrix(Eigen::Matrix2d{{1, 1}, {1, 2}}));
  model.add_quadratic(x[0], to_matrix(Eigen::MatrixXd::Ones(1, 1)));
  model.minimize(dot(Numbers{-4, -5}, x));
  const Solution solution = solved(model);
  CHECK(as_eigen(x.of(solution.primal)).isApprox(Eigen::Vector2d(1, 2), 1e-6));
}

TEST_CASE("A model names what it refuses, and stays as it was") {
  Model model;
  const Variables x = model.add_variables("x", 3);
  const Problem before = model.problem();
  const auto says = [](const char* text) { return ContainsSubstring(text); };
  CHECK_THROWS_WITH(model.add_variables("x", 1), says("in \"x\": another block"));
  CHECK_THROWS_WITH(model.add_variables("", 1), says("needs a name"));
  CHECK_THROWS_WITH(model.add_variables("y", -1), says("cannot add -1"));
  CHECK_THROWS_WITH(model.add_variables("y", 3, {0, 1}), says("in \"y\": the lower bound has 2 entries"));
  CHECK_THROWS_WITH(model.add_variables("y", 2, 0, {1, no_value}), says("upper bound of entry 1 is nan"));
  CHECK_THROWS_WITH(model.add_cone("c", ConeKind::exponential, {1, x}), says("has size 4"));
  CHECK_THROWS_WITH(model.add_cone("c", ConeKind::power, {x}), says("weights"));
  CHECK_THROWS_WITH(model.add_cone("c", ConeKind::second_order, {x}, {1}), says("only power cones"));
  CHECK_THROWS_WITH(model.add_elementwise_cones("c", ConeKind::second_order, {x, two_by_three * x}),
                    says("in \"c\": expressions of 3 and 2"));
  CHECK_THROWS_WITH(model.add_equations("e", infinity * x[2]), says("coefficient of x[2] in entry 0 is inf"));
  CHECK_THROWS_WITH(model.add_equations("e", Variables{{3, 1}}), says("not of this model"));
  CHECK_THROWS_WITH(model.maximize(x), says("the objective has 3 entries"));
  CHECK_THROWS_WITH(model.add_quadratic(x, two_by_three), says("should be 3 by 3"));
  CHECK_THROWS_WITH(two_by_three * x[0], says("2 by 3 matrix cannot multiply"));
  CHECK_THROWS_WITH(x[3], says("[3, 4)"));
  const Solution certificate;
  CHECK_THROWS_WITH(x.of(certificate.primal), says("a vector that has 0"));
  CHECK(model.problem() == before);
  CHECK_NOTHROW(model.add_variables("y", 1));
}

}  // namespace
}  // namespace halcone::test
