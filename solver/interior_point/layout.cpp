#include "solver/interior_point/layout.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/cones/barrier.hpp"

namespace halcone::interior {
namespace {

template <class Visit>
void for_each_nonzero(const SparseMatrix& matrix, const Visit& visit) {
  for (std::int32_t j = 0; j < matrix.columns; ++j) {
    for (std::int64_t k = matrix.column_starts[j]; k < matrix.column_starts[j + 1]; ++k)
      visit(matrix.row_indices[k], j, matrix.values[k]);
  }
}

/// For each cone that is marked as eliminated, the entries of A in its rows or columns. Each has its place in
/// the cone as its row, and the entry on the other side as its column.
std::vector<std::vector<Triplet>> entries_by_cone(const Layout& layout, const SparseMatrix& constraints) {
  if (std::ranges::none_of(layout.cones, &ConeBlock::eliminated)) return {};
  std::vector<std::int32_t> cone_of(layout.entries(), -1);
  for (std::int32_t c = 0; c < std::ssize(layout.cones); ++c) {
    const ConeBlock& block = layout.cones[c];
    if (block.eliminated) std::fill_n(cone_of.begin() + block.cone.start, block.cone.size, c);
  }
  std::vector<std::vector<Triplet>> lists(layout.cones.size());
  const auto add = [&](std::int32_t own, std::int32_t other, double value) {
    if (const std::int32_t c = cone_of[own]; c >= 0 && layout.roles[other] != Role::unused)
      lists[c].push_back({own - layout.cones[c].cone.start, other, value});
  };
  for_each_nonzero(constraints, [&](std::int32_t i, std::int32_t j, double value) {
    add(layout.variables + i, j, value);
    add(j, layout.variables + i, value);
  });
  return lists;
}

/// The distinct columns of `list`, by falling number of entries. `counts` is all zeros before and after.
std::vector<std::int32_t> neighbours_in(const std::vector<Triplet>& list, std::vector<std::int32_t>& counts) {
  std::vector<std::int32_t> neighbours;
  for (const Triplet& entry : list) {
    if (counts[entry.column]++ == 0) neighbours.push_back(entry.column);
  }
  std::ranges::sort(neighbours, {}, [&](std::int32_t entry) { return std::pair{-counts[entry], entry}; });
  for (const std::int32_t entry : neighbours) counts[entry] = 0;
  return neighbours;
}

/// Visits by columns the entries of A, and the zeros that give all the lines of a turned cone one pattern.
template <class Visit>
void for_each_filled_entry(const Layout& layout, const SparseMatrix& matrix, const Visit& visit) {
  if (std::ranges::none_of(layout.cones, &ConeBlock::turned)) return for_each_nonzero(matrix, visit);
  std::vector<const Cone*> turned(layout.entries());
  for (const ConeBlock& block : layout.cones) {
    if (block.turned) std::fill_n(turned.begin() + block.cone.start, block.cone.size, &block.cone);
  }
  std::vector<std::int32_t> rows;
  std::vector<double> column(matrix.rows);
  for (std::int32_t first = 0, end = 0; first < matrix.columns; first = end) {
    end = first + (turned[first] ? turned[first]->size : 1);
    rows.clear();
    for (std::int64_t k = matrix.column_starts[first]; k < matrix.column_starts[end]; ++k) {
      const Cone* const cone = turned[layout.variables + matrix.row_indices[k]];
      if (!cone) rows.push_back(matrix.row_indices[k]);
      for (int i = 0; cone && i < cone->size; ++i) rows.push_back(cone->start - layout.variables + i);
    }
    std::ranges::sort(rows);
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    for (std::int32_t j = first; j < end; ++j) {
      for (std::int64_t k = matrix.column_starts[j]; k < matrix.column_starts[j + 1]; ++k)
        column[matrix.row_indices[k]] += matrix.values[k];
      for (const std::int32_t i : rows) visit(i, j, std::exchange(column[i], 0));
    }
  }
}

bool is_curved(const ConeBlock& block, const SparseMatrix& quadratic) {
  return !block.in_rows && quadratic.nonzeros() > 0 &&
         quadratic.column_starts[block.cone.start] <
             quadratic.column_starts[block.cone.start + block.cone.size];
}

}  // namespace

std::vector<double> Coupling::multiply(std::span<const double> values) const {
  std::vector<double> product(matrix.rows);
  for_each_nonzero(matrix, [&](std::int32_t i, std::int32_t j, double value) {
    product[i] += value * values[unknowns[j]];
  });
  return product;
}

void Coupling::add_transposed(double factor, const double* in_cone, std::span<double> sums) const {
  for_each_nonzero(matrix, [&](std::int32_t i, std::int32_t j, double value) {
    sums[unknowns[j]] += factor * value * in_cone[i];
  });
}

Layout::Layout(const Problem& problem, const Domain& rows)
    : variables(problem.variables.size()), roles(variables + rows.size(), Role::bounded) {
  for (const bool in_rows : {false, true}) {
    const Domain& domain = in_rows ? problem.rows : problem.variables;
    for (Cone cone : domain.cones) {
      cone.start += in_rows ? variables : 0;
      std::fill_n(roles.begin() + cone.start, cone.size, Role::conic);
      cones.push_back({.cone = cone, .in_rows = in_rows});
      if (cone.weights >= 0) cones.back().weights = domain.power_weights[cone.weights];
    }
  }
  add_bounds(problem.variables, false);
  add_bounds(rows, true);
  bound_pairs = static_cast<std::int32_t>(pairs.size());
  for (ConeBlock& block : cones) {
    block.first_pair = static_cast<std::int32_t>(pairs.size());
    for (std::int32_t e = block.cone.start; e < block.cone.start + block.cone.size; ++e)
      pairs.push_back({e, 1, block.in_rows ? rows.lower[e - variables] : problem.variables.lower[e]});
  }
  choose_eliminations(problem);
  choose_turns(problem);
  number_unknowns();
}

void Layout::add_bounds(const Domain& domain, bool in_rows) {
  for (std::int32_t i = 0; i < domain.size(); ++i) {
    const std::int32_t entry = i + (in_rows ? variables : 0);
    const double lower = domain.lower[i], upper = domain.upper[i];
    if (roles[entry] == Role::conic) continue;
    if (lower == upper) {
      roles[entry] = in_rows ? Role::equation : Role::unused;
      if (in_rows) equations.push_back({entry, 1, lower});
      continue;
    }
    if (lower > -infinity) pairs.push_back({entry, 1, lower});
    if (upper < infinity) pairs.push_back({entry, -1, upper});
    if (in_rows && lower == -infinity && upper == infinity) roles[entry] = Role::unused;
  }
}

/// Eliminating a cone makes its neighbours dense, and keeping it makes its own entries dense. Two cones that
/// are neighbours cannot both go, so the larger does.
void Layout::choose_eliminations(const Problem& problem) {
  std::vector<std::int32_t> candidates;
  for (std::int32_t c = 0; c < std::ssize(cones); ++c) {
    cones[c].eliminated =
        cones[c].cone.kind == ConeKind::semidefinite && !is_curved(cones[c], problem.quadratic);
    if (cones[c].eliminated) candidates.push_back(c);
  }
  if (candidates.empty()) return;
  const auto lists = entries_by_cone(*this, problem.constraints);
  std::ranges::stable_sort(candidates, std::greater{}, [&](std::int32_t c) { return cones[c].cone.size; });
  std::vector<std::int32_t> counts(entries());
  std::vector<bool> gone(entries());
  for (const std::int32_t c : candidates) {
    const Cone& cone = cones[c].cone;
    const std::vector<std::int32_t> neighbours = neighbours_in(lists[c], counts);
    cones[c].eliminated = std::ssize(neighbours) <= 2 * std::int64_t{cone.size} &&
                          std::ranges::none_of(neighbours, [&](std::int32_t entry) { return gone[entry]; });
    if (cones[c].eliminated) std::fill_n(gone.begin() + cone.start, cone.size, true);
  }
}

/// Only A is turned, so a cone stays as it is if Q touches it, or if a Schur complement might.
void Layout::choose_turns(const Problem& problem) {
  for (const bool in_rows : {false, true}) {
    const auto faces = [&](const ConeBlock& other) { return other.eliminated && other.in_rows != in_rows; };
    if (std::ranges::any_of(cones, faces)) continue;
    for (ConeBlock& block : cones) {
      if (block.in_rows == in_rows)
        block.turned = kernels::has_scaling_axes(block.cone) && !is_curved(block, problem.quadratic);
    }
  }
}

void Layout::number_unknowns() {
  unknown_of.assign(entries(), 0);
  for (const ConeBlock& block : cones) {
    if (block.eliminated) std::fill_n(unknown_of.begin() + block.cone.start, block.cone.size, -1);
  }
  for (std::int32_t e = 0; e < entries(); ++e) {
    unknown_of[e] = unknown_of[e] < 0 || roles[e] == Role::unused ? -1 : unknowns();
    if (unknown_of[e] >= 0) signs.push_back(e < variables ? 1 : -1);
  }
  for (ConeBlock& block : cones) {
    if (!kernels::has_sparse_scaling(block.cone)) continue;
    block.first_extra = unknowns();
    signs.insert(signs.end(), {-block.sign(), block.sign()});
  }
}

void Layout::list_entries(const SparseMatrix& quadratic, const SparseMatrix& constraints,
                          std::vector<Position>& positions, std::vector<double>* values) const {
  positions.reserve(unknowns() + quadratic.nonzeros() + constraints.nonzeros() +
                    static_cast<std::size_t>(scaling_entries()));
  const auto add = [&](std::int32_t row, std::int32_t column, double value = 0) {
    if (row < 0 || column < 0) return;
    positions.push_back({row, column});
    if (values) values->push_back(value);
  };
  for (std::int32_t k = 0; k < unknowns(); ++k) add(k, k);
  for_each_nonzero(quadratic, [&](std::int32_t i, std::int32_t j, double value) {
    if (i >= j) add(unknown_of[i], unknown_of[j], value);
  });
  for_each_filled_entry(*this, constraints, [&](std::int32_t i, std::int32_t j, double value) {
    add(unknown_of[variables + i], unknown_of[j], value);
  });
  for (const ConeBlock& block : cones) {
    if (block.eliminated) continue;
    const std::int32_t first = unknown_of[block.cone.start];
    const std::int32_t end = first + block.cone.size;
    if (block.turned || block.first_extra >= 0) {
      for (std::int32_t i = first; i < end; ++i) add(i, i);
      if (block.turned) continue;
      for (std::int32_t i = first; i < end; ++i) add(i, block.first_extra);
      for (std::int32_t i = first; i < end; ++i) add(i, block.first_extra + 1);
      continue;
    }
    for (std::int32_t j = first; j < end; ++j) {
      for (std::int32_t i = j; i < end; ++i) add(i, j);
    }
  }
}

double Layout::scaling_entries() const {
  double count = 0;
  for (const ConeBlock& block : cones)
    count += block.eliminated ? 0 : static_cast<double>(block.scaling_size());
  return count;
}

bool Layout::is_mostly_dense(const std::vector<Coupling>& all_couplings) const {
  double squares = 0;
  for (const Coupling& coupling : all_couplings) squares += std::pow(coupling.matrix.columns, 2);
  return !all_couplings.empty() && squares >= 0.5 * std::pow(unknowns(), 2);
}

std::vector<Coupling> Layout::couplings(const SparseMatrix& constraints) const {
  auto lists = entries_by_cone(*this, constraints);
  if (lists.empty()) return {};
  std::vector<Coupling> found;
  std::vector<std::int32_t> counts(entries()), column_of(entries());
  for (std::int32_t c = 0; c < std::ssize(cones); ++c) {
    if (!cones[c].eliminated) continue;
    std::vector<std::int32_t> neighbours = neighbours_in(lists[c], counts);
    for (std::int32_t k = 0; k < std::ssize(neighbours); ++k)
      column_of[std::exchange(neighbours[k], unknown_of[neighbours[k]])] = k;
    for (Triplet& entry : lists[c]) entry.column = column_of[entry.column];
    SparseMatrix matrix = SparseMatrix::from_triplets(cones[c].cone.size, std::ssize(neighbours), lists[c]);
    found.push_back({c, std::move(neighbours), std::move(matrix)});
  }
  return found;
}

}  // namespace halcone::interior
