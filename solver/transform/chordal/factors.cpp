#include "solver/transform/chordal/factors.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/cones/semidefinite.hpp"
#include "kernels/cpu/dispatch.hpp"
#include "kernels/cpu/threads.hpp"
#include "kernels/cpu/vector_team.hpp"
#include "kernels/long_work.hpp"
#include "solver/elimination/cholesky.hpp"

namespace halcone::chordal {
namespace {

using elimination::Clique;
using kernels::SemidefiniteCone;
using Blocks = std::vector<std::vector<double>>;

void copy_separators_from_parents(const std::vector<Clique>& cliques, Blocks& blocks) {
  for (std::size_t k = cliques.size(); k-- > 0;) {
    const Clique& clique = cliques[k];
    for (int j = 0; j < clique.separator(); ++j) {
      for (int i = j; i < clique.separator(); ++i) {
        blocks[k][SemidefiniteCone::position(clique.size(), clique.own + i, clique.own + j)] =
            blocks[clique.parent][SemidefiniteCone::position(cliques[clique.parent].size(),
                                                             clique.in_parent[i], clique.in_parent[j])];
      }
    }
  }
}

/// For each node, what must be added to its diagonal entry to make every block definite.
std::vector<double> shift_for_all(const elimination::CliqueTree& tree, const Blocks& blocks,
                                  kernels::DenseAlgebra& algebra) {
  constexpr double margin = 1e-12;
  std::vector<double> shifts(tree.order);
  for (std::size_t k = 0; k < blocks.size(); ++k) {
    const Clique& clique = tree.cliques[k];
    std::vector<double> sizes(clique.size());
    for (int j = 0; j < clique.size(); ++j)
      sizes[j] = std::fabs(blocks[k][SemidefiniteCone::position(clique.size(), j, j)]);
    const std::vector<double> own =
        elimination::SymmetricMatrix(clique.size(), blocks[k].data()).least_shift(sizes, algebra);
    for (int j = 0; j < clique.size(); ++j) {
      double& shift = shifts[clique.nodes[j]];
      shift = std::max(shift, own[j] + margin * (own[j] + sizes[j]) + 1e-280);
    }
  }
  return shifts;
}

/// Householder's reflections, which take some rows of a factor to a lower triangle.
class Reflections {
 public:
  Reflections(const MatrixFactor& factor, std::span<const std::int32_t> nodes)
      : width_(factor.rank), normals_(nodes.size() * width_), signs_(nodes.size()) {
    for (int k = 0; k < std::ssize(nodes); ++k) {
      double* const row = normal(k);
      std::copy_n(&factor.entries[std::size_t{1} * nodes[k] * width_], width_, row);
      for (int earlier = 0; earlier < k; ++earlier) reflect(earlier, row);
      const double length = std::sqrt(dot(k, row, row));
      signs_[k] = row[k] > 0 ? -1 : 1;
      row[k] -= signs_[k] * length;
      const double norm = std::sqrt(dot(k, row, row));
      for (int i = k; i < width_ && norm > 0; ++i) row[i] /= norm;
    }
  }

  /// Takes a row from the coordinates in which the triangle has a positive diagonal back to the factor's.
  void undo(double* row) {
    for (std::size_t k = 0; k < signs_.size(); ++k) row[k] *= signs_[k];
    for (int k = static_cast<int>(signs_.size()) - 1; k >= 0; --k) reflect(k, row);
  }

 private:
  double* normal(int k) { return &normals_[std::size_t{1} * k * width_]; }

  double dot(int first, const double* a, const double* b) const {
    return kernels::VectorTeam{}.sum(first, width_, [&](int i) { return a[i] * b[i]; });
  }

  void reflect(int k, double* row) {
    const double* const unit = normal(k);
    const double twice = 2 * dot(k, unit, row);
    for (int i = k; i < width_; ++i) row[i] -= twice * unit[i];
  }

