#include "solver/core/sparse_matrices.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "solver/core/refuse.hpp"

namespace halcone {
namespace {

using kernels::SemidefiniteCone;

bool is_product_of(const MatrixFactor& factor, const MatrixPattern& pattern, const double* values,
                   const double* apex) {
  constexpr double rounding = 1e-12;
  if (factor.order != pattern.order || factor.rank < 0 ||
      std::ssize(factor.entries) != std::int64_t{factor.order} * factor.rank)
    return false;
  std::vector<double> lengths(factor.order);
  for (std::int32_t i = 0; i < factor.order; ++i) lengths[i] = std::sqrt(factor.product(i, i));
  const std::vector<double> product = product_on_pattern(factor, pattern);
  for (std::int32_t e = 0; e < pattern.size(); ++e) {
    const double origin = apex ? apex[e] : 0;
    const double terms = lengths[pattern.rows[e]] * lengths[pattern.columns[e]] + std::fabs(origin);
    if (!(std::fabs(values[e] - origin - product[e]) <= rounding * terms && terms < infinity)) return false;
  }
  return true;
}

void validate_pattern(const MatrixPattern& pattern, std::size_t index) {
  if (pattern.order < 1 || pattern.rows.size() != pattern.columns.size())
    refuse("pattern {} needs a positive order, and as many rows as columns", index);
  std::int32_t diagonal = 0;
  std::pair<std::int32_t, std::int32_t> before{-1, -1};
  for (std::int32_t e = 0; e < pattern.size(); ++e) {
    const std::int32_t row = pattern.rows[e], column = pattern.columns[e];
    if (column < 0 || row < column || row >= pattern.order)
      refuse("entry ({}, {}) of pattern {} is outside the lower triangle", row, column, index);
    if (std::exchange(before, {column, row}) >= std::pair{column, row})
      refuse("entry ({}, {}) of pattern {} is repeated or out of order", row, column, index);
    diagonal += row == column;
  }
  if (diagonal != pattern.order) refuse("pattern {} lacks some of its diagonal", index);
}

}  // namespace

double MatrixFactor::product(std::int32_t row, std::int32_t column) const {
  const double* const first = entries.data() + std::int64_t{row} * rank;
  return std::inner_product(first, first + rank, entries.data() + std::int64_t{column} * rank, 0.0);
}

std::int32_t Domain::add_sparse_matrix(MatrixPattern pattern) {
  const std::int32_t start = add_bounded(0, infinity, pattern.size());
  cones.push_back(
      {ConeKind::sparse_semidefinite, start, pattern.size(), static_cast<std::int32_t>(patterns.size())});
  patterns.push_back(std::move(pattern));
  return start;
}

std::vector<std::int32_t> diagonal_entries(const Domain& domain, const Cone& cone) {
  const int order = matrix_order(domain, cone);
  std::vector<std::int32_t> entries(order);
  if (is_sparse_matrix(cone)) {
    const MatrixPattern& pattern = domain.patterns[cone.weights];
    for (std::int32_t e = pattern.size() - 1; e >= 0; --e) entries[pattern.columns[e]] = e;
  } else {
    for (int j = 0; j < order; ++j)
      entries[j] = static_cast<std::int32_t>(SemidefiniteCone::position(order, j, j));
  }
  return entries;
}

std::vector<double> product_on_pattern(const MatrixFactor& factor, const MatrixPattern& pattern) {
  std::vector<double> product(pattern.size());
  for (std::int32_t e = 0; e < pattern.size(); ++e) {
    const std::int32_t row = pattern.rows[e], column = pattern.columns[e];
    product[e] = SemidefiniteCone::packing(row, column) * factor.product(row, column);
  }
  return product;
}

std::int32_t first_without_factor(const Domain& domain, const std::vector<double>& values, bool has_apex,
                                  std::span<const MatrixFactor> factors) {
  for (const Cone& cone : domain.cones) {
    if (!is_sparse_matrix(cone)) continue;
    if (factors.empty() || !is_product_of(factors.front(), domain.patterns[cone.weights], &values[cone.start],
                                          has_apex ? &domain.lower[cone.start] : nullptr))
      return cone.start;
    factors = factors.subspan(1);
  }
  return -1;
}

void validate_patterns(const Domain& domain) {
  for (std::size_t index = 0; index < domain.patterns.size(); ++index)
    validate_pattern(domain.patterns[index], index);
  for (std::size_t index = 0; index < domain.cones.size(); ++index) {
    const Cone& cone = domain.cones[index];
    if (!is_sparse_matrix(cone)) continue;
    if (cone.weights < 0 || cone.weights >= std::ssize(domain.patterns))
      refuse("cone {} names pattern {}, but there are {}", index, cone.weights, domain.patterns.size());
    if (const std::int32_t size = domain.patterns[cone.weights].size(); cone.size != size)
      refuse("cone {} has size {}, but its pattern has {} entries", index, cone.size, size);
  }
}

}  // namespace halcone
