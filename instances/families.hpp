// `size` is at least the family's smallest and at most `size_limit`, so its square does not overflow.
#pragma once

#include "instances/builder.hpp"
#include "instances/generate.hpp"
#include "instances/random.hpp"

namespace halcone::instances {

// linear.cpp
Instance flow(std::int64_t commodities, Random& random);
Instance transport(std::int64_t sites, Random& random);
Instance pagerank(std::int64_t pages, Random& random);
Instance planted(std::int64_t columns, Random& random);

// markets.cpp
Instance portfolio(std::int64_t assets, Random& random);
Instance fisher(std::int64_t buyers, Random& random);

// fitting.cpp
Instance group_lasso(std::int64_t groups, Random& random);
Instance denoise(std::int64_t side, Random& random);
Instance logistic(std::int64_t samples, Random& random);
Instance pnorm(std::int64_t samples, Random& random);
Instance lasso(std::int64_t samples, Random& random);

// semidefinite.cpp
Instance maxcut(std::int64_t nodes, Random& random);
Instance eigenvalues(std::int64_t blocks, Random& random);

// grids.cpp
Instance grid_maxcut(std::int64_t side, Random& random);
Instance power_flow(std::int64_t side, Random& random);

}  // namespace halcone::instances
