#include "solver/elimination/cholesky.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/cones/semidefinite.hpp"
#include "kernels/cpu/dispatch.hpp"

namespace halcone::elimination {
namespace {

using kernels::MatrixView;
using kernels::SemidefiniteCone;
using kernels::SquareMatrix;

/// Narrower panels are not worth a matrix product.
constexpr int narrow_columns = 16;

/// Subtracts from column j, from the diagonal down, what the first `count` columns contribute.
void subtract_columns(MatrixView panel, int count, int j) {
  double* const column = &panel(0, j);
  for (int k = 0; k < count; ++k) {
    const double* const earlier = &panel(0, k);
    const double multiple = earlier[j];
    for (int i = j; i < panel.rows; ++i) column[i] -= multiple * earlier[i];
  }
}

void update_rest(MatrixView panel, int done, kernels::DenseAlgebra& algebra) {
  const int height = panel.rows - done, width = panel.columns - done;
  if (done * width < 4 * narrow_columns || done < 4) {
    return kernels::run_vectorised([&] {
      for (int j = done; j < panel.columns; ++j) subtract_columns(panel, done, j);
    });
  }
  algebra.add_product(-1, panel.block(done, 0, height, done), panel.block(done, 0, width, done).transposed(),
                      panel.block(done, done, height, width), kernels::Part::lower);
}

bool factor_panel(MatrixView panel, kernels::DenseAlgebra& algebra) {
  if (panel.columns > narrow_columns) {
    const int half = (panel.columns / 2 + 7) / 8 * 8;
    if (!factor_panel(panel.block(0, 0, panel.rows, half), algebra)) return false;
    update_rest(panel, half, algebra);
    return factor_panel(panel.block(half, half, panel.rows - half, panel.columns - half), algebra);
  }
  bool definite = true;
  kernels::run_vectorised([&] {
    for (int j = 0; j < panel.columns && definite; ++j) {
      subtract_columns(panel, j, j);
      double* const column = &panel(0, j);
      definite = column[j] > 0 && std::isfinite(column[j]);
      const double per_root = 1 / std::sqrt(column[j]);
      for (int i = j; i < panel.rows; ++i) column[i] *= per_root;
    }
  });
  return definite;
}

double euclidean_length(std::span<const double> values) {
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
}

}  // namespace

bool eliminate_columns(MatrixView matrix, int columns, kernels::DenseAlgebra& algebra) {
  if (!factor_panel(matrix.block(0, 0, matrix.rows, columns), algebra)) return false;
  update_rest(matrix, columns, algebra);
  algebra.count(10.0 * matrix.rows * matrix.rows);
  return true;
}

CliqueTree cliques_for_factoring(const MatrixPattern& pattern) {
  // The nanoseconds to clear a front and pass its update on, and those of its arithmetic.
  return {pattern, [](double size, double separator) {
            return 300 + 3 * size * size + 0.01 * (size * size * size - separator * separator * separator);
          }};
}

SymmetricMatrix::SymmetricMatrix(const CliqueTree& tree, const double* values)
    : order_(tree.order), values_(values), tree_(&tree), entries_of_clique_(tree.cliques.size()) {
  for (std::int32_t e = 0; e < std::ssize(tree.entries); ++e)
    entries_of_clique_[tree.entries[e].clique].push_back(e);
}

void SymmetricMatrix::unpack_whole(SquareMatrix& matrix) const {
  const double* packed = values_;
  for (int j = 0; j < order_; ++j) {
    for (int i = j; i < order_; ++i) matrix(i, j) = *packed++ * SemidefiniteCone::unpacking(i, j);
  }
}

/// With a tree this is the multifrontal method: each clique gathers its children's updates in a dense front.
bool SymmetricMatrix::is_definite(std::span<const double> shift, kernels::DenseAlgebra& algebra,
                                  const TakeUpdate& take_update) const {
  constexpr double least_pivot = 1e-300;
  if (!tree_) {
    SquareMatrix whole(order_);
    unpack_whole(whole);
    for (int j = 0; j < order_; ++j) whole(j, j) += shift[j] + least_pivot;
    return eliminate_columns(whole.view(), order_, algebra);
  }
  const std::vector<Clique>& cliques = tree_->cliques;
  std::vector<SquareMatrix> fronts(cliques.size());
  const auto front_of = [&](std::int32_t k) -> SquareMatrix& {
    if (fronts[k].view().rows == 0) fronts[k] = SquareMatrix(cliques[k].size());
    return fronts[k];
  };
  for (std::int32_t k = 0; k < std::ssize(cliques); ++k) {
    const Clique& clique = cliques[k];
    SquareMatrix front = std::move(front_of(k));
    for (const std::int32_t e : entries_of_clique_[k]) {
      const CliqueEntry entry = tree_->entries[e];
      front(entry.row, entry.column) += values_[e] * SemidefiniteCone::unpacking(entry.row, entry.column);
    }
    for (int j = 0; j < clique.own; ++j) front(j, j) += shift[clique.nodes[j]] + least_pivot;
    if (!eliminate_columns(front.view(), clique.own, algebra)) return false;
    if (clique.parent < 0) continue;
    const MatrixView update =
        front.view().block(clique.own, clique.own, clique.separator(), clique.separator());
    if (take_update) take_update(k, update);
    SquareMatrix& parent = front_of(clique.parent);
    for (int j = 0; j < update.columns; ++j) {
      for (int i = j; i < update.rows; ++i) parent(clique.in_parent[i], clique.in_parent[j]) += update(i, j);
    }
  }
  return true;
}

/// Bisects among the powers of 2, so the result does not depend on any tolerance.
std::optional<std::vector<double>> SymmetricMatrix::least_multiple(std::span<const double> sizes,
                                                                   kernels::DenseAlgebra& algebra,
                                                                   double estimate) const {
  constexpr int rounding_exponent = -43;  // 10⁻¹³
  constexpr int hopeless_exponent = 5;
  const auto multiple = [&](int exponent) {
    std::vector<double> shift(sizes.begin(), sizes.end());
    for (double& entry : shift) entry = std::ldexp(entry, exponent);
    return shift;
  };
  int fails = rounding_exponent, passes = hopeless_exponent;
  if (estimate > std::ldexp(1, rounding_exponent) && estimate < 1) {
    fails = std::ilogb(estimate);
    for (int tries = 0; tries < 2 && passes - fails > 1; ++tries)
      (is_definite(multiple(fails + 1), algebra) ? passes : fails) = fails + 1;
  } else if (is_definite(multiple(fails), algebra)) {
    return std::vector<double>(order_);
  }
  while (passes - fails > 1) {
    const int middle = (fails + passes) / 2;
    (is_definite(multiple(middle), algebra) ? passes : fails) = middle;
  }
  return passes < hopeless_exponent ? std::optional(multiple(passes)) : std::nullopt;
}

std::vector<double> SymmetricMatrix::least_shift(std::span<const double> sizes,
                                                 kernels::DenseAlgebra& algebra, double estimate) const {
  constexpr double small_share = 1e-3;
  constexpr double clear_gain = 100;
  const std::optional<std::vector<double>> by_sizes = least_multiple(sizes, algebra, estimate);
  if (by_sizes && euclidean_length(*by_sizes) <= small_share * euclidean_length(sizes)) return *by_sizes;

  // One row whose size is all noise would make the shift large in every row, so an even shift is tried too.
  const std::size_t count = tree_ ? tree_->entries.size() : SemidefiniteCone::size(order_);
  const auto even =
      least_multiple(std::vector<double>(order_, euclidean_length({values_, count})), algebra, 0);
  if (even && (!by_sizes || clear_gain * euclidean_length(*even) < euclidean_length(*by_sizes))) return *even;
  return by_sizes.value_or(std::vector<double>(order_, std::nan("")));
}

}  // namespace halcone::elimination
