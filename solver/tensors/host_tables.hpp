// Between tables and the vectors of `solve_batch`.
#pragma once

#include "solver/tables/table.hpp"

namespace halcone::tensors {

/// Copies a scenario's rows out of tables that are in `memory`.
Scenario read_scenario(const Problem& problem, const tables::Tables& data, std::size_t scenario,
                       kernels::Memory& memory);

/// Moves the solution's point to its rows of tables that are in `memory`. A certificate gives NaN.
void write_answer(const Problem& problem, Solution& solution, const tables::OutputTables& answers,
                  std::size_t scenario, kernels::Memory& memory);

/// As `solve_batch`, for tables in the host's memory. The solutions have no vectors.
std::vector<Solution> solve_host_tables(const Problem& problem, std::size_t count, const tables::Tables& data,
                                        const tables::OutputTables& answers, const Options& options);

}  // namespace halcone::tensors
