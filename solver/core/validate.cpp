#include "solver/core/validate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/layout.hpp"
#include "solver/core/host_loops.hpp"
#include "solver/core/matrix_entry.hpp"
#include "solver/core/refuse.hpp"
#include "solver/core/sparse_matrices.hpp"

namespace halcone {
namespace {

void validate_costs(std::span<const double> costs, std::int32_t columns) {
  require_size("the objective", costs.size(), columns);
  for (std::int32_t j = 0; j < columns; ++j) {
    if (!std::isfinite(costs[j])) refuse("the cost of variable {} is {}", j, costs[j]);
  }
}

/// Squares of larger coefficients overflow in the solver's norms. Returns the index of the first, or −1.
std::int64_t find_huge(std::span<const double> values, int threads = 1) {
  return find_first_index(std::ssize(values), threads,
                          [&](std::int64_t k) { return std::fabs(values[k]) > 1e150; });
}

void validate_magnitudes(const char* name, const SparseMatrix& matrix, int threads = 1) {
  const std::int64_t k = find_huge(matrix.values, threads);
  if (k < 0) return;
  const auto& starts = matrix.column_starts;
  refuse("entry ({}, {}) of {} is too large: {} is not within ±1e150", matrix.row_indices[k],
         std::upper_bound(starts.begin(), starts.end(), k) - starts.begin() - 1, name, matrix.values[k]);
}

void validate_symmetry(const Problem& problem) {
  const SparseMatrix& matrix = problem.quadratic;
  const auto entry = [&](std::int32_t row, std::int32_t column) { return matrix_entry(matrix, row, column); };
  for (std::int32_t j = 0; j < matrix.columns; ++j) {
    for (std::int64_t k = matrix.column_starts[j]; k < matrix.column_starts[j + 1]; ++k) {
      const std::int32_t i = matrix.row_indices[k];
      // A product such as FᵀDF is symmetric only to rounding.
      const double rounding = 1e-12 * std::sqrt(std::fabs(entry(i, i))) * std::sqrt(std::fabs(entry(j, j)));
      if (std::fabs(matrix.values[k] - entry(j, i)) > rounding) {
        refuse("Q is not symmetric between {} and {}; give both triangles", problem.column_name(i),
               problem.column_name(j));
      }
    }
  }
}

void validate_any_domain(const char* entry, const Domain& domain) {
  if (domain.lower.size() != domain.upper.size()) {
    refuse("there are {} lower and {} upper {} bounds", domain.lower.size(), domain.upper.size(), entry);
  }
  kernels::validate_any_cones(domain.cones, domain.power_weights, domain.size());
  validate_patterns(domain);
  validate_bounds(entry, domain, domain.lower, domain.upper);
}

void refuse_sparse_matrices(const Domain& domain) {
  if (count_sparse_matrices(domain) > 0)
    kernels::validate_cones(domain.cones, domain.power_weights, domain.size());
}

void validate_all_but_matrices(const Problem& problem) {
  const std::int32_t columns = problem.variables.size();
  validate_any_domain("variable", problem.variables);
  validate_any_domain("row", problem.rows);
  validate_names("the list of row names", problem.row_names, problem.rows.size());
  validate_names("the list of column names", problem.column_names, columns);
  validate_costs(problem.objective, columns);
  if (!std::isfinite(problem.objective_constant))
    refuse("the objective's constant is {}", problem.objective_constant);
  for (std::int32_t before = -1; const std::int32_t j : problem.integers) {
    if (j <= before || j >= columns) refuse("integer variable {} is out of order or range", j);
    before = j;
  }
}

std::vector<double> starting_vector(const char* what, std::span<const double> given, std::int32_t size) {
  if (given.empty()) return std::vector<double>(size);
  require_size(what, given.size(), size);
  const auto bad =
      std::find_if(given.begin(), given.end(), [](double value) { return !std::isfinite(value); });
  if (bad != given.end()) refuse("entry {} of {} is {}", bad - given.begin(), what, *bad);
  return {given.begin(), given.end()};
}

}  // namespace

void require_size(const char* what, std::size_t size, std::size_t expected) {
  if (size != expected) refuse("{} has {} entries, but should have {}", what, size, expected);
}

void require_shape(std::int64_t rows, std::int64_t columns) {
  if (std::min(rows, columns) < 0 || std::max(rows, columns) > std::numeric_limits<std::int32_t>::max())
    refuse("a matrix cannot be {} by {}", rows, columns);
}

void validate_matrix(const char* name, const SparseMatrix& matrix, std::int32_t rows, std::int32_t columns,
                     int threads) {
  if (matrix.rows != rows || matrix.columns != columns) {
    refuse("{} is {} by {}, but should be {} by {}", name, matrix.rows, matrix.columns, rows, columns);
  }
  require_shape(rows, columns);
  const auto& starts = matrix.column_starts;
  if (starts.size() != std::size_t(columns) + 1 || starts.front() != 0 ||
      starts.back() != matrix.nonzeros() || matrix.row_indices.size() != matrix.values.size() ||
      !std::is_sorted(starts.begin(), starts.end())) {
    refuse("{} needs {} column starts that rise from 0 to its number of values and of row indices", name,
           columns + 1L);
  }
  const auto first_fault_in = [&](std::int64_t j) -> std::int64_t {
    for (std::int64_t k = starts[j], above = -1; k < starts[j + 1]; above = matrix.row_indices[k++]) {
      const std::int32_t row = matrix.row_indices[k];
      if (row <= above || row >= rows || !std::isfinite(matrix.values[k])) return k;
    }
    return -1;
  };
  const std::int64_t j =
      find_first_index(columns, threads, [&](std::int64_t c) { return first_fault_in(c) >= 0; });
  if (j < 0) return;
  const std::int64_t k = first_fault_in(j);
  const std::int32_t row = matrix.row_indices[k];
  if (row < 0 || row >= rows) refuse("column {} of {} has row index {}, of {} rows", j, name, row, rows);
  if (k > starts[j] && row <= matrix.row_indices[k - 1])
    refuse("in column {} of {}, row {} is repeated or out of order", j, name, row);
  refuse("entry ({}, {}) of {} is {}", row, j, name, matrix.values[k]);
}

void validate_domain(const char* entry, const Domain& domain) {
  validate_any_domain(entry, domain);
  refuse_sparse_matrices(domain);
}

void refuse_sparse_matrices(const Problem& problem) {
  refuse_sparse_matrices(problem.variables);
  refuse_sparse_matrices(problem.rows);
}

void validate_names(const char* what, const Names& names, std::size_t expected) {
  if (names.empty()) return;
  require_size(what, names.size(), expected);
  if (names.ends.front() < 0 || names.ends.back() > std::ssize(names.text) ||
      !std::is_sorted(names.ends.begin(), names.ends.end())) {
    refuse("{} has ends that fall or leave its text", what);
  }
}

void validate_vectors(const Problem& problem) {
  validate_all_but_matrices(problem);
  refuse_sparse_matrices(problem);
  validate_objective(problem.objective, problem.variables.size());
}

void validate_entries(const char* name, const SparseMatrix& matrix, std::int32_t rows, std::int32_t columns) {
  validate_matrix(name, matrix, rows, columns);
  validate_magnitudes(name, matrix);
}

void validate_structure(const Problem& problem) {
  validate_any_structure(problem);
  refuse_sparse_matrices(problem);
}

void validate_any_structure(const Problem& problem, int threads) {
  const std::int32_t columns = problem.variables.size();
  validate_all_but_matrices(problem);
  validate_matrix("the constraint matrix", problem.constraints, problem.rows.size(), columns, threads);
  if (problem.quadratic == SparseMatrix{}) return;
  validate_matrix("Q", problem.quadratic, columns, columns, threads);
  validate_symmetry(problem);
}

void validate_magnitudes(const Problem& problem, int threads) {
  validate_objective(problem.objective, problem.variables.size());
  validate_magnitudes("the constraint matrix", problem.constraints, threads);
  validate_magnitudes("Q", problem.quadratic, threads);
}

void validate_objective(std::span<const double> costs, std::int32_t columns) {
  validate_costs(costs, columns);
  if (const std::int64_t j = find_huge(costs); j >= 0)
    refuse("the cost of variable {} is too large: {} is not within ±1e150", j, costs[j]);
}

void validate_bounds(const char* entry, const Domain& domain, std::span<const double> lower,
                     std::span<const double> upper) {
  if (std::ssize(lower) != domain.size() || std::ssize(upper) != domain.size()) {
    refuse("there are {} lower and {} upper {} bounds, but should be {} of each", lower.size(), upper.size(),
           entry, domain.size());
  }
  for (std::int32_t i = 0; i < domain.size(); ++i) {
    if (!(lower[i] < infinity)) refuse("the lower bound of {} {} is {}", entry, i, lower[i]);
    if (!(upper[i] > -infinity)) refuse("the upper bound of {} {} is {}", entry, i, upper[i]);
  }
  for (const Cone& cone : domain.cones) {
    for (std::int32_t i = cone.start; i < cone.start + cone.size; ++i) {
      if (std::isinf(lower[i]) || upper[i] != infinity) {
        refuse(
            "{} {} is in a cone, so its lower bound (the cone's apex) must be finite and its upper infinite",
            entry, i);
      }
    }
  }
}

Point starting_point(const Problem& problem, std::span<const double> primal, std::span<const double> dual) {
  return {starting_vector("the primal start", primal, problem.variables.size()),
          starting_vector("the dual start", dual, problem.rows.size())};
}

void validate(const Problem& problem) {
  validate_any_structure(problem);
  validate_convexity(problem);
}

void validate(const Options& options) {
  for (const double tolerance :
       {options.tolerance, options.feasibility_tolerance.value_or(1), options.gap_tolerance.value_or(1)}) {
    if (!(tolerance > 0 && tolerance < infinity))
      refuse("a tolerance must be positive and finite, not {}", tolerance);
  }
  if (!(options.time_limit >= 0)) refuse("the time limit cannot be {}", options.time_limit);
  if (options.iteration_limit < 0) refuse("the iteration limit cannot be {}", options.iteration_limit);
  if (!(options.checkpoint_interval >= 0))
    refuse("the checkpoint interval cannot be {}", options.checkpoint_interval);
  if (options.gpu < -1) refuse("the GPU's ordinal cannot be {}", options.gpu);
  constexpr int most_threads = 1024;
  if (options.threads < 0 || options.threads > most_threads) {
    refuse("the number of threads must be from 0 to {}, not {}", most_threads, options.threads);
  }
}

}  // namespace halcone
