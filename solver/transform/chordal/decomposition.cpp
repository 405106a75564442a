#include "solver/transform/chordal/decomposition.hpp"

#include <new>

#include "kernels/cpu/machine.hpp"
#include "kernels/long_work.hpp"
#include "solver/core/large_matrices.hpp"
#include "solver/core/problem_view.hpp"
#include "solver/elimination/cholesky.hpp"
#include "solver/transform/chordal/factors.hpp"
#include "solver/transform/chordal/sparse_blocks.hpp"

namespace halcone::chordal {
namespace {

using kernels::SemidefiniteCone;

std::int32_t triangle_size(int order) { return static_cast<std::int32_t>(SemidefiniteCone::size(order)); }

void require_room_for(const elimination::CliqueTree& tree, const Domain& domain) {
  constexpr double bytes_per_entry = 400;
  constexpr double most_entries = 1e9;
  double entries = domain.size();
  for (const elimination::Clique& clique : tree.cliques)
    entries += 0.5 * clique.size() * (clique.size() + 1.0);
  if (entries > std::min(most_entries, kernels::usable_bytes() / bytes_per_entry)) throw std::bad_alloc();
}

}  // namespace

std::int32_t Decomposition::SplitCone::index(std::int32_t clique, int row, int column) const {
  return starts[clique] +
         static_cast<std::int32_t>(SemidefiniteCone::position(tree.cliques[clique].size(), row, column));
}

template <class Visit>
void Decomposition::SplitCone::for_each_link(const Visit& visit) const {
  for (auto k = static_cast<std::int32_t>(tree.cliques.size()) - 1; k >= 0; --k) {
    const elimination::Clique& clique = tree.cliques[k];
    for (int j = 0; j < clique.separator(); ++j) {
      for (int i = j; i < clique.separator(); ++i)
        visit(k, index(k, clique.own + i, clique.own + j),
              index(clique.parent, clique.in_parent[i], clique.in_parent[j]));
    }
  }
}

Decomposition::Decomposition(const Problem& source, int threads)
    : MatrixTransform(source), threads_(threads) {
  for (const bool in_rows : {false, true}) {
    const Domain& whole = side_of(source, in_rows);
    const auto replace = [&](const Cone& cone, Domain& domain, std::span<std::int32_t> places) {
      if (!is_sparse_matrix(cone)) return false;
      splits_.push_back({in_rows, cone, merged_cliques(whole.patterns[cone.weights])});
      SplitCone& split = splits_.back();
      require_room_for(split.tree, domain);
      for (const elimination::Clique& clique : split.tree.cliques)
        split.starts.push_back(domain.add_cone(ConeKind::semidefinite, triangle_size(clique.size())));
      std::ranges::transform(split.tree.entries, places.begin(), [&](elimination::CliqueEntry entry) {
        return split.index(entry.clique, entry.row, entry.column);
      });
      return true;
    };
    sides_[in_rows] = Renumbering(whole, side_of(problem_, in_rows), replace);
  }
  std::vector<Triplet> entries;
  for (SplitCone& split : splits_) add_links(split, entries);
  copy_data(source, sides_[0], sides_[1], std::move(entries), problem_);
}

void Decomposition::add_links(SplitCone& split, std::vector<Triplet>& entries) {
  split.first_links.assign(split.starts.size(), -1);
  split.for_each_link([&](std::int32_t clique, std::int32_t in_clique, std::int32_t in_parent) {
    const std::int32_t link =
        split.in_rows ? problem_.variables.add_bounded(-infinity, infinity) : problem_.rows.add_bounded(0, 0);
    if (split.first_links[clique] < 0) split.first_links[clique] = link;
    if (split.in_rows) {
      entries.insert(entries.end(), {{in_parent, link, 1}, {in_clique, link, -1}});
    } else {
      entries.insert(entries.end(), {{link, in_parent, 1}, {link, in_clique, -1}});
      problem_.variables.lower[in_clique] = problem_.variables.lower[in_parent];
    }
  });
}

Point Decomposition::apply(const Point& point) const {
  Point moved{sides_[0].to_copy(point.primal, problem_.variables.size()),
              sides_[1].to_copy(point.dual, problem_.rows.size())};
  FactorReader factors(point);
  for (const SplitCone& split : splits_) {
    fill_cliques(split, split.in_rows ? dual_of(point) : primal_of(point), factors.next(),
                 split.in_rows ? moved.dual : moved.primal);
    fill_links(split, point, split.in_rows ? moved.primal : moved.dual);
  }
  return moved;
}

/// Without a factor, the entries that are not on the pattern stay 0.
void Decomposition::fill_cliques(const SplitCone& split, const HeldVector& held, const MatrixFactor& factor,
                                 std::vector<double>& values) const {
  const Domain& domain = side_of(problem_, split.in_rows);
  for (std::int32_t k = 0; factor.order == split.tree.order && k < std::ssize(split.starts); ++k) {
    const elimination::Clique& clique = split.tree.cliques[k];
    for (int j = 0; j < clique.own; ++j) {
      for (int i = j; i < clique.size(); ++i) {
        const std::int32_t entry = split.index(k, i, j);
        values[entry] = held.origin(domain, entry) + held.sign * SemidefiniteCone::packing(i, j) *
                                                         factor.product(clique.nodes[i], clique.nodes[j]);
      }
    }
  }
  split.for_each_link([&](std::int32_t, std::int32_t in_clique, std::int32_t in_parent) {
    values[in_clique] = values[in_parent];
  });
}

/// What Cholesky's factorization passes from a clique to its parent is what leaves the clique semidefinite.
void Decomposition::fill_links(const SplitCone& split, const Point& point,
                               std::vector<double>& values) const {
  const ProblemView view(source_, threads_);
  const double sign = minimising_sign(source_);
  const Operand operand = split.in_rows ? Operand::constraints : Operand::transposed_constraints;
  const std::vector<double>& multiplied = split.in_rows ? point.primal : point.dual;
  std::vector<double> matrix = view.multiply(operand, multiplied);
  std::vector<double> terms = view.multiply(operand, multiplied, Terms::magnitudes);
  const std::vector<double> curvature = view.multiply(Operand::quadratic, point.primal);
  const Cone& cone = split.cone;
  for (std::int32_t i = cone.start; i < cone.start + cone.size; ++i) {
    const double constant = split.in_rows ? source_.rows.lower[i] : source_.objective[i] + curvature[i];
    matrix[i] = split.in_rows ? matrix[i] - constant : sign * (constant - matrix[i]);
    terms[i] += std::fabs(constant);
  }
  const Domain& domain = side_of(source_, split.in_rows);
  shift_into_cone(domain, cone, &matrix[cone.start], &terms[cone.start], threads_);
  std::vector<double> margin;
  for (const std::int32_t entry : diagonal_entries(domain, cone))
    margin.push_back(1e-12 * terms[cone.start + entry]);
  kernels::DenseAlgebra algebra(threads_, kernels::poll_long_work);
  const auto take_update = [&](std::int32_t clique, kernels::MatrixView update) {
    std::int32_t link = split.first_links[clique];
    for (int j = 0; j < update.columns; ++j) {
      for (int i = j; i < update.rows; ++i)
        values[link++] = (split.in_rows ? 1 : -sign) * SemidefiniteCone::packing(i, j) * update(i, j);
    }
  };
  elimination::SymmetricMatrix(split.tree, &matrix[cone.start]).is_definite(margin, algebra, take_update);
}

std::vector<double> Decomposition::undo_side(const HeldVector& held, FactorReader& /*factors*/,
                                             std::vector<MatrixFactor>& made) const {
  const Domain& whole = side_of(source_, held.in_rows);
  std::vector<double> values = sides_[held.in_rows].to_source(held.values);
  for (const SplitCone& split : splits_) {
    if (split.in_rows != held.in_rows) continue;
    std::vector<std::vector<double>> blocks;
    for (std::size_t k = 0; k < split.starts.size(); ++k) {
      std::vector<double>& block = blocks.emplace_back(triangle_size(split.tree.cliques[k].size()));
      for (std::int32_t e = 0; e < std::ssize(block); ++e)
        block[e] = held.matrix_entry(side_of(problem_, held.in_rows), split.starts[k] + e);
    }
    MatrixFactor& factor = made.emplace_back();
    try {
      factor = complete(split.tree, std::move(blocks), threads_);
    } catch (const kernels::WorkAbandoned&) {
      // A solve that is stopping still gets the entries on the pattern.
    }
    if (factor.order == 0) continue;
    const std::vector<double> product = product_on_pattern(factor, whole.patterns[split.cone.weights]);
    for (std::int32_t e = 0, i = split.cone.start; e < split.cone.size; ++e, ++i)
      values[i] = held.origin(whole, i) + held.sign * product[e];
  }
  return values;
}

}  // namespace halcone::chordal
