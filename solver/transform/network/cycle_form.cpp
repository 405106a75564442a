#include "solver/transform/network/cycle_form.hpp"

#include "solver/core/host_algebra.hpp"
#include "solver/core/matrix_entry.hpp"
#include "solver/core/parameters.hpp"
#include "solver/transform/network/cancellation.hpp"
#include "solver/transform/network/kept_lines.hpp"
#include "solver/transform/network/potential_terms.hpp"
#include "solver/transform/presolve/transpose.hpp"
#include "solver/transform/presolve/workspace.hpp"

namespace halcone {
namespace network {
namespace {

/// A potential, and the link that gives it from its parent.
struct Pivot {
  std::int32_t row, column;
  std::int32_t root;  ///< of its tree
  double value;
};

std::vector<Pivot> pivots_of(const Potentials& potentials, const SpanningForest& forest, int threads) {
  std::vector<Pivot> pivots(forest.children.size());
  for_each_index(std::ssize(pivots), threads, [&](std::int64_t k) {
    const std::int32_t j = forest.children[pivots.size() - 1 - k];
    const Link& link = potentials.links[forest.nodes[j].link];
    pivots[k] = {link.row, j, forest.nodes[j].root, link.coefficient(j)};
  });
  return pivots;
}

class CycleForm final : public Presolved {
 public:
  CycleForm(const Problem& source, const std::shared_ptr<const Potentials>& potentials,
            const SpanningForest& forest, SparseMatrix multiples, const AssemblyEffort& effort,
            presolving::Watch& watch)
      : source_(source),
        threads_(effort.threads),
        by_row_(potentials, &potentials->by_row),
        pivots_(pivots_of(*potentials, forest, threads_)),
        multiples_(std::move(multiples)),
        rows_(with_pivots(implied_rows(), &Pivot::row)),
        columns_(with_pivots(std::vector<std::uint8_t>(source.variables.size()), &Pivot::column)),
        problem_{.sense = source.sense,
                 .rows = rows_.cones_of(source.rows),
                 .variables = columns_.cones_of(source.variables)} {
    const auto fill_row = [&](std::int32_t k, ColumnEntries& entries) {
      const std::int32_t row = rows_.line_at(k);
      const auto add_multiple = [&](std::int32_t i, double multiple) {
        for_each_in_column(*by_row_, i, [&](std::int32_t j, double value) {
          if (!potentials->is_potential[j]) entries.emplace_back(columns_.place_of(j), multiple * value);
        });
      };
      add_multiple(row, 1);
      for_each_in_column(multiples_, row, add_multiple);
      // A root moves its whole tree, so it takes the sum of the row's own terms in that tree.
      const auto root_of = [&](std::int32_t j) { return forest.nodes[j].root; };
      for (const auto [root, value] : PotentialTerms(*potentials, row, root_of))
        entries.emplace_back(columns_.place_of(root), value);
    };
    const SparseMatrix new_rows = assemble_columns(columns_.count(), rows_.count(), effort, fill_row);
    const auto entries_of = [&](std::int32_t i, auto visit) { for_each_in_column(new_rows, i, visit); };
    presolving::Transposition(rows_.count(), columns_.count(), new_rows.nonzeros(), watch, entries_of)
        .write(problem_.constraints);
    if (source.quadratic.nonzeros() > 0) {
      problem_.quadratic = assemble_columns(
          columns_.count(), columns_.count(), effort, [&](std::int32_t k, ColumnEntries& entries) {
            for_each_in_column(source.quadratic, columns_.line_at(k), [&](std::int32_t j, double value) {
              entries.emplace_back(columns_.place_of(j), value);
            });
          });
    }
    copy_data();
  }

  const Problem& problem() const override { return problem_; }

  /// `undo` adds My to the multipliers y, for the multiples M. On the rows that remain, subtracting it
  /// inverts that.
  Point apply(const Point& point) const override {
    std::vector<double> dual =
        multiply(multiples_, point.dual, point.dual.size(), Terms::signed_values, threads_);
    std::ranges::transform(point.dual, dual, dual.begin(), std::minus{});
    Point kept;
    columns_.pick(point.primal, kept.primal, threads_);
    rows_.pick(dual, kept.dual, threads_);
    return kept;
  }

