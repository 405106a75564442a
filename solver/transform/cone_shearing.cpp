#include "solver/transform/cone_shearing.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

namespace halcone {
namespace {

using Entries = std::array<double, ThinCone::most_entries>;

/// A cone's entries in the order of the rotated cone. The map is orthogonal, so it serves multipliers too.
Entries rotated_entries(const ThinCone& cone, const double* stated) {
  Entries v{stated[0], stated[1]};
  for (int k = 2; k < cone.size; ++k) v[k] = stated[cone.place_of(k)];
  if (cone.paired > 0) {
    v[0] = (stated[0] + stated[cone.paired]) / std::numbers::sqrt2;
    v[1] = (stated[0] - stated[cone.paired]) / std::numbers::sqrt2;
  }
  if (cone.swapped) std::swap(v[0], v[1]);
  return v;
}

void state_entries(const ThinCone& cone, Entries v, double* stated) {
  if (cone.swapped) std::swap(v[0], v[1]);
  std::copy_n(v.begin(), 2, stated);
  for (int k = 2; k < cone.size; ++k) stated[cone.place_of(k)] = v[k];
  if (cone.paired == 0) return;
  stated[0] = (v[0] + v[1]) / std::numbers::sqrt2;
  stated[cone.paired] = (v[0] - v[1]) / std::numbers::sqrt2;
}

/// The shear, or with a `sign` of −1 its inverse.
Entries sheared(const ThinCone& cone, Entries v, double sign = 1) {
  v[1] += cone.ray[1] * v[0];
  for (int k = 2; k < cone.size; ++k) {
    v[1] -= sign * cone.ray[k] * v[k];
    v[k] -= sign * cone.ray[k] * v[0];
  }
  return v;
}

/// The transpose of `sheared`.
Entries sheared_multipliers(const ThinCone& cone, Entries y, double sign = 1) {
  std::swap(y[0], y[1]);
  y = sheared(cone, y, sign);
  std::swap(y[0], y[1]);
  return y;
}

std::vector<double> resized(std::vector<double> values, std::int32_t size) {
  values.resize(size);
  return values;
}

SparseMatrix without_zeros(SparseMatrix matrix) {
  std::int64_t kept = 0;
  for (std::int32_t j = 0; j < matrix.columns; ++j) {
    for (std::int64_t k = std::exchange(matrix.column_starts[j], kept); k < matrix.column_starts[j + 1];
         ++k) {
      if (matrix.values[k] == 0) continue;
      matrix.row_indices[kept] = matrix.row_indices[k];
      matrix.values[kept++] = matrix.values[k];
    }
  }
  matrix.column_starts.back() = kept;
  matrix.row_indices.resize(kept);
  matrix.values.resize(kept);
  return matrix;
}

}  // namespace

ConeShearing::ConeShearing(const Problem& source, int threads)
    : ConeTransform({.sheared = true}),
      source_(source),
      problem_{.sense = source.sense,
               .quadratic = source.quadratic,
               .rows = source.rows,
               .variables = source.variables} {
  std::int32_t links = 0;
  std::vector<bool> is_replaced(source.rows.size());
  for (const ThinCone& thin : find_thin_cones(source, threads)) {
    Cone& cone = problem_.rows.cones[thin.index];
    cone.kind = ConeKind::rotated_second_order;
    std::fill_n(is_replaced.begin() + cone.start, cone.size, true);
    cones_.push_back({thin, cone.start, std::exchange(links, links + cone.size - 1)});
  }
  problem_.variables.add_bounded(-infinity, infinity, links);
  problem_.rows.add_bounded(0, 0, links);
  if (SparseMatrix& quadratic = problem_.quadratic; quadratic.nonzeros() > 0) {
    quadratic.column_starts.insert(quadratic.column_starts.end(), links, quadratic.nonzeros());
    quadratic.rows = quadratic.columns = problem_.variables.size();
  }

  const SparseMatrix& matrix = source.constraints;
  std::vector<Triplet> entries;
  entries.reserve(matrix.nonzeros() + 16 * std::int64_t{links});
  for (std::int32_t j = 0; j < matrix.columns; ++j) {
    for (std::int64_t k = matrix.column_starts[j]; k < matrix.column_starts[j + 1]; ++k) {
      if (!is_replaced[matrix.row_indices[k]])
        entries.push_back({matrix.row_indices[k], j, matrix.values[k]});
    }
  }
  std::vector<std::int32_t> last_cone(source.rows.size(), -1);
  for (const ShearedCone& cone : cones_) {
    add_cone_and_links(cone, entries);
    for (const std::int32_t j : std::span(cone.columns).subspan(2, cone.size - 2)) {
      for (std::int64_t k = matrix.column_starts[j]; k < matrix.column_starts[j + 1]; ++k) {
        const std::int32_t i = matrix.row_indices[k];
        if (!is_replaced[i] && std::exchange(last_cone[i], cone.index) != cone.index)
          cancel_large_terms(cone, i, entries);
      }
    }
  }
  problem_.constraints =
      without_zeros(SparseMatrix::from_triplets(problem_.rows.size(), problem_.variables.size(), entries));
  ConeShearing::take_new_data();
}

/// The links are w − ma − w′ = 0 and b − a‖m‖²/2 − mᵀw′ − b′ = 0.
void ConeShearing::add_cone_and_links(const ShearedCone& cone, std::vector<Triplet>& entries) {
  const std::int32_t rows = source_.rows.size(), columns = source_.variables.size();
  entries.push_back({cone.first_row, cone.columns[0], cone.multiples[0]});
  for (int k = 1; k < cone.size; ++k) {
    const std::int32_t link = rows + cone.link_of(k), variable = columns + cone.link_of(k);
    entries.insert(entries.end(), {{cone.first_row + k, variable, 1},
                                   {link, cone.columns[k], cone.multiples[k]},
                                   {link, cone.columns[0], -cone.ray[k] * cone.multiples[0]},
                                   {link, variable, -1}});
    if (k >= 2) entries.push_back({rows + cone.link_of(1), variable, -cone.ray[k]});
  }
}

/// Replacing w by ma + w′ leaves a large term in a. It cancels against the row's own term in a, or against as
/// much of its term in b as the link of b then replaces.
void ConeShearing::cancel_large_terms(const ShearedCone& cone, std::int32_t row,
                                      std::vector<Triplet>& entries) {
  Entries stated{}, replaced{};
  double of_head = 0;
  for (int k = 0; k < cone.size; ++k) {
    stated[k] = cone.coefficient(source_.constraints, row, k);
    if (stated[k] != 0) replaced[k] = stated[k] / cone.multiples[k];
    if (k >= 2) of_head += replaced[k] * cone.ray[k];
  }
  if (stated[0] == 0 && stated[1] == 0) return;
  if (stated[0] == 0) {
    replaced[1] = -of_head / cone.ray[1];
    stated[1] = replaced[1] * cone.multiples[1];
  } else {
    entries.push_back({row, cone.columns[0], (of_head + replaced[1] * cone.ray[1]) * cone.multiples[0]});
  }
  for (int k = 1; k < cone.size; ++k) {
    const double of_variable = replaced[k] + (k >= 2 ? replaced[1] * cone.ray[k] : 0);
    if (of_variable != 0) entries.push_back({row, source_.variables.size() + cone.link_of(k), of_variable});
    if (stated[k] == 0) continue;
    entries.push_back({row, cone.columns[k], -stated[k]});
    multiples_.push_back({row, cone.link_of(k), -replaced[k]});
  }
}

void ConeShearing::take_new_data() {
  problem_.objective = resized(source_.objective, problem_.variables.size());
  problem_.objective_constant = source_.objective_constant;
  for (const auto side : {&Problem::variables, &Problem::rows}) {
    std::ranges::copy((source_.*side).lower, (problem_.*side).lower.begin());
    std::ranges::copy((source_.*side).upper, (problem_.*side).upper.begin());
  }
  for (const ShearedCone& cone : cones_) {
    double* const apex = &problem_.rows.lower[cone.first_row];
    std::copy_n(sheared(cone, rotated_entries(cone, apex)).begin(), cone.size, apex);
  }
}

Point ConeShearing::apply(const Point& point) const {
  Point mapped{resized(point.primal, problem_.variables.size()), resized(point.dual, problem_.rows.size())};
  double* const variables = mapped.primal.data() + source_.variables.size();
  double* const links = mapped.dual.data() + source_.rows.size();
  for (const auto [row, link, multiple] : multiples_) links[link] -= multiple * point.dual[row];
  for (const ShearedCone& cone : cones_) {
    Entries v{};
    for (int k = 0; k < cone.size; ++k) v[k] = cone.multiples[k] * point.primal[cone.columns[k]];
    std::copy_n(sheared(cone, v).begin() + 1, cone.size - 1, variables + cone.first_link);

    // The cone's rows are the shear of the old ones, less the links, with mᵀ times those of w in that of b.
    const Entries y = sheared_multipliers(cone, rotated_entries(cone, &point.dual[cone.first_row]), -1);
    std::copy_n(y.begin(), cone.size, &mapped.dual[cone.first_row]);
    for (int k = 1; k < cone.size; ++k) links[cone.link_of(k)] += y[k] - (k >= 2 ? cone.ray[k] * y[1] : 0);
  }
  return mapped;
}

Point ConeShearing::undo(const Point& point) const {
  return {undo_primal_ray(point.primal), undo_dual_ray(point.dual)};
}

std::vector<double> ConeShearing::undo_primal_ray(const std::vector<double>& ray) const {
  return resized(ray, source_.variables.size());
}

std::vector<double> ConeShearing::undo_dual_ray(const std::vector<double>& ray) const {
  std::vector<double> dual = resized(ray, source_.rows.size());
  for (const ShearedCone& cone : cones_) {
    Entries y{};
    std::copy_n(&ray[cone.first_row], cone.size, y.begin());
    state_entries(cone, sheared_multipliers(cone, y), &dual[cone.first_row]);
  }
  return dual;
}

}  // namespace halcone
