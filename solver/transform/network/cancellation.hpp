// Finds, for each row, the multiples of links whose addition cancels its potentials, except for roots.
// A difference takes its *twin*, the stiffest link between the same two potentials, if it has one. Otherwise
// it takes the path between them in the forest.
#pragma once

#include "solver/core/column_assembly.hpp"
#include "solver/transform/network/spanning_forest.hpp"

namespace halcone::network {

/// Its column i holds the multiples of other rows that row i takes. It is empty for a link of the forest.
/// Returns nothing if there would be more than `most_multiples` in all.
std::optional<SparseMatrix> cancelling_multiples(const Problem& problem, const Potentials& potentials,
                                                 const SpanningForest& forest, std::int64_t most_multiples,
                                                 const AssemblyEffort& effort);

}  // namespace halcone::network
