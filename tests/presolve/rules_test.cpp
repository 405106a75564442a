// Each rule on a problem small enough to solve by hand.
#include <cmath>

#include "tests/presolve/support.hpp"

namespace halcone::test {
namespace {

struct Size {
  std::int32_t rows, columns;
};

void expect(const Builder& builder, Size size, Status status, double minimum = no_value) {
  for (const Sense sense : {Sense::minimize, Sense::maximize}) {
    const Problem problem = builder.build(sense);
    const auto presolved = presolve(problem, never);
    REQUIRE(presolved);
    CHECK(presolved->problem().rows.size() == size.rows);
    CHECK(presolved->problem().variables.size() == size.columns);

    const Solution solution = solve_and_restore(*presolved);
    REQUIRE(solution.status == status);
    const Verdict verdict = verify(problem, solution, {.tolerance = 1e-7});
    INFO(verdict.reason);
    CHECK(verdict.accepted);
    if (status != Status::optimal) continue;
    const auto optimum = Approx(sense == Sense::minimize ? minimum : -minimum).margin(1e-6);
    CHECK(verdict.primal_objective == optimum);
    CHECK(solution.primal_objective == optimum);

    const Point start = presolved->apply({solution.primal, solution.dual});
    CHECK(verify(presolved->problem(), {.primal = start.primal, .dual = start.dual}, {.tolerance = 1e-7})
              .accepted);
  }
}

void expect_optimum(const Builder& builder, Size size, double minimum) {
  expect(builder, size, Status::optimal, minimum);
}
void expect_infeasible(const Builder& builder) { expect(builder, {1, 0}, Status::primal_infeasible); }
void expect_unbounded(const Builder& builder) { expect(builder, {0, 1}, Status::dual_infeasible); }

/// Two rows and two columns that no rule reduces. The optimum is 2, at x = y = 1.
struct Core : Builder {
  std::int32_t x = column(1), y = column(1);
  Core() {
    row(3, {{x, 1}, {y, 2}});
    row(3, {{x, 2}, {y, 1}});
  }
};

TEST_CASE("a problem that no rule reduces is left alone") { CHECK_FALSE(presolve(Core().build(), never)); }

TEST_CASE("rows are removed") {
  Core lp;
  SECTION("empty, free or with only stored zeros") {
    lp.row(-1, {});
    lp.row(-infinity, {{lp.x, 1}, {lp.y, 5}});
    lp.equation({{lp.x, 0}}, 0);
    expect_optimum(lp, {2, 2}, 2);
  }
  SECTION("singletons, of which the tightest takes the multiplier") {
    lp.row(1.5, {{lp.x, 1}});
    lp.row(-infinity, {{lp.x, -2}}, -4);
    lp.row(-infinity, {{lp.y, 1e-6}}, 1e6);
    lp.row(0.5, {{lp.x, 0.5}});
    expect_optimum(lp, {1, 2}, 2.5);
  }
  SECTION("redundant") {
    lp.row(-1, {{lp.x, 1}, {lp.y, 7}});
    expect_optimum(lp, {2, 2}, 2);
  }
  SECTION("forcing") {
    const auto u = lp.column(-1, 1, 5), v = lp.column(3, 0, 2);
    lp.row(-infinity, {{u, 1}, {v, -2}}, -3);
    lp.row(-9, {{u, 1}, {v, 1}, {lp.x, 1}, {lp.y, 1}});
    expect_optimum(lp, {2, 2}, 7);
  }
  SECTION("parallel") {
    lp.row(-infinity, {{lp.x, -0.5}, {lp.y, -1}}, -2.25);
    lp.row(0, {{lp.x, 3}, {lp.y, 6}}, 90);
    expect_optimum(lp, {2, 2}, 2.5);
  }
}

TEST_CASE("columns are removed") {
  Core lp;
  SECTION("empty") {
    lp.column(2, -1, 4);
    lp.column(-1, -1, 4);
    lp.free_column(0);
    expect_optimum(lp, {2, 2}, -4);
  }
  SECTION("dominated by a bound") {
    const auto u = lp.column(1, 1, 9);
    lp.row(-infinity, {{u, 1}, {lp.x, 1}, {lp.y, -1}}, 1);
    expect_optimum(lp, {3, 2}, 3);
  }
  SECTION("without cost, and able to satisfy their rows") {
    const auto u = lp.column(0, 2);
    lp.row(7, {{u, 1}, {lp.x, -1}});
    lp.row(-infinity, {{u, -2}, {lp.y, 1}}, -30);
    expect_optimum(lp, {2, 2}, 2);
  }
  SECTION("the slack of an equation") {
    lp.equation({{lp.x, 1}, {lp.y, -1}, {lp.column(0.25, 1.5, 4), -1}}, 0);
    expect_optimum(lp, {3, 2}, 2.875);
  }
  SECTION("but not a penalty, which would swamp the other costs of its equation") {
    lp.equation({{lp.x, 1}, {lp.y, -1}, {lp.column(1e6), 1}}, 0);
    const Problem problem = lp.build();
    const auto presolved = presolve(problem, never);
    CHECK((presolved ? presolved->problem() : problem).objective == problem.objective);
  }
  SECTION("an implied free singleton, with its equation") {
    lp.equation({{lp.x, 1}, {lp.y, 1}, {lp.column(3), -2}}, -4);
    expect_optimum(lp, {2, 2}, 11);
  }
  SECTION("a singleton whose cost makes an inequality tight") {
    lp.row(1, {{lp.x, -1}, {lp.y, -1}, {lp.column(2, 0, 50), 1}});
    expect_optimum(lp, {3, 2}, 8);
  }
  SECTION("by a doubleton equation, whose removed column holds the active bound") {
    const auto u = lp.column(0, 6, 20);
    lp.equation({{u, 2}, {lp.x, -1}}, 10.5);
    lp.row(-20, {{u, -1}, {lp.y, -3}});
    lp.row(-20, {{u, -1}, {lp.y, 1}, {lp.x, -1}});
    expect_optimum(lp, {3, 2}, 2.25);
  }
}

TEST_CASE("parallel columns") {
  Builder lp;
  const auto add = [&](double twin_cost, double ratio, double upper) {
    const auto x = lp.column(1, 0, upper), y = lp.column(1), twin = lp.column(twin_cost);
    lp.row(3, {{x, 1}, {y, 2}, {twin, ratio}});
    lp.row(3, {{x, 2}, {y, 1}, {twin, 2 * ratio}});
  };
  SECTION("of equal worth are merged") {
    add(0.5, 0.5, 0.25);
    expect_optimum(lp, {2, 2}, 2);
  }
  SECTION("that split a free variable are joined") {
    add(-1, -1, infinity);
    expect_optimum(lp, {2, 2}, 2);
  }
  SECTION("that cost more are fixed") {
    add(0.75, 0.5, infinity);
    expect_optimum(lp, {2, 2}, 2);
  }
  SECTION("that trade at a profit are unbounded") {
    add(-2, -1, infinity);
    expect_unbounded(lp);
  }
}

TEST_CASE("quadratic terms") {
  Core qp;
  SECTION("of a fixed column become costs") {
    const auto u = qp.column(0, 2, 2);
    qp.quadratic(u, u, 1);
    qp.quadratic(u, qp.x, 0.125);
    qp.quadratic(qp.x, qp.x, 0.25);
    expect_optimum(qp, {2, 2}, 4.375);
  }
  SECTION("of a column on its own are minimised") {
    const auto u = qp.free_column(-6), v = qp.column(-6, 0, 1);
    qp.quadratic(u, u, 2);
    qp.quadratic(v, v, 2);
    expect_optimum(qp, {2, 2}, 2 - 9 - 5);
  }
}

TEST_CASE("cones") {
  Builder conic;
  SECTION("move from rows that copy variables, scaled, shifted and out of order") {
    const bool bounded = GENERATE(false, true);  // a bound that the cone does not imply keeps it in the rows
    const auto a = conic.free_column(3), t = conic.column(2, -5, bounded ? 7 : infinity),
               b = conic.free_column(-8);
    conic.row_cone(ConeKind::second_order, {{{t, 2}}, {{a, 1}}, {{b, -2}}}, {0, 1, 0});
    conic.row(-infinity, {{t, 1}, {a, 1e-9}}, 1);
    conic.row(0, {});
    expect_optimum(conic, {bounded ? 4 : 1, 3}, -5);
  }
  SECTION("move from slacks to their equations") {
    const auto u = conic.column(-2, -9, 9), z = conic.column_cone(ConeKind::exponential, {1, 0, 0});
    const auto v = conic.column(2, -9, 9);
    conic.equation({{z, 1}, {v, -1}, {u, -1}}, 0);
    conic.equation({{z + 1, 2}}, 2);
    conic.equation({{z + 2, -1}, {u, 1}, {v, -1}}, 0);
    expect_optimum(conic, {3, 2}, 2 - 2 * std::log(2));
  }
  SECTION("lose the zeros of a tail, and without one become bounds") {
    const auto u = conic.free_column(1), v = conic.free_column(2);
    conic.row_cone(ConeKind::rotated_second_order, {{{u, 1}, {v, 1}}, {{v, 1}}, {}}, {4, 1, 0});
    conic.column_cone(ConeKind::power, {1, 1, 0}, {1, 3});
    expect_optimum(conic, {0, 0}, 5);
  }
}

TEST_CASE("a conflict is all that remains") {
  Core lp;
  SECTION("an empty row") {
    lp.row(1, {});
    expect_infeasible(lp);
  }
  SECTION("singleton rows") {
    lp.row(6, {{lp.x, 2}});
    lp.row(-1, {{lp.x, -0.5}});
    expect_infeasible(lp);
  }
  SECTION("parallel rows") {
    lp.row(-2, {{lp.x, -1}, {lp.y, -2}});
    expect_infeasible(lp);
  }
  SECTION("a row out of reach of bounds that other rows imply") {
    const auto u = lp.column(1, 0, 1);
    lp.equation({{u, 4}, {lp.x, -1}}, 3.5);
    lp.row(-infinity, {{lp.y, 1}}, 1);
    expect_infeasible(lp);
  }
  SECTION("an improving column, behind a doubleton equation") {
    const auto u = lp.free_column(1), v = lp.free_column(-3);
    lp.equation({{u, 1}, {v, -2}}, 1);
    lp.row(0, {{u, 1}, {lp.x, -1}});
    lp.row(0, {{v, 1}, {lp.y, -1}});
    expect_unbounded(lp);
  }
}

TEST_CASE("an error in the last digits is no conflict") {
  Core lp;
  const auto u = lp.column(1, 0.1, 0.1), v = lp.column(1, 0.2, 0.2);
  lp.equation({{u, 1}, {v, 1}}, 0.3 - 1e-12);
  expect_optimum(lp, {2, 2}, 2.3);
}

TEST_CASE("a conflict that is too slight to prove is left to the iteration") {
  Core lp;
  lp.row(2e6 + 0.01, {{lp.column(0, 0, 1e6), 1}, {lp.column(0, 0, 1e6), 1}});
  CHECK_FALSE(presolve(lp.build(), never));
}

TEST_CASE("a reduction that overflows is given up") {
  Core lp;
  lp.column(1e200, 1e200, 1e200);
  CHECK_FALSE(presolve(lp.build(), never));
}

}  // namespace
}  // namespace halcone::test