  Point undo(const Point& point) const override {
    return {with_potentials(point.primal, false), undo_dual_ray(point.dual)};
  }

  std::vector<double> undo_primal_ray(const std::vector<double>& ray) const override {
    return with_potentials(ray, true);
  }

  std::vector<double> undo_dual_ray(const std::vector<double>& ray) const override {
    const std::vector<double> own = rows_.spread(ray, threads_);
    std::vector<double> dual = multiply(multiples_, own, own.size(), Terms::signed_values, threads_);
    std::ranges::transform(own, dual, dual.begin(), std::plus{});
    return dual;
  }

  bool take_new_costs() override { return take_new_data(); }

  bool take_new_data() override {
    const auto is_link = [&](std::int32_t i) { return is_equation(source_.rows, i); };
    const auto holds = [&](const Pivot& pivot) {
      return is_link(pivot.row) && is_free_of_charge(source_, pivot.column);
    };
    if (!std::ranges::all_of(pivots_, holds) || !std::ranges::all_of(multiples_.row_indices, is_link))
      return false;
    // A removed row with a multiple is one that was implied.
    const auto is_needed_again = [&](std::int32_t i) {
      return rows_.place_of(i) < 0 && column_length(multiples_, i) > 0 && !is_implied(i);
    };
    if (find_first_index(source_.rows.size(), threads_, is_needed_again) >= 0) return false;
    copy_data();
    return true;
  }

  /// This leaves `newer` as it is, since another transform may be reading it.
  bool absorb(Presolved& newer) override {
    const auto* other = dynamic_cast<const CycleForm*>(&newer);
    return other && other->multiples_ == multiples_ && other->rows_ == rows_ &&
           other->problem_.constraints == problem_.constraints && take_new_data();
  }

 private:
  /// Whether the row limits a difference, by no more than its twin link and the bounds of that link's other
  /// variables do. A line's rating usually keeps its angle within limits in this way.
  bool is_implied(std::int32_t row) const {
    if (column_length(*by_row_, row) != 2 || column_length(multiples_, row) != 1) return false;
    const std::int64_t place = multiples_.column_starts[row];
    const std::int32_t link = multiples_.row_indices[place];
    const double multiple = multiples_.values[place];
    const double shift = -multiple * source_.rows.lower[link];
    presolving::Range activity{shift, shift};
    int cancelled = 0;
    for_each_in_column(*by_row_, link, [&](std::int32_t j, double value) {
      if (cancelling_sum(matrix_entry(*by_row_, j, row), multiple * value) == 0) {
        ++cancelled;
      } else {
        const bool is_boxed = std::isfinite(source_.variables.upper[j]);  // and so in no cone
        const presolving::Range bounds{is_boxed ? source_.variables.lower[j] : -infinity,
                                       source_.variables.upper[j]};
        activity = activity + bounds * (multiple * value);
      }
    });
    return cancelled == 2 && !is_equation(source_.rows, row) && activity.lower >= source_.rows.lower[row] &&
           activity.upper <= source_.rows.upper[row];
  }

  std::vector<std::uint8_t> implied_rows() const {
    std::vector<std::uint8_t> implied(source_.rows.size());
    for_each_index(source_.rows.size(), threads_, [&](std::int32_t i) { implied[i] = is_implied(i); });
    return implied;
  }

  std::vector<std::uint8_t> with_pivots(std::vector<std::uint8_t> removed, std::int32_t Pivot::*line) const {
    for (const Pivot& pivot : pivots_) removed[pivot.*line] = 1;
    return removed;
  }

