#include "solver/tensors/host_tables.hpp"

#include <cmath>
#include <utility>

#include "kernels/batch/host_memory.hpp"
#include "solver/core/host_algebra.hpp"
#include "solver/tensors/task.hpp"

namespace halcone::tensors {
namespace {

void make_huge_infinite(const Domain& domain, std::vector<double>& lower, std::vector<double>& upper) {
  const DomainView view(domain, 1);
  for (std::vector<double>* bounds : {&lower, &upper}) {
    for (std::int32_t i = 0; i < std::ssize(*bounds); ++i) {
      double& bound = (*bounds)[i];
      if (std::fabs(bound) >= infinite_from && (bounds == &upper || !view.in_cone(i))) bound *= infinity;
    }
  }
}

}  // namespace

Scenario read_scenario(const Problem& problem, const tables::Tables& data, std::size_t scenario,
                       kernels::Memory& memory) {
  Scenario read;
  for (const Field field : batch::all_fields) {
    if (!data[field].data) continue;
    std::vector<double>& vector = read.*batch::scenario_members[field];
    vector.resize(batch::length_of(field, problem));
    memory.copy(data[field][static_cast<std::int64_t>(scenario)], vector.size(), vector.data());
  }
  make_huge_infinite(problem.variables, read.variable_lower, read.variable_upper);
  make_huge_infinite(problem.rows, read.row_lower, read.row_upper);
  return read;
}

void write_answer(const Problem& problem, Solution& solution, const tables::OutputTables& answers,
                  std::size_t scenario, kernels::Memory& memory) {
  for (const Field field : {Field::primal, Field::dual}) {
    std::vector<double> vector = std::exchange(field == Field::primal ? solution.primal : solution.dual, {});
    if (is_certificate(solution.status)) vector.assign(batch::length_of(field, problem), no_value);
    memory.copy(vector.data(), vector.size(), answers[field][static_cast<std::int64_t>(scenario)]);
  }
  solution.reduced_costs = {};
}

std::vector<Solution> solve_host_tables(const Problem& problem, std::size_t count, const tables::Tables& data,
                                        const tables::OutputTables& answers, const Options& options) {
  kernels::HostMemory memory;
  std::vector<Scenario> scenarios(count);
  for (std::size_t k = 0; k < count; ++k) scenarios[k] = read_scenario(problem, data, k, memory);
  std::vector<Solution> solutions = solve_batch(problem, scenarios, options);
  for (std::size_t k = 0; k < count; ++k) write_answer(problem, solutions[k], answers, k, memory);
  return solutions;
}

}  // namespace halcone::tensors
