// The efficient frontier of a long-only portfolio: the best expected return for each limit on risk. The
// problems differ in one number, so they are solved as a batch.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include <halcone/batch.hpp>
#include <halcone/model.hpp>

namespace {

constexpr int assets = 200;
constexpr int factors = 8;

struct Market {
  std::vector<double> returns;
  halcone::SparseMatrix risks;  ///< R, with the covariance RᵀR: the factor loadings over the specific risks
};

Market make_market() {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform;
  Market market;
  std::vector<halcone::Triplet> entries;
  for (int asset = 0; asset < assets; ++asset) {
    const double boldness = uniform(random);
    market.returns.push_back(0.02 + 0.08 * boldness + 0.02 * uniform(random));
    for (int factor = 0; factor < factors; ++factor)
      entries.push_back({factor, asset, 0.12 * boldness * uniform(random)});
    entries.push_back({factors + asset, asset, 0.05 + 0.2 * boldness});
  }
  market.risks = halcone::SparseMatrix::from_triplets(factors + assets, assets, entries);
  return market;
}

}  // namespace

int main() {
  const Market market = make_market();
  halcone::Model model;
  const halcone::Variables holdings = model.add_variables("holdings", assets, 0, halcone::infinity);
  model.add_equations("budget", sum(holdings), 1);
  const halcone::Block risk =
      model.add_cone("risk", halcone::ConeKind::second_order, {0, market.risks * holdings});
  model.maximize(dot(market.returns, holdings));
  const halcone::Problem problem = model.problem();

  // (limit, Rx) is in the cone. A constant of a cone's entry is minus that row's lower bound.
  const std::vector<double> limits{0.02, 0.04, 0.06, 0.08, 0.1, 0.125, 0.15, 0.2, 0.3, 0.5};
  std::vector<halcone::Scenario> scenarios(limits.size());
  for (std::size_t k = 0; k < limits.size(); ++k) {
    scenarios[k].row_lower = problem.rows.lower;
    risk.of(scenarios[k].row_lower)[0] = -limits[k];
  }
  const std::vector<halcone::Solution> frontier = solve_batch(problem, scenarios, {.tolerance = 1e-7});

  std::printf("%6s %8s %8s %7s\n", "risk", "return", "slope", "assets");
  bool right = true;
  for (std::size_t k = 0; k < limits.size(); ++k) {
    const halcone::Solution& point = frontier[k];
    if (point.status != halcone::Status::optimal) return EXIT_FAILURE;

    // A dual is the objective's slope in its row's bound, which here is minus the limit.
    const double slope = -risk.of(point.dual)[0];
    const auto held =
        std::ranges::count_if(holdings.of(point.primal), [](double share) { return share > 1e-4; });
    std::printf("%6.3f %8.4f %8.4f %7td\n", limits[k], point.primal_objective, slope, held);

    // The frontier is concave, so it lies under each of its tangents.
    for (std::size_t other = 0; other < limits.size(); ++other) {
      const double tangent = point.primal_objective + slope * (limits[other] - limits[k]);
      right = right && frontier[other].primal_objective <= tangent + 1e-5;
    }
  }
  // With risk to spare, everything goes into the best asset.
  right = right && std::abs(frontier.back().primal_objective - std::ranges::max(market.returns)) < 1e-5;
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
