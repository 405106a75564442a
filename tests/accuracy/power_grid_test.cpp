// The second-order relaxation of power flow, whose cones are thin and whose multipliers are huge.
#include <complex>

#include <halcone/solver.hpp>

#include "instances/random.hpp"
#include "solver/transform/cone_shearing.hpp"
#include "solver/transform/formulation.hpp"
#include "tests/support/hardware.hpp"
#include "tests/support/resuming.hpp"

namespace halcone::test {
namespace {

struct GridStyle {
  ConeKind kind = ConeKind::rotated_second_order;
  bool sheds_demand = false;  ///< at a penalty
  double demand = 20;         ///< at each bus, in MW
};

/// A ring of buses with a leaf on each. Its lines' impedances differ 300-fold, and some have no resistance
/// or a transformer. Power is in MW, and the voltages' bounds are rows, as a CBF file has them.
class Grid {
 public:
  static constexpr int ring = 24, buses = 2 * ring;

  explicit Grid(GridStyle style) : style_(style) {
    for (int bus = 0; bus < buses; ++bus) column(0);  // its squared voltage
    for (const double share : {1.0, 0.3})
      problem_.rows.add_bounded(share * style.demand, share * style.demand, buses);
    for (int bus = 0; bus < buses; ++bus) {
      entries_.push_back({problem_.rows.add_bounded(0.81, 1.21), bus, 1});
      if (bus >= ring) continue;
      add_line(bus, (bus + 1) % ring);
      add_line(bus, ring + bus);
      if (style.sheds_demand) entries_.push_back({bus, column(1e5, 0, style.demand), 1});
      if (bus % 4 > 0) continue;
      entries_.push_back({bus, column(random_.uniform(20, 80), 0, 300), 1});
      entries_.push_back({buses + bus, column(0, -200, 200), 1});
    }
    problem_.constraints =
        SparseMatrix::from_triplets(problem_.rows.size(), problem_.variables.size(), entries_);
  }

  Problem problem() const { return problem_; }

 private:
  std::int32_t column(double cost, double lower = -infinity, double upper = infinity) {
    problem_.objective.push_back(cost);
    return problem_.variables.add_bounded(lower, upper);
  }

  void add_line(int from, int to) {
    const double reactance = std::pow(10, random_.uniform(-4, -1.5));
    const std::complex admittance =
        100.0 / std::complex(random_.chance(0.3) ? 0 : -0.2 * reactance, reactance);
    const double tap = to >= ring && random_.chance(0.3) ? 1.02 : 1;
    const std::int32_t real = column(0, 0.7, 1.21), imaginary = column(0, -0.6, 0.6);
    const std::int32_t cone = problem_.rows.add_cone(style_.kind, 4);
    if (style_.kind == ConeKind::second_order) {
      entries_.insert(entries_.end(), {{cone, from, 1},
                                       {cone, to, 1},
                                       {cone + 1, real, 2},
                                       {cone + 2, imaginary, 2},
                                       {cone + 3, from, 1},
                                       {cone + 3, to, -1}});
    } else {
      entries_.insert(entries_.end(),
                      {{cone, from, 1}, {cone + 1, to, 0.5}, {cone + 2, real, 1}, {cone + 3, imaginary, 1}});
    }
    for (const int bus : {from, to}) {
      const std::complex turned = admittance * std::complex(0.0, bus == from ? 1.0 : -1.0);
      for (const bool reactive : {false, true}) {
        const auto part = [&](std::complex<double> value) {
          return reactive ? -value.imag() : -value.real();
        };
        const std::int32_t flow = column(0), row = problem_.rows.add_bounded(0, 0);
        const std::int32_t limit = problem_.rows.add_cone(ConeKind::second_order, 2);
        problem_.rows.lower[limit] = -500;
        entries_.insert(entries_.end(),
                        {{bus + reactive * buses, flow, -1}, {row, flow, -1}, {limit + 1, flow, 1}});
        for (const auto& [variable, value] :
             {std::pair{bus, part(admittance) / (bus == from ? tap * tap : 1)},
              {real, -part(admittance) / tap},
              {imaginary, -part(turned) / tap}}) {
          if (value != 0) entries_.push_back({row, variable, value});
        }
      }
    }
  }

