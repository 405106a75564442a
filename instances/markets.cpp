// Models from finance and economics.
#include <algorithm>
#include <cmath>

#include "instances/families.hpp"

namespace halcone::instances {

// Holdings average 1. The risk is ‖(Fx, Dx)‖ for sparse factor loadings F and diagonal specific risks D.
Instance portfolio(std::int64_t assets, Random& random) {
  constexpr int factors = 1000, factors_per_asset = 20;
  Builder builder(assets, (2 + factors_per_asset) * assets);
  Domain& rows = builder.problem.rows;
  const std::int32_t budget = rows.add_bounded(assets, assets);
  const std::int32_t risk = rows.add_cone(ConeKind::second_order, 1 + factors + assets);
  rows.lower[risk] = -20 * std::sqrt(assets);
  builder.problem.variables.add_bounded(0, infinity, assets);

  for (std::int64_t asset = 0; asset < assets; ++asset) {
    builder.entry(budget, 1);
    for (const std::int32_t factor : random.distinct(factors_per_asset, factors)) {
      builder.entry(risk + 1 + factor, random.bell());
    }
    builder.entry(risk + 1 + factors + asset, random.uniform(1, 2));
    builder.end_column(-random.uniform());
  }
  return {builder.finish()};
}

// The Eisenberg–Gale program: maximise Σ budget·t with t ≤ log(utility). The supply rows' duals are prices.
Instance fisher(std::int64_t buyers, Random& random) {
  constexpr int goods_per_buyer = 10;
  const std::int64_t goods = std::max<std::int64_t>(goods_per_buyer, buyers / 10);
  Builder builder((1 + goods_per_buyer) * buyers, (1 + 2 * goods_per_buyer) * buyers);
  Problem& problem = builder.problem;
  problem.sense = Sense::maximize;
  problem.rows.add_bounded(-infinity, static_cast<double>(buyers) / goods, goods);

  for (std::int64_t buyer = 0; buyer < buyers; ++buyer) {
    const std::int32_t utility = problem.rows.add_cone(ConeKind::exponential, 3);
    problem.rows.lower[utility + 1] = -1;
    problem.variables.add_bounded(0, infinity, goods_per_buyer);
    for (const std::int32_t good : random.distinct(goods_per_buyer, goods)) {
      builder.entry(good, 1);
      builder.entry(utility, random.uniform(0.1, 2));
      builder.end_column(0);
    }
    problem.variables.add_bounded(-infinity, infinity);
    builder.entry(utility + 2, 1);
    builder.end_column(random.uniform(0.5, 1.5));
  }
  return {builder.finish()};
}

}  // namespace halcone::instances