  void copy_data() {
    problem_.objective_constant = source_.objective_constant;
    columns_.pick(source_.objective, problem_.objective, threads_);
    for (const auto side : {&Domain::lower, &Domain::upper}) {
      columns_.pick(source_.variables.*side, problem_.variables.*side, threads_);
      (problem_.rows.*side).resize(rows_.count());
    }
    const Domain& rows = source_.rows;
    for_each_index(rows_.count(), threads_, [&](std::int64_t k) {
      const std::int32_t row = rows_.line_at(k);
      double shift = 0;
      for_each_in_column(multiples_, row, [&](std::int32_t i, double multiple) {
        shift = cancelling_sum(shift, multiple * rows.lower[i]);
      });
      problem_.rows.lower[k] = cancelling_sum(rows.lower[row], shift);
      problem_.rows.upper[k] = cancelling_sum(rows.upper[row], shift);
    });
  }

  /// Visits each parent before its children. A link joins potentials of one tree, so trees can go in
  /// parallel.
  template <class Visit>
  void for_each_pivot(const Visit& visit) const {
    constexpr std::int64_t operations_per_pivot = 16;
    in_shares(source_.variables.size(), operations_per_pivot * std::ssize(pivots_), threads_,
              [&](std::int64_t begin, std::int64_t end) {
                for (const Pivot& pivot : pivots_) {
                  if (pivot.root >= begin && pivot.root < end) visit(pivot);
                }
              });
  }

  std::vector<double> with_potentials(const std::vector<double>& kept, bool is_ray) const {
    std::vector<double> x = columns_.spread(kept, threads_);
    for_each_pivot([&](const Pivot& pivot) {
      double rest = is_ray ? 0 : source_.rows.lower[pivot.row];
      // The pivot's own variable is still 0.
      for_each_in_column(*by_row_, pivot.row, [&](std::int32_t j, double value) { rest -= value * x[j]; });
      x[pivot.column] = rest / pivot.value;
    });
    return x;
  }

  const Problem& source_;
  int threads_;
  std::shared_ptr<const SparseMatrix> by_row_;  ///< the transpose of the source's matrix
  std::vector<Pivot> pivots_;                   ///< each parent's before its children's
  SparseMatrix multiples_;                      ///< from `cancelling_multiples`
  KeptLines rows_, columns_;
  Problem problem_;
};

bool is_moderate(const Problem& problem) {
  const auto moderate = [](double value) { return std::fabs(value) <= 1e150; };
  return std::ranges::all_of(problem.constraints.values, moderate) &&
         std::ranges::all_of(problem.rows.lower, [](double bound) { return bound < infinity; }) &&
         std::ranges::all_of(problem.rows.upper, [](double bound) { return bound > -infinity; });
}

/// Where the cycles of a whole tree are too long, as in a large mesh, small trees still take the stiffest
/// links.
std::unique_ptr<Presolved> eliminate_potentials(const Problem& problem, presolving::Watch& watch) {
  std::optional<Potentials> found = find_potentials(problem, watch);
  if (!found) return nullptr;
  const auto potentials = std::make_shared<const Potentials>(std::move(*found));
  const std::int64_t work = presolving::iteration_work(problem);
  const AssemblyEffort effort{work, watch.threads_for(work), [&] { watch.spend(work); }};
  const auto most_work = static_cast<std::int64_t>(Parameters::largest_cycle_form_growth * work);
  const std::int32_t columns = problem.variables.size();
  for (const std::int32_t largest_tree : {columns, Parameters::small_tree_size}) {
    const SpanningForest forest(potentials->links, columns, largest_tree, watch);
    std::optional<SparseMatrix> multiples =
        cancelling_multiples(problem, *potentials, forest, most_work / 2, effort);
    if (!multiples) continue;
    auto form =
        std::make_unique<CycleForm>(problem, potentials, forest, std::move(*multiples), effort, watch);
    if (presolving::iteration_work(form->problem()) <= most_work && is_moderate(form->problem())) return form;
  }
  return nullptr;
}

}  // namespace
}  // namespace network

std::unique_ptr<Presolved> cycle_form(const Problem& problem, Deadline deadline, const kernels::Poll& poll,
                                      int threads) {
  try {
    presolving::Watch watch(deadline, poll, threads);
    return network::eliminate_potentials(problem, watch);
  } catch (const presolving::Watch::Expired&) {
    return nullptr;
  }
}

}  // namespace halcone
