// The sizes are fitted in logarithms, so that each coefficient's term is about as large as its row's bound.
#include "solver/low_rank/node_sizes.hpp"

#include <cmath>

#include "solver/core/residuals.hpp"

namespace halcone::low_rank {
namespace {

struct Mean {
  double sum = 0, weight = 0;

  void add(double value, double its_weight = 1) {
    sum += its_weight * value;
    weight += its_weight;
  }
  double value_or(double otherwise) const { return weight > 0 ? sum / weight : otherwise; }
};

/// Calls `visit(row, first node, second node, logarithm)` for each coefficient that is not rounding noise.
template <class Visit>
void for_each_logarithm(const FactoredForm& form, const std::vector<double>& logarithms, const Visit& visit) {
  const SparseMatrix& matrix = form.constraints;
  for (std::int32_t e = 0; e < form.entries(); ++e) {
    for (std::int64_t k = matrix.column_starts[e]; k < matrix.column_starts[e + 1]; ++k) {
      if (!std::isnan(logarithms[k]))
        visit(matrix.row_indices[k], form.first_nodes[e], form.second_nodes[e], logarithms[k]);
    }
  }
}

}  // namespace

std::vector<double> fit_node_sizes(const FactoredForm& form) {
  constexpr int passes = 40;
  constexpr double noise = 1e-13;
  constexpr double inequality_weight = 0.01;  // Its bound may be far from any solution.
  const SparseMatrix& matrix = form.constraints;
  std::vector<double> largest(matrix.rows), counts(matrix.rows), logarithms(matrix.nonzeros(), no_value);
  for (std::int64_t k = 0; k < matrix.nonzeros(); ++k)
    largest[matrix.row_indices[k]] = larger(largest[matrix.row_indices[k]], std::fabs(matrix.values[k]));
  for (std::int64_t k = 0; k < matrix.nonzeros(); ++k) {
    if (std::fabs(matrix.values[k]) <= noise * largest[matrix.row_indices[k]]) continue;
    logarithms[k] = std::log(std::fabs(matrix.values[k]));
    ++counts[matrix.row_indices[k]];
  }

  // A row with a bound of 0 has only its other terms to go by.
  std::vector<double> targets(matrix.rows), weights(matrix.rows), sizes(form.nodes);
  std::vector<bool> is_stated(matrix.rows);
  for (std::int32_t i = 0; i < matrix.rows; ++i) {
    const double bound = Interval{form.lower[i], form.upper[i]}.largest_finite_magnitude();
    is_stated[i] = bound > noise * largest[i] && counts[i] > 0;
    if (is_stated[i]) targets[i] = std::log(bound / counts[i]);
    weights[i] = (form.lower[i] == form.upper[i] ? 1 : inequality_weight) / (counts[i] * counts[i]);
  }
  for (int pass = 0; pass < passes; ++pass) {
    std::vector<Mean> terms(matrix.rows), changes(form.nodes);
    for_each_logarithm(form, logarithms,
                       [&](std::int32_t i, std::int32_t a, std::int32_t b, double logarithm) {
                         terms[i].add(logarithm + sizes[a] + sizes[b]);
                       });
    for_each_logarithm(
        form, logarithms, [&](std::int32_t i, std::int32_t a, std::int32_t b, double logarithm) {
          const double error =
              (is_stated[i] ? targets[i] : terms[i].value_or(0)) - logarithm - sizes[a] - sizes[b];
          for (const std::int32_t node : {a, b}) changes[node].add(error / 2, weights[i]);
        });
    for (std::int32_t node = 0; node < form.nodes; ++node) sizes[node] += changes[node].value_or(0);
  }
  for (double& size : sizes) size = std::exp(size);
  return sizes;
}

}  // namespace halcone::low_rank