  int width_;
  std::vector<double> normals_, signs_;
};

/// The Cholesky factor of a block, with its separator first, has the right products among its rows. Turning
/// it so that the separator's rows are those that the factor has already gives the rows of the clique's own
/// nodes.
bool add_own_rows(const Clique& clique, const std::vector<double>& block, const std::vector<double>& shifts,
                  kernels::DenseAlgebra& algebra, MatrixFactor& factor) {
  const int size = clique.size();
  const auto index = [&](int i) { return (i + clique.own) % size; };
  kernels::SquareMatrix cholesky(size);
  for (int j = 0; j < size; ++j) {
    for (int i = j; i < size; ++i)
      cholesky(i, j) =
          block[SemidefiniteCone::position(size, index(i), index(j))] * SemidefiniteCone::unpacking(i, j);
    cholesky(j, j) += shifts[clique.nodes[index(j)]];
  }
  if (!elimination::eliminate_columns(cholesky.view(), size, algebra)) return false;
  kernels::run_vectorised([&] {
    Reflections reflections(factor, std::span(clique.nodes).subspan(clique.own));
    for (int i = clique.separator(); i < size; ++i) {
      double* const row = &factor.entries[std::size_t{1} * clique.nodes[index(i)] * factor.rank];
      for (int j = 0; j <= i; ++j) row[j] = cholesky(i, j);
      reflections.undo(row);
    }
  });
  algebra.count(4.0 * factor.rank * size * clique.separator());
  return true;
}

}  // namespace

void write_product(const MatrixFactor& factor, double sign, double* packed, int threads) {
  constexpr int strip = 96;
  const int order = factor.order;
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): a product only reads its factors.
  const kernels::MatrixView rows{const_cast<double*>(factor.entries.data()), order, factor.rank, 1,
                                 factor.rank};
  kernels::for_each_on_demand(
      (order + strip - 1) / strip, kernels::resolve_threads(threads), [&](std::int64_t index, int) {
        const int first = static_cast<int>(index) * strip, width = std::min(strip, order - first),
                  height = order - first;
        std::vector<double> storage(std::size_t{1} * height * width);
        const kernels::MatrixView product{storage.data(), height, width, height};
        kernels::DenseAlgebra(1, kernels::never_stop)
            .add_product(sign, rows.block(first, 0, height, factor.rank),
                         rows.block(first, 0, width, factor.rank).transposed(), product);
        double* to = packed + SemidefiniteCone::position(order, first, first);
        for (int j = 0; j < width; ++j) {
          for (int i = j; i < height; ++i) *to++ = product(i, j) * SemidefiniteCone::packing(i, j);
        }
      });
}

/// This is Cholesky's factorization, pivoting on the diagonal entry of which the largest share is left.
MatrixFactor factor_of_triangle(std::span<const double> packed) {
  constexpr double negligible = 1e-9;
  const int order = SemidefiniteCone::order(std::ssize(packed));
  const auto entry = [&](int i, int j) {
    return packed[SemidefiniteCone::position(order, i, j)] * SemidefiniteCone::unpacking(i, j);
  };
  std::vector<double> shares(order);
  for (int i = 0; i < order; ++i) shares[i] = entry(i, i) > 0;
  std::vector<std::vector<double>> columns;
  for (auto pivot = std::ranges::max_element(shares); *pivot > negligible;
       pivot = std::ranges::max_element(shares)) {
    const auto j = static_cast<int>(pivot - shares.begin());
    std::vector<double> column(order);
    for (int i = 0; i < order; ++i) column[i] = entry(i, j);
    for (const std::vector<double>& earlier : columns) {
      for (int i = 0; i < order; ++i) column[i] -= earlier[j] * earlier[i];
    }
    const double per_root = 1 / std::sqrt(*pivot * entry(j, j));
    for (int i = 0; i < order; ++i) {
      // The limit keeps an indefinite matrix from making the factor huge.
      const double most = std::sqrt(std::max(shares[i] * entry(i, i), 0.0));
      column[i] = std::clamp(column[i] * per_root, -most, most);
      if (most > 0) shares[i] = std::max(shares[i] - column[i] * column[i] / entry(i, i), 0.0);
    }
    shares[j] = 0;
    columns.push_back(std::move(column));
    kernels::poll_long_work();
  }
  MatrixFactor factor{order, static_cast<std::int32_t>(columns.size())};
  for (int i = 0; i < order; ++i) {
    for (const std::vector<double>& column : columns) factor.entries.push_back(column[i]);
  }
  return factor;
}

MatrixFactor complete(const elimination::CliqueTree& tree, Blocks blocks, int threads) {
  kernels::DenseAlgebra algebra(threads, kernels::poll_long_work);
  copy_separators_from_parents(tree.cliques, blocks);
  const std::vector<double> shifts = shift_for_all(tree, blocks, algebra);
  MatrixFactor factor{tree.order, std::ranges::max_element(tree.cliques, {}, &Clique::size)->size()};
  factor.entries.resize(std::size_t{1} * factor.order * factor.rank);
  for (std::size_t k = blocks.size(); k-- > 0;) {
    if (!add_own_rows(tree.cliques[k], blocks[k], shifts, algebra, factor)) return {};
  }
  return factor;
}

}  // namespace halcone::chordal
