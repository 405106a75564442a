// Ng and Peyton's left-looking supernodal factorization: each panel gathers the updates of the earlier ones
// that have rows in its columns, and is then factored as a dense matrix.
#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/cpu/dispatch.hpp"
#include "solver/elimination/supernodes.hpp"
#include "solver/interior_point/linear/ordering.hpp"
#include "solver/interior_point/linear/panel_solve.hpp"

namespace halcone::interior {
namespace {

using elimination::Supernode;
using elimination::Supernodes;
using kernels::MatrixView;

class SparseFactorization final : public Factorization {
 public:
  SparseFactorization(const std::vector<double>& signs, Supernodes structure)
      : structure_(std::move(structure)),
        signs_(signs.size()),
        pivots_(signs.size()),
        permuted_(signs.size()),
        gathered_(signs.size()),
        local_rows_(signs.size()),
        targets_(signs.size()) {
    for (std::size_t i = 0; i < signs.size(); ++i) signs_[structure_.places[i]] = signs[i];
  }

  FactorSize size() const override { return structure_.size; }

  std::span<double> clear() override {
    entries_.assign(static_cast<std::size_t>(structure_.size.entries), 0.0);
    return entries_;
  }

  std::int64_t slot(Position position) const override {
    const auto [column, row] =
        std::minmax(structure_.places[position.row], structure_.places[position.column]);
    const Supernode& node = structure_.nodes[structure_.owners[column]];
    const auto rows = structure_.rows_of(node);
    const std::int64_t local =
        row < node.first + node.width ? row - node.first : std::ranges::lower_bound(rows, row) - rows.begin();
    return node.entries_start + std::int64_t{column - node.first} * node.height + local;
  }

  void factor(kernels::DenseAlgebra& algebra) override {
    const std::vector<Supernode>& nodes = structure_.nodes;
    std::vector<double>& terms = permuted_;
    for (const Supernode& node : nodes) {
      for (int j = 0; j < node.width; ++j) terms[node.first + j] = std::fabs(panel_of(node)(j, j));
    }
    first_waiting_.assign(nodes.size(), -1);
    waiting_.resize(nodes.size());
    for (std::int32_t index = 0; index < std::ssize(nodes); ++index) {
      const Supernode& node = nodes[index];
      const auto rows = structure_.rows_of(node);
      for (int i = 0; i < node.height; ++i) {
        local_rows_[rows[i]] = i;
        gathered_[i] = terms[rows[i]];
      }
      for (std::int32_t source = first_waiting_[index]; source >= 0;) {
        const Waiting turn = waiting_[source];
        wait_for_row(source, update(nodes[source], turn.row, node, algebra));
        source = turn.next;
      }
      algebra.factor(panel_of(node), {&signs_[node.first], &pivots_[node.first], gathered_.data()});
      for (int i = node.width; i < node.height; ++i) terms[rows[i]] = gathered_[i];
      wait_for_row(index, node.width);
    }
  }

  void solve(std::span<double> vector) override {
    for (std::size_t i = 0; i < vector.size(); ++i) permuted_[structure_.places[i]] = vector[i];
    kernels::run_vectorised([&] {
      for (const Supernode& node : structure_.nodes) solve_forward(node);
      for (std::size_t k = 0; k < permuted_.size(); ++k) permuted_[k] /= pivots_[k];
      std::for_each(structure_.nodes.rbegin(), structure_.nodes.rend(),
                    [&](const Supernode& node) { solve_backward(node); });
    });
    for (std::size_t i = 0; i < vector.size(); ++i) vector[i] = permuted_[structure_.places[i]];
  }

 private:
  /// A factored supernode waits in the list of the next one that it updates.
  struct Waiting {
    std::int32_t row;  ///< the first of its rows that has not been used
    std::int32_t next;
  };

  /// Panels up to this wide are read in place, without gathering their rows.
  static constexpr int narrow = 3;

  MatrixView panel_of(const Supernode& node) {
    return {entries_.data() + node.entries_start, node.height, node.width, node.height};
  }

  void wait_for_row(std::int32_t source, std::int32_t row) {
    const auto rows = structure_.rows_of(structure_.nodes[source]);
    if (row == std::ssize(rows)) return;
    waiting_[source] = {row, std::exchange(first_waiting_[structure_.owners[rows[row]]], source)};
  }

