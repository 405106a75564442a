#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "solver/interior_point/linear/factorization.hpp"

namespace halcone::interior {

using elimination::Graph;

/// The nodes in an order of elimination that makes little fill, and avoids tiny pivots where that is cheap.
std::vector<std::int32_t> elimination_order(const Graph& graph, const Diagonal& diagonal,
                                            const kernels::Poll& poll);

}  // namespace halcone::interior
