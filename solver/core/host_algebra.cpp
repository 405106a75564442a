#include "solver/core/host_algebra.hpp"

#include <algorithm>
#include <cmath>

#include <halcone/kernels/projection.hpp>

#include "solver/core/entries_by_row.hpp"
#include "solver/core/host_loops.hpp"
#include "solver/core/kernel_views.hpp"
#include "solver/core/large_matrices.hpp"

namespace halcone {

std::vector<double> multiply(const SparseMatrix& matrix, std::span<const double> x, std::size_t rows,
                             Terms terms, int threads) {
  std::vector<double> result(rows);
  for_each_entry_by_row(matrix, threads, [&](std::int32_t i, std::int32_t j, double value) {
    if (x[j] != 0) result[i] = with_term(terms, result[i], value * x[j]);
  });
  return result;
}

std::vector<double> multiply_transposed(const SparseMatrix& matrix, std::span<const double> y, Terms terms,
                                        int threads) {
  std::vector<double> result(matrix.columns);
  fold_columns(
      matrix, threads, 0.0,
      [&](double sum, std::int32_t i, double value) { return with_term(terms, sum, value * y[i]); },
      [&](std::int64_t j, double sum) { result[j] = sum; });
  return result;
}

DomainView::DomainView(const Domain& domain, int threads)
    : domain_(domain), threads_(threads), in_cone_(domain.cones.empty() ? 0 : domain.size()) {
  for (const Cone& cone : domain.cones) std::fill_n(in_cone_.begin() + cone.start, cone.size, true);
}

Interval DomainView::box_of(Set set, std::int32_t i) const {
  const Interval box = bounds(i);
  return set == Set::points ? box : set == Set::directions ? box.recession() : box.multipliers();
}

bool is_shifted(const Cone& cone, LargeMatrices large) {
  return is_sparse_matrix(cone) || (large == LargeMatrices::shifted && is_large_matrix(cone));
}

template <class Handles>
std::vector<double> DomainView::project_unless(Set set, std::vector<double> values,
                                               const Handles& handles) const {
  for_each_index(domain_.size(), threads_, [&](std::int32_t i) {
    if (in_cone(i)) {
      if (set == Set::points) values[i] -= domain_.lower[i];
    } else {
      values[i] = box_of(set, i).clamp(values[i]);
    }
  });
  if (domain_.cones.empty()) return values;

  std::vector<Cone> cones = set == Set::multipliers ? dual_cones(domain_.cones) : domain_.cones;
  std::erase_if(cones, [&](const Cone& cone) { return handles(cone, &values[cone.start]); });
  kernels::CpuProjector(cones, domain_.power_weights, threads_).project(values.data());
  for_each_index(set == Set::points ? domain_.size() : 0, threads_, [&](std::int32_t i) {
    if (in_cone(i)) values[i] += domain_.lower[i];
  });
  return values;
}

std::vector<double> DomainView::project(Set set, std::vector<double> values) const {
  return project_unless(set, std::move(values), [&](const Cone& cone, const double* packed) {
    return is_sparse_matrix(cone) || (is_large_matrix(cone) && is_semidefinite(cone, packed, threads_));
  });
}

std::vector<double> DomainView::bring_inside(Set set, std::vector<double> product,
                                             const std::vector<double>& terms, LargeMatrices large) const {
  return project_unless(set, std::move(product), [&](const Cone& cone, double* packed) {
    if (!is_shifted(cone, large)) return false;
    shift_into_cone(domain_, cone, packed, &terms[cone.start], threads_);
    return true;
  });
}

std::int32_t DomainView::first_outside(Set set, const std::vector<double>& values) const {
  constexpr double rounding = 1e-10;
  const std::int64_t entry = find_first_index(domain_.size(), threads_, [&](std::int32_t i) {
    return !std::isfinite(values[i]) || (!in_cone(i) && box_of(set, i).clamp(values[i]) != values[i]);
  });
  if (entry >= 0 || domain_.cones.empty()) return static_cast<std::int32_t>(entry);

  const std::vector<double> nearest = project(set, values);
  const std::int64_t missed = find_first_index(std::ssize(domain_.cones), threads_, [&](std::int64_t c) {
    const Cone& cone = domain_.cones[c];
    NormTotals distance;
    NormTotals size;
    for (std::int32_t i = cone.start; i < cone.start + cone.size; ++i) {
      distance.add(values[i] - nearest[i]);
      size.add(values[i]);
      if (set == Set::points) size.add(domain_.lower[i]);
    }
    return !(distance[Norm::infinity] <= rounding * size[Norm::infinity]);
  });
  return missed < 0 ? -1 : domain_.cones[missed].start;
}

}  // namespace halcone