  /// Applies the source's rows from `top` on to the target, and returns the first that is past its columns.
  int update(const Supernode& source, int top, const Supernode& target, kernels::DenseAlgebra& algebra) {
    constexpr int most_columns_at_once = 512;
    const std::int32_t* const rows = structure_.rows_of(source).data() + top;
    const int height = source.height - top;
    int width = 1;
    while (width < height && rows[width] < target.first + target.width) ++width;
    for (int i = 0; i < height; ++i) targets_[i] = local_rows_[rows[i]];
    const MatrixView below = panel_of(source).block(top, 0, height, source.width);
    const double* const pivots = &pivots_[source.first];

    if (source.width == 1) {
      for (int j = 0; j < width; ++j) subtract(target, j, height, pivots[0] * below.data[j], below.data);
    } else if (source.width <= narrow || width <= narrow || height * width < 200) {
      kernels::run_vectorised([&] {
        double* const sums = room_for(height);
        for (int j = 0; j < width; ++j) {
          std::fill(sums + j, sums + height, 0.0);
          for (int k = 0; k < source.width; ++k) {
            const double* const column = &below(0, k);
            const double multiple = pivots[k] * column[j];
            for (int i = j; i < height; ++i) sums[i] += multiple * column[i];
          }
          subtract(target, j, height, 1, sums);
        }
      });
    } else {
      for (int left = 0; left < width; left += most_columns_at_once) {
        const int count = std::min(most_columns_at_once, width - left);
        const MatrixView sums{room_for(std::int64_t{height} * count), height, count, height};
        std::fill_n(sums.data, std::int64_t{height} * count, 0.0);
        algebra.add_product(1, below.block(left, 0, height - left, source.width),
                            below.block(left, 0, count, source.width).transposed(),
                            sums.block(left, 0, height - left, count), kernels::Part::lower, pivots);
        for (int j = 0; j < count; ++j) subtract(target, left + j, height, 1, &sums(0, j));
      }
    }
    algebra.count(4.0 * height * width);
    return top + width;
  }

  /// Subtracts a multiple of column j of an update, from its diagonal down.
  void subtract(const Supernode& target, int j, int height, double multiple, const double* values) {
    double* const column = &panel_of(target)(0, targets_[j]);
    for (int i = j; i < height; ++i) column[targets_[i]] -= multiple * values[i];
  }

  double* room_for(std::int64_t size) {
    if (std::ssize(update_) < size) update_.resize(size);
    return update_.data();
  }

  void solve_forward(const Supernode& node) {
    const std::int32_t* const rows = structure_.rows_of(node).data();
    const MatrixView panel = panel_of(node);
    if (node.width <= narrow) {
      for (int j = 0; j < node.width; ++j) {
        const double value = permuted_[node.first + j];
        for (int i = j + 1; i < node.height; ++i) permuted_[rows[i]] -= value * panel(i, j);
      }
      return;
    }
    for (int i = 0; i < node.height; ++i) gathered_[i] = permuted_[rows[i]];
    substitute_forward(panel, gathered_.data());
    for (int i = 0; i < node.height; ++i) permuted_[rows[i]] = gathered_[i];
  }

  void solve_backward(const Supernode& node) {
    const std::int32_t* const rows = structure_.rows_of(node).data();
    const MatrixView panel = panel_of(node);
    if (node.width <= narrow) {
      for (int j = node.width - 1; j >= 0; --j) {
        double value = permuted_[node.first + j];
        for (int i = j + 1; i < node.height; ++i) value -= permuted_[rows[i]] * panel(i, j);
        permuted_[node.first + j] = value;
      }
      return;
    }
    for (int i = 0; i < node.height; ++i) gathered_[i] = permuted_[rows[i]];
    substitute_backward(panel, gathered_.data());
    std::copy_n(gathered_.begin(), node.width, permuted_.begin() + node.first);
  }

  Supernodes structure_;
  std::vector<double> signs_, pivots_, entries_;

  std::vector<double> permuted_, gathered_, update_;
  std::vector<std::int32_t> local_rows_;  ///< for a row of the factor, its place in the panel at hand
  std::vector<std::int32_t> targets_;     ///< the same for the rows of an update
  std::vector<std::int32_t> first_waiting_;
  std::vector<Waiting> waiting_;
};

}  // namespace

std::unique_ptr<Factorization> make_sparse_factorization(const Diagonal& diagonal,
                                                         std::vector<Position> pattern, double most_entries,
                                                         const kernels::Poll& poll) {
  if (static_cast<double>(pattern.size()) >= Graph::most_positions) return nullptr;
  const Graph graph(static_cast<std::int32_t>(diagonal.signs.size()), pattern, poll);
  pattern = std::vector<Position>();
  std::optional<Supernodes> structure =
      Supernodes::find(graph, elimination_order(graph, diagonal, poll), most_entries, poll);
  return structure ? std::make_unique<SparseFactorization>(diagonal.signs, std::move(*structure)) : nullptr;
}

}  // namespace halcone::interior
