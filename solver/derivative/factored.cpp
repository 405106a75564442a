#include "solver/derivative/factored.hpp"

#include <numeric>
#include <random>
#include <utility>

namespace halcone::implicit {
namespace {

/// Beside a matrix whose norm is near 1. Less would leave too few digits in a factor that has no pivoting.
constexpr double regularisation = 1e-8;

constexpr double most_factor_entries = 2e8;

/// A semidefinite block's unknowns are dense, and listing them takes the square of their number times its
/// order.
constexpr double most_operations_to_list_blocks = 2e8;

double length(const std::vector<double>& vector) {
  return kernels::euclidean_norm(kernels::SoloTeam{}, vector, 0, static_cast<int>(vector.size()));
}

}  // namespace

FactoredEquations::FactoredEquations(const Equations& equations, int threads, const kernels::Poll& poll)
    : equations_(equations),
      structure_(equations.view.structure),
      threads_(threads),
      poll_(poll),
      unknown_of_(structure_.size, -1) {
  const std::span cones(structure_.cones, structure_.cone_count());
  double listing = 0;
  for (const tables::PlacedCone& cone : cones) {
    if (cone.kind != ConeKind::semidefinite) continue;
    const double neighbours = structure_.starts[cone.start + cone.size] - structure_.starts[cone.start];
    listing += cone.size * (4.0 * cone.size * cone.heads + neighbours);
  }
  if (listing > most_operations_to_list_blocks) return;

  for (std::int32_t i = 0; i < structure_.size; ++i) {
    if (equations.diagonal[i] == 0) continue;
    unknown_of_[i] = add_unknown(equations.side_sign(i));
    add(unknown_of_[i], unknown_of_[i],
        equations.side_sign(i) * (1 - kernels::square(equations.diagonal[i])));
  }
  list_plain_entries();
  for (const tables::PlacedCone& cone : cones)
    cone.kind == ConeKind::semidefinite ? list_semidefinite_block(cone) : list_cone(cone);
  if (!positions_.empty())
    factorization_ = interior::make_sparse_factorization(diagonal_, positions_, most_factor_entries, poll);
}

double FactoredEquations::operations() const {
  return factorization_ ? factorization_->size().operations : infinity;
}

void FactoredEquations::add(std::int32_t row, std::int32_t column, double value) {
  if (row < 0 || column < 0 || value == 0) return;
  positions_.push_back({row, column});
  values_.push_back(value);
  if (row == column) diagonal_.is_empty[row] = false;
}

std::int32_t FactoredEquations::add_unknown(double sign) {
  const auto unknown = static_cast<std::int32_t>(diagonal_.signs.size());
  diagonal_.signs.push_back(sign);
  diagonal_.is_empty.push_back(true);
  positions_.push_back({unknown, unknown});
  values_.push_back(sign * regularisation);
  return unknown;
}

/// H's entries that touch no semidefinite block.
void FactoredEquations::list_plain_entries() {
  const auto is_plain = [&](std::int32_t i) {
    const std::int32_t cone = structure_.cone_of[i];
    return unknown_of_[i] >= 0 && (cone < 0 || structure_.cones[cone].kind != ConeKind::semidefinite);
  };
  const auto factor = [&](std::int32_t i) { return equations_.scale[i] * equations_.diagonal[i]; };
  for (std::int32_t j = 0; j < structure_.variables; ++j) {
    if (!is_plain(j)) continue;
    for (std::int32_t k = structure_.starts[j]; k < structure_.starts[j + 1]; ++k) {
      const std::int32_t i = structure_.indices[k];
      if (i >= j && is_plain(i))
        add(unknown_of_[i], unknown_of_[j], factor(i) * equations_.view.values[k] * factor(j));
    }
  }
}

/// One unknown keeps the cone's entries off the normal. The other takes ccᵀ from their curvature, as in
/// kernels/cones/jacobian.hpp, which leaves the ray straight.
void FactoredEquations::list_cone(const tables::PlacedCone& cone) {
  const kernels::JacobianFactor factor = equations_.factor_of(cone);
  if (std::all_of(factor.normal, factor.normal + cone.size, [](double entry) { return entry == 0; })) return;
  const double sign = equations_.side_sign(cone.start);
  const double* ray = equations_.projection + cone.start;
  const auto pull = [&](int i) {
    return (1 - kernels::square(factor.diagonal[i])) / factor.diagonal[i] * ray[i];
  };
  const double bent =
      kernels::SoloTeam{}.sum(0, cone.size, [&](int i) { return pull(i) / factor.diagonal[i] * ray[i]; });
  const std::int32_t of_normal = add_unknown(-sign);
  const std::int32_t of_ray = add_unknown(sign);
  add(of_ray, of_ray, sign);
  for (int i = 0; i < cone.size; ++i) {
    add(of_normal, unknown_of_[cone.start + i], factor.normal[i]);
    if (bent > 0) add(of_ray, unknown_of_[cone.start + i], pull(i) / std::sqrt(bent));
  }
}

/// The block's columns of RᵀHR. Where two blocks meet, the earlier one lists the entries.
void FactoredEquations::list_semidefinite_block(const tables::PlacedCone& cone) {
  const auto apply = [&](const tables::PlacedCone& block, bool transposed, double* entries) {
    equations_.view.spectrum(block).apply(kernels::HostPart{}, equations_.diagonal + block.start, transposed,
                                          equations_.scale[block.start], entries, entries);
  };
  const auto block_of = [&](std::int32_t i) {
    const tables::PlacedCone* other =
        structure_.cone_of[i] < 0 ? nullptr : structure_.cones + structure_.cone_of[i];
    return other && other->kind == ConeKind::semidefinite ? other : nullptr;
  };
  // These are the entries that the block's lines reach, with all of any block that they touch.
  std::vector<std::int32_t> reached;
  const std::int32_t first = structure_.starts[cone.start];
  const std::int32_t last = structure_.starts[cone.start + cone.size];
  for (std::int32_t k = first; k < last; ++k) {
    const std::int32_t i = structure_.indices[k];
    reached.push_back(block_of(i) ? block_of(i)->start : i);
  }
  std::ranges::sort(reached);
  reached.erase(std::unique(reached.begin(), reached.end()), reached.end());

  Vector column(cone.size);
  double* image = equations_.expanded;
  for (std::int32_t j = cone.start; j < cone.start + cone.size; ++j) {
    if (unknown_of_[j] < 0) continue;
    poll_();
    std::ranges::fill(column, 0);
    column[j - cone.start] = 1;
    apply(cone, false, column.data());
    for (const std::int32_t i : reached) std::fill_n(image + i, block_of(i) ? block_of(i)->size : 1, 0);
    for (std::int32_t line = cone.start; line < cone.start + cone.size; ++line) {
      for (std::int32_t k = structure_.starts[line]; k < structure_.starts[line + 1]; ++k)
        image[structure_.indices[k]] += equations_.view.values[k] * column[line - cone.start];
    }
    for (const std::int32_t i : reached) {
      const tables::PlacedCone* other = block_of(i);
      if (!other)
        add(unknown_of_[i], unknown_of_[j], equations_.scale[i] * equations_.diagonal[i] * image[i]);
      if (!other || i < cone.start) continue;
      apply(*other, true, image + i);
      for (std::int32_t row = std::max(i, j); row < i + other->size; ++row)
        add(unknown_of_[row], unknown_of_[j], image[row]);
    }
  }
}

void FactoredEquations::factor() {
  const std::span<double> storage = factorization_->clear();
  for (std::size_t k = 0; k < values_.size(); ++k) storage[factorization_->slot(positions_[k])] += values_[k];
  kernels::DenseAlgebra algebra(threads_, poll_);
  factorization_->factor(algebra);
}

/// Multiplies by the pseudo-inverse of B.
void FactoredEquations::undo_bends(Vector& vector) const {
  for (const tables::PlacedCone& cone : std::span(structure_.cones, structure_.cone_count())) {
    if (cone.kind == ConeKind::semidefinite) continue;
    const kernels::JacobianFactor factor = equations_.factor_of(cone);
    const auto dot = [&](const double* a, const double* b) {
      return std::inner_product(a, a + cone.size, b, 0.0);
    };
    double* entries = vector.data() + cone.start;
    const double along_normal = dot(factor.normal, entries);
    const double along_bend = dot(factor.bend, entries) / (1 + dot(factor.bend, factor.bend));
    for (int i = 0; i < cone.size; ++i)
      entries[i] -= along_normal * factor.normal[i] + along_bend * factor.bend[i];
  }
}

/// No right-hand side has a part that R takes to 0, so the result has none either.
FactoredEquations::Vector FactoredEquations::solve_roughly(Vector right) const {
  undo_bends(right);
  Vector unknowns(diagonal_.signs.size());
  for (std::int32_t i = 0; i < structure_.size; ++i) {
    if (unknown_of_[i] >= 0) unknowns[unknown_of_[i]] = right[i];
  }
  factorization_->solve(unknowns);
  for (std::int32_t i = 0; i < structure_.size; ++i)
    right[i] = unknown_of_[i] < 0 ? 0 : unknowns[unknown_of_[i]];
  undo_bends(right);
  return right;
}

/// Refines from 0 for as long as that helps, and returns the residual's norm.
double FactoredEquations::refine(const Vector& right, Vector& solution, Vector& residual) const {
  constexpr int most_steps = 30;
  constexpr double enough = 1e-12;
  constexpr double least_gain = 0.9;
  solution.assign(right.size(), 0);
  residual = right;
  const double first = length(right);
  double left = first;
  for (int step = 0; step < most_steps && left > enough * first; ++step) {
    poll_();
    std::ranges::transform(solution, solve_roughly(residual), solution.begin(), std::plus{});
    const double before =
        std::exchange(left, equations_.find_residual(right.data(), solution.data(), residual.data()));
    if (!(left < least_gain * before)) break;
  }
  return left;
}

/// Refinement leaves only the part of a right-hand side that is in the null space, and a random one has some.
bool FactoredEquations::has_null_space() const {
  constexpr double unexplained = 1e-5;
  std::minstd_rand bits;
  Vector right(structure_.size), solution, residual;
  for (double& entry : right) entry = 1 + static_cast<double>(bits()) / std::minstd_rand::max();
  for (std::int32_t i = 0; i < structure_.size; ++i) right[i] = unknown_of_[i] < 0 ? 0 : right[i];
  undo_bends(right);
  return refine(right, solution, residual) > unexplained;
}

std::optional<bool> FactoredEquations::solve(const double* right, double aim, double* solution) {
  factor();
  Vector wanted(right, right + structure_.size), found, residual;
  const double first = length(wanted);
  if (refine(wanted, found, residual) > aim) {
    // What refinement leaves must be in the null space, and then it makes the solution grow without bound. So
    // that part is taken from the right-hand side, twice because the first time leaves rounding errors.
    constexpr double rounding = 1e-6;
    const Vector zeros(wanted.size());
    Vector image(wanted.size());
    if (!(equations_.find_residual(zeros.data(), residual.data(), image.data()) <= rounding * first))
      return std::nullopt;
    for (int round = 0; round < 2; ++round) {
      std::ranges::transform(wanted, residual, wanted.begin(), std::minus{});
      refine(wanted, found, residual);
    }
  }
  std::ranges::copy(found, solution);
  return has_null_space();
}

}  // namespace halcone::implicit