  GridStyle style_;
  instances::Random random_{1};
  Problem problem_;
  std::vector<Triplet> entries_;
};

Solution solve_by_interior_point(const Problem& problem) {
  return Solver(problem, {.tolerance = 1e-7,
                          .iteration_limit = 80,
                          .device = Device::cpu,
                          .method = Method::interior_point})
      .solve();
}

constexpr std::array cone_kinds{ConeKind::rotated_second_order, ConeKind::second_order};

TEST_CASE("The interior-point method solves a stiff power grid to seven digits, with no warning") {
  const Solution solution =
      solve_by_interior_point(Grid({GENERATE(from_range(cone_kinds)), GENERATE(false, true)}).problem());
  CHECK(solution.status == Status::optimal);
  CHECK(solution.method == Method::interior_point);
  CHECK(solution.warnings.empty());
}

TEST_CASE("Shearing takes a solution to a solution, and back") {
  const Problem grid = Grid({GENERATE(from_range(cone_kinds))}).problem();
  const auto presolved = presolve(grid, std::chrono::steady_clock::time_point::max());
  Problem source = GENERATE(true, false) ? presolved->problem() : grid;
  const std::int32_t columns = source.variables.size();
  source.quadratic = SparseMatrix::from_triplets(columns, columns, std::vector<Triplet>{{0, 0, 1e4}});
  CHECK(find_thin_cones(source).size() == Grid::buses);
  const Solution solution = solve_by_interior_point(source);
  REQUIRE(solution.status == Status::optimal);

  const ConeShearing shearing(source);
  const Point mapped = shearing.apply({solution.primal, solution.dual});
  const Formulation sheared{shearing.problem()};
  const Solution judged = sheared.judge(
      sheared.tidy(mapped), {.tolerance = 1e-6, .criterion = Criterion::normwise}, Status::stalled);
  CHECK(judged.status == Status::optimal);
  CHECK(judged.primal_objective == Approx(solution.primal_objective));
  const Point back = shearing.undo(mapped);
  CHECK(back.primal == solution.primal);
  CHECK_THAT(back.dual, Catch::Matchers::Approx(solution.dual).margin(1e-6));
}

void solves_sheared_grids(Hardware hardware) {
  const Problem problem = Grid({GENERATE(from_range(cone_kinds)), GENERATE(false, true)}).problem();
  const Options options = hardware.with({.tolerance = 1e-4,
                                         .iteration_limit = 40'000,
                                         .presolve = GENERATE(true, false),
                                         .method = Method::pdhg});
  const Solution solution = Solver(problem, options).solve();
  REQUIRE(solution.status == Status::optimal);
  CHECK(solution.primal_objective == Approx(solve_by_interior_point(problem).primal_objective).epsilon(1e-3));
}

TEST_CASE("PDHG solves a stiff power grid") { solves_sheared_grids({Device::cpu}); }

TEST_CASE("PDHG solves a stiff power grid on the GPU", "[gpu]") {
  SKIP_WITHOUT_GPU();
  solves_sheared_grids({Device::cuda});
}

TEST_CASE("A solve that has sheared its cones resumes as an unbroken one, and follows changes of demand") {
  const Problem problem = Grid({}).problem();
  const Options options{.tolerance = 1e-4,
                        .iteration_limit = 40'000,
                        .device = Device::cpu,
                        .presolve = GENERATE(true, false),
                        .method = Method::pdhg};
  Solver solver(problem, options);
  const Solution whole = solver.solve();
  check_resumes_as_unbroken(problem, options, whole, 300, "sheared cones");
  constexpr int shearing_time = 1152;
  check_resumes_as_unbroken(problem, options, whole, static_cast<int>(whole.iterations) - shearing_time,
                            "x latest");

  const Problem busier = Grid({.demand = 21}).problem();
  solver.update_row_bounds(busier.rows.lower, busier.rows.upper);
  CHECK(solver.solve().primal_objective ==
        Approx(solve_by_interior_point(busier).primal_objective).epsilon(1e-3));
}

TEST_CASE("Shearing is given up where it leads nowhere") {
  std::string messages;
  const Options options{.iteration_limit = 80'000,
                        .device = Device::cpu,
                        .on_message = [&](Severity, std::string_view text) { messages += text; },
                        .method = Method::pdhg};
  CHECK(Solver(Grid({.demand = 40}).problem(), options).solve().status != Status::optimal);
  CHECK_THAT(messages, ContainsSubstring("Shearing has not helped"));
}

}  // namespace
}  // namespace halcone::test
