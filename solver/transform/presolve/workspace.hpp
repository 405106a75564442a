// The problem while it is being reduced. Rows and columns keep their numbers, and removal only marks them.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include <halcone/problem.hpp>
#include <halcone/solution.hpp>

#include "solver/transform/presolve/history.hpp"
#include "solver/transform/presolve/watch.hpp"

namespace halcone::presolving {

/// What an iteration costs, in matrix entries. The vectors of one row or column move as many bytes as four
/// entries do.
inline std::int64_t iteration_work(std::int64_t nonzeros, std::int64_t lines) { return nonzeros + 4 * lines; }

inline std::int64_t iteration_work(const Problem& problem) {
  return iteration_work(problem.constraints.nonzeros(),
                        std::int64_t{problem.rows.size()} + problem.variables.size());
}

/// The bounds that a cone implies for one of its entries. A head has [apex, ∞), because it cannot fall below
/// the apex and never leaves the cone by rising. The other entries have (−∞, ∞).
Range entry_bounds(const Cone& cone, const PowerWeights& weights, std::int32_t position, double apex);

/// The rows, or the columns. Either is a "line".
struct Lines {
  enum class Kind : std::uint8_t { removed, linear, conic };

  Lines(const Domain& domain, const PowerWeights& weights, std::int32_t first_weights);

  std::int32_t size() const { return static_cast<std::int32_t>(kind.size()); }
  bool alive(std::int32_t i) const { return kind[i] != Kind::removed; }
  bool linear(std::int32_t i) const { return kind[i] == Kind::linear; }
  std::span<std::int32_t> members_of(const Cone& cone) {
    return std::span(members).subspan(cone.start, cone.size);
  }

  std::vector<Kind> kind;
  std::vector<Range> bounds;        ///< in a cone, its entry_bounds
  std::vector<double> apex;         ///< meaningful in a cone
  std::vector<std::int32_t> count;  ///< nonzeros in the crossing lines that have not been removed
  std::vector<Cone> cones;          ///< over `members`
  std::vector<std::int32_t> members;
};

/// Thrown with a ray of the workspace's problem, which then needs no further reduction.
struct Contradiction {
  Status status;
  State ray;
};

/// A change of variables and row scales, for Workspace::transform.
struct Transformation {
  struct Addition {
    std::int32_t target, source;
    double factor;
  };
  std::vector<Addition> additions;  ///< multiples of removed columns to add to others
  std::vector<Entry> row_factors, column_factors;
};

class Workspace {
 public:
  Workspace(const Problem& problem, Watch& time_limit);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  /// Call visit(index, value) for each nonzero that remains.
  void for_row(std::int32_t i, auto visit) const { for_line(by_row_, i, columns, visit); }
  void for_column(std::int32_t j, auto visit) const { for_line(*by_column_, j, rows, visit); }
  void for_quadratic(std::int32_t j, auto visit) const {
    if (quadratic_.nonzeros() == 0) return;
    for_line(quadratic_, j, columns, [&](std::int32_t k, double value) { visit(k, sign_ * value); });
  }

  /// The entry of a singleton.
  Entry only_in_row(std::int32_t i) const;
  Entry only_in_column(std::int32_t j) const;

  bool in_quadratic(std::int32_t j) const;

  /// Whether a column is in no cone and no quadratic term.
  bool plain(std::int32_t j) const { return columns.linear(j) && !in_quadratic(j); }

  std::int64_t cost_of_iteration() const { return iteration_work(nonzeros_, lines_); }

  /// Calls body(line) for all of the rows or columns, on several threads. It may only read the workspace.
  void for_each_line(const Lines& lines, const auto& body) const {
    watch.for_each(lines.size(), nonzeros_ + lines.size(),
                   [&](std::int64_t line) { body(static_cast<std::int32_t>(line)); });
  }

  /// Copy a line's entries into the history.
  Slice save_row(std::int32_t i);
  Slice save_column(std::int32_t j);

  /// These record their own steps in the history.
  void remove_row(std::int32_t i);
  void fix_column(std::int32_t j, double value);

  /// These leave the recording to the caller.
  void erase_row(std::int32_t i);
  void erase_column(std::int32_t j);

  /// Accounts for a constant term that leaves a row's activity.
  void take_from_row(std::int32_t i, double amount);

  /// Adds `multiple` times (right_side − the row's activity) to the objective.
  void price_row(std::int32_t i, double multiple, double right_side);

  /// Rebuilds the matrix: the only way in which a coefficient changes. It touches no bound and no cost.
  void transform(Transformation change);

  /// Throw the Contradiction whose ray has these multipliers of rows, or these moves of columns.
  [[noreturn]] void infeasible(std::initializer_list<Entry> multipliers) const;
  [[noreturn]] void unbounded(std::initializer_list<Entry> moves) const;

  Watch& watch;
  PowerWeights power_weights;  ///< those of the rows, then those of the columns
  Lines rows, columns;
  std::vector<double> cost;
  double constant;
  std::vector<double> taken;             ///< the sum of the magnitudes taken from each row, for tolerances
  std::vector<std::int32_t> short_rows;  ///< rows that have just fallen to one entry or none
  History history;

 private:
  void for_line(const SparseMatrix& matrix, std::int32_t line, const Lines& others, auto visit) const {
    const std::int64_t begin = matrix.column_starts[line], end = matrix.column_starts[line + 1];
    watch.spend(end - begin);
    for (std::int64_t k = begin; k < end; ++k) {
      const std::int32_t other = matrix.row_indices[k];
      if (others.alive(other) && matrix.values[k] != 0) visit(other, matrix.values[k]);
    }
  }

  void index_rows();

  double sign_;  ///< −1 turns a maximisation into the minimisation that the rules see
  const SparseMatrix& quadratic_;
  const SparseMatrix* by_column_;  ///< the original's matrix, until it is transformed
  SparseMatrix transformed_, by_row_;
  std::int64_t nonzeros_ = 0, lines_ = 0;
};

}  // namespace halcone::presolving
