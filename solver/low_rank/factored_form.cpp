#include "solver/low_rank/factored_form.hpp"

#include <cmath>
#include <numeric>

#include "solver/core/host_algebra.hpp"
#include "solver/core/sparse_matrices.hpp"
#include "solver/low_rank/node_sizes.hpp"

namespace halcone::low_rank {
namespace {

/// The lower bound if it is finite, else the upper if that is, else 0.
std::vector<double> corner_of(const Domain& domain) {
  std::vector<double> corner(domain.size());
  for (std::int32_t i = 0; i < domain.size(); ++i)
    corner[i] = domain.lower[i] > -infinity  ? domain.lower[i]
                : domain.upper[i] < infinity ? domain.upper[i]
                                             : 0;
  return corner;
}

bool has_ranges(const Domain& domain) {
  for (std::int32_t i = 0; i < domain.size(); ++i) {
    if (domain.lower[i] < domain.upper[i] && domain.upper[i] - domain.lower[i] < infinity) return true;
  }
  return false;
}

}  // namespace

SparseMatrix transposed(const SparseMatrix& matrix) {
  return SparseMatrix::from_csr(matrix.columns, matrix.rows, std::span(matrix.column_starts),
                                std::span(matrix.row_indices), matrix.values);
}

std::unique_ptr<FactoredForm> FactoredForm::of(const Problem& problem) {
  constexpr std::int64_t most_nonzeros = 500'000'000;  // The kernels count in 32 bits.
  const Domain& conic = problem.rows.cones.empty() ? problem.variables : problem.rows;
  if (problem.quadratic.nonzeros() > 0 || problem.constraints.nonzeros() + conic.size() > most_nonzeros ||
      count_sparse_matrices(conic) != problem.rows.cones.size() + problem.variables.cones.size() ||
      (&conic == &problem.rows && has_ranges(problem.variables)))
    return nullptr;
  return std::make_unique<FactoredForm>(FactoredForm(problem));
}

FactoredForm::FactoredForm(const Problem& problem)
    : problem_(&problem), is_dual_(!problem.rows.cones.empty()), origin_(corner_of(problem.variables)) {
  is_dual_ ? state_dual() : state_primal();
  choose_units();
  objective_unit_ = (is_dual_ ? -1 : 1) * minimising_sign(problem) * cost_unit_;
  objective_constant_ = std::inner_product(origin_.begin(), origin_.end(), problem.objective.begin(),
                                           problem.objective_constant);
}

void FactoredForm::add_entry(std::int32_t first, std::int32_t second, Source source, double cost) {
  first_nodes.push_back(first);
  second_nodes.push_back(second);
  sources_.push_back(source);
  costs.push_back(cost * source.factor);
}

void FactoredForm::add_matrices(const Domain& domain, const std::vector<double>& entry_costs) {
  for (const Cone& cone : domain.cones) {
    const MatrixPattern& pattern = domain.patterns[cone.weights];
    for (std::int32_t e = 0; e < pattern.size(); ++e) {
      const std::int32_t row = pattern.rows[e], column = pattern.columns[e];
      add_entry(nodes + column, nodes + row,
                {cone.start + e, kernels::SemidefiniteCone::packing(row, column)},
                entry_costs[cone.start + e]);
    }
    nodes += pattern.order;
  }
}

/// A free variable is the difference of two nodes. A second bound becomes a row.
void FactoredForm::state_primal() {
  const Problem& problem = *problem_;
  const std::vector<double> variable_costs = times(minimising_sign(problem), problem.objective);
  const std::vector<double> at_origin = multiply(problem.constraints, origin_, problem.rows.size());
  for (std::int32_t i = 0; i < problem.rows.size(); ++i) {
    lower.push_back(problem.rows.lower[i] - at_origin[i]);
    upper.push_back(problem.rows.upper[i] - at_origin[i]);
  }
  add_matrices(problem.variables, variable_costs);
  const DomainView variables(problem.variables, 1);
  std::vector<Triplet> ranges;
  for (std::int32_t j = 0; j < problem.variables.size(); ++j) {
    const Interval bounds = variables.bounds(j);
    if (variables.in_cone(j) || bounds.lower == bounds.upper) continue;
    if (bounds.has_lower() && bounds.has_upper()) {
      ranges.push_back({static_cast<std::int32_t>(lower.size()), entries(), 1});
      lower.push_back(-infinity);
      upper.push_back(bounds.upper - bounds.lower);
    }
    for (const double direction : {1, -1}) {
      if (direction > 0 ? !bounds.has_lower() && bounds.has_upper() : bounds.has_lower()) continue;
      add_entry(nodes, nodes, {j, direction}, variable_costs[j]);
      ++nodes;
    }
  }
  gather_constraints(problem.constraints, std::move(ranges));
}

/// Each finite side of a row has a node for its multiplier, and each variable gives the constraint on its
/// reduced cost.
void FactoredForm::state_dual() {
  const Problem& problem = *problem_;
  const DomainView variables(problem.variables, 1), rows(problem.rows, 1);
  for (std::int32_t j = 0; j < problem.variables.size(); ++j) {
    const Interval reduced_cost = variables.bounds(j).multipliers();
    lower.push_back(minimising_sign(problem) * problem.objective[j] - reduced_cost.upper);
    upper.push_back(minimising_sign(problem) * problem.objective[j] - reduced_cost.lower);
  }
  const std::vector<double> at_origin = multiply(problem.constraints, origin_, problem.rows.size());
  std::vector<double> slacks(at_origin.size());
  std::ranges::transform(at_origin, problem.rows.lower, slacks.begin(), std::minus{});
  add_matrices(problem.rows, slacks);
  for (std::int32_t i = 0; i < problem.rows.size(); ++i) {
    for (const auto& [bound, direction] :
         {std::pair{problem.rows.lower[i], 1.0}, std::pair{problem.rows.upper[i], -1.0}}) {
      if (rows.in_cone(i) || std::isinf(bound)) continue;
      add_entry(nodes, nodes, {i, direction}, at_origin[i] - bound);
      ++nodes;
    }
  }
  gather_constraints(transposed(problem.constraints), {});
}

void FactoredForm::gather_constraints(const SparseMatrix& by_source, std::vector<Triplet> added) {
  for (std::int32_t e = 0; e < entries(); ++e) {
    const auto [index, factor] = sources_[e];
    for (std::int64_t k = by_source.column_starts[index]; k < by_source.column_starts[index + 1]; ++k)
      added.push_back({by_source.row_indices[k], e, factor * by_source.values[k]});
  }
  constraints = SparseMatrix::from_triplets(std::ssize(lower), entries(), added);
}

void FactoredForm::choose_units() {
  node_units_ = fit_node_sizes(*this);
  row_units_.assign(lower.size(), 0);
  double cost_squares = 0;
  for (std::int32_t e = 0; e < entries(); ++e) {
    const double unit = node_units_[first_nodes[e]] * node_units_[second_nodes[e]];
    costs[e] *= unit;
    cost_squares += costs[e] * costs[e];
    for (std::int64_t k = constraints.column_starts[e]; k < constraints.column_starts[e + 1]; ++k) {
      double& value = constraints.values[k];
      value *= unit;
      row_units_[constraints.row_indices[k]] += value * value;
    }
  }
  if (cost_squares > 0) cost_unit_ = std::sqrt(cost_squares / nodes);
  for (double& cost : costs) cost /= cost_unit_;
  for (std::size_t i = 0; i < lower.size(); ++i) {
    row_units_[i] = row_units_[i] > 0 ? std::sqrt(row_units_[i]) : 1;
    lower[i] /= row_units_[i];
    upper[i] /= row_units_[i];
  }
  for (std::int64_t k = 0; k < constraints.nonzeros(); ++k)
    constraints.values[k] /= row_units_[constraints.row_indices[k]];
}

Point FactoredForm::to_point(const std::vector<double>& factor, int rank,
                             const std::vector<double>& multipliers) const {
  const Problem& problem = *problem_;
  MatrixFactor all{nodes, rank, factor};
  for (std::size_t k = 0; k < all.entries.size(); ++k) all.entries[k] *= node_units_[k / rank];

  Point point{origin_, std::vector<double>(problem.rows.size())};
  std::vector<double>& factored = is_dual_ ? point.dual : point.primal;
  std::vector<double>& priced = is_dual_ ? point.primal : point.dual;
  for (std::int32_t e = 0; e < entries(); ++e)
    factored[sources_[e].index] += sources_[e].factor * all.product(second_nodes[e], first_nodes[e]);
  for (std::size_t k = 0; k < priced.size(); ++k)
    priced[k] += (is_dual_ ? -1 : 1) * multipliers[k] * cost_unit_ / row_units_[k];
  point.dual = times(minimising_sign(problem), std::move(point.dual));

  const Domain& conic = is_dual_ ? problem.rows : problem.variables;
  auto next = all.entries.begin();
  for (const Cone& cone : conic.cones) {
    const std::int32_t order = conic.patterns[cone.weights].order;
    point.factors.push_back({order, rank, {next, next + std::int64_t{order} * rank}});
    next += std::int64_t{order} * rank;
  }
  return point;
}

}  // namespace halcone::low_rank
