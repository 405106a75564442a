#include "solver/transform/presolve/reduced.hpp"

#include <numeric>
#include <utility>

#include <halcone/verify.hpp>

#include "solver/core/host_algebra.hpp"
#include "solver/transform/presolve/transpose.hpp"

namespace halcone::presolving {
namespace {

/// Fills `domain` with the lines that remain, and returns their original numbers. The members of a cone come
/// together, where its first one stood.
std::vector<std::int32_t> gather(Lines& lines, const PowerWeights& weights, Domain& domain) {
  const auto first_member = [&](const Cone& cone) { return lines.members[cone.start]; };
  if (!std::ranges::is_sorted(lines.cones, {}, first_member))
    std::ranges::sort(lines.cones, {}, first_member);
  std::vector<std::int32_t> order;
  order.reserve(lines.size());
  auto cone = lines.cones.begin();
  for (std::int32_t i = 0; i < lines.size(); ++i) {
    if (lines.linear(i)) {
      order.push_back(i);
    } else if (cone != lines.cones.end() && lines.members[cone->start] == i) {
      domain.cones.push_back(
          {cone->kind, static_cast<std::int32_t>(order.size()), cone->size, cone->weights});
      if (cone->weights >= 0 && domain.power_weights.empty()) domain.power_weights = weights;
      for (const std::int32_t member : lines.members_of(*cone++)) order.push_back(member);
    }
  }
  domain.lower.reserve(order.size());
  domain.upper.reserve(order.size());
  for (const std::int32_t i : order) {
    domain.lower.push_back(lines.linear(i) ? lines.bounds[i].lower : lines.apex[i]);
    domain.upper.push_back(lines.bounds[i].upper);
  }
  return order;
}

/// The matrix with these rows and columns, from for_row(row, visit). Going by rows sorts every column.
SparseMatrix gather(const std::vector<std::int32_t>& rows, const std::vector<std::int32_t>& columns,
                    const Workspace& work, auto for_row) {
  std::vector<std::int32_t> renumbered(work.columns.size());
  for (std::int32_t j = 0; j < std::ssize(columns); ++j) renumbered[columns[j]] = j;
  const auto row_entries = [&](std::int32_t i, auto visit) {
    for_row(rows[i], [&](std::int32_t j, double value) { visit(renumbered[j], value); });
  };
  SparseMatrix matrix;
  Transposition(static_cast<std::int32_t>(rows.size()), static_cast<std::int32_t>(columns.size()),
                work.cost_of_iteration(), work.watch, row_entries)
      .write(matrix);
  return matrix;
}

bool overflowed(const Problem& problem) {
  const auto finite = [](const std::vector<double>& values) {
    return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
  };
  const auto bounded = [](const Domain& domain) {
    return std::ranges::all_of(domain.lower, [](double bound) { return bound < infinity; }) &&
           std::ranges::all_of(domain.upper, [](double bound) { return bound > -infinity; });
  };
  return !(std::isfinite(problem.objective_constant) && finite(problem.objective) &&
           finite(problem.constraints.values) && bounded(problem.rows) && bounded(problem.variables));
}

bool same_structure(const Problem& a, const Problem& b) {
  const auto same_cones = [&](Domain Problem::*side) {
    return (a.*side).cones == (b.*side).cones && (a.*side).power_weights == (b.*side).power_weights;
  };
  return a.constraints == b.constraints && a.quadratic == b.quadratic && same_cones(&Problem::rows) &&
         same_cones(&Problem::variables);
}

class RemainingProblem final : public Presolved {
 public:
  RemainingProblem(const Problem& original, Workspace& work)
      : original_(original),
        sign_(minimising_sign(original)),
        history_(std::move(work.history)),
        weights_(work.power_weights),
        threads_(work.watch.threads_for(work.cost_of_iteration())),
        rows_(gather(work.rows, weights_, reduced_.rows)),
        columns_(gather(work.columns, weights_, reduced_.variables)) {
    reduced_.sense = original.sense;
    reduced_.objective_constant = sign_ * work.constant;
    reduced_.objective.reserve(columns_.size());
    for (const std::int32_t j : columns_) reduced_.objective.push_back(sign_ * work.cost[j]);
    reduced_.constraints =
        gather(rows_, columns_, work, [&](std::int32_t i, auto visit) { work.for_row(i, visit); });
    if (original.quadratic.nonzeros() == 0) return;
    SparseMatrix quadratic = gather(columns_, columns_, work, [&](std::int32_t j, auto visit) {
      work.for_quadratic(j, [&](std::int32_t k, double value) { visit(k, sign_ * value); });
    });
    if (quadratic.nonzeros() > 0) reduced_.quadratic = std::move(quadratic);
  }

  const Problem& problem() const override { return reduced_; }

  Point undo(const Point& point) const override {
    Point restored = postsolve({point.primal, times(sign_, point.dual)}, false);
    return {std::move(restored.primal), times(sign_, std::move(restored.dual))};
  }

  std::vector<double> undo_primal_ray(const std::vector<double>& ray) const override {
    return postsolve({ray, std::vector<double>(rows_.size())}, true).primal;
  }

  std::vector<double> undo_dual_ray(const std::vector<double>& ray) const override {
    return postsolve({std::vector<double>(columns_.size()), ray}, true).dual;
  }

  Point apply(const Point& point) const override {
    Point full{point.primal, times(sign_, point.dual)}, reduced;
    history_.redo(full);
    for (const std::int32_t j : columns_) reduced.primal.push_back(full.primal[j]);
    for (const std::int32_t i : rows_) reduced.dual.push_back(sign_ * full.dual[i]);
    return reduced;
  }

  bool take_new_costs() override {
    const auto concerns_rows_alone = [](const Step& step) {
      return std::holds_alternative<RemovedRow>(step) || std::holds_alternative<RowAsBounds>(step) ||
             std::holds_alternative<MergedRows>(step);
    };
    if (!std::ranges::all_of(history_.steps, concerns_rows_alone)) return false;
    for (std::size_t j = 0; j < columns_.size(); ++j)
      reduced_.objective[j] = original_.objective[columns_[j]];
    return true;
  }

  bool absorb(Presolved& newer) override {
    auto* other = dynamic_cast<RemainingProblem*>(&newer);
    if (!other || !same_structure(reduced_, other->reduced_)) return false;
    reduced_.objective = std::move(other->reduced_.objective);
    reduced_.objective_constant = other->reduced_.objective_constant;
    for (Domain Problem::*side : {&Problem::rows, &Problem::variables}) {
      (reduced_.*side).lower = std::move((other->reduced_.*side).lower);
      (reduced_.*side).upper = std::move((other->reduced_.*side).upper);
    }
    history_ = std::move(other->history_);
    weights_ = std::move(other->weights_);
    rows_ = std::move(other->rows_);
    columns_ = std::move(other->columns_);
    return true;
  }

 private:
  /// The multipliers are those of a minimisation.
  Point postsolve(const Point& point, bool is_ray) const {
    State state(original_.rows.size(), original_.variables.size(), is_ray);
    const std::vector<double> activity =
        multiply(reduced_.constraints, point.primal, rows_.size(), Terms::signed_values, threads_);
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      state.dual[rows_[i]] = point.dual[i];
      state.activity[rows_[i]] = activity[i];
    }
    const std::vector<double> prices =
        multiply_transposed(reduced_.constraints, point.dual, Terms::signed_values, threads_);
    const std::vector<double> curvature = multiply(reduced_.quadratic, point.primal, columns_.size());
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      state.primal[columns_[j]] = point.primal[j];
      state.reduced_cost[columns_[j]] =
          (is_ray ? 0 : sign_ * (reduced_.objective[j] + curvature[j])) - prices[j];
    }
    history_.undo(state, weights_);
    return {std::move(state.primal), std::move(state.dual)};
  }

  const Problem& original_;
  double sign_;
  Problem reduced_;
  History history_;
  PowerWeights weights_;
  int threads_;
  std::vector<std::int32_t> rows_, columns_;  ///< the original's number for each of the reduced problem's
};

/// Either the row 0 ≥ 1, or a variable x ≥ 0 that improves the objective and is in no row.
class ConflictAlone final : public Presolved {
 public:
  ConflictAlone(const Problem& original, Status status, Point ray)
      : original_(original), ray_(std::move(ray)) {
    reduced_.sense = original.sense;
    if (status == Status::primal_infeasible) {
      reduced_.rows.add_bounded(1, infinity);
    } else {
      reduced_.variables.add_bounded(0, infinity);
      reduced_.objective = {-minimising_sign(original)};
    }
    reduced_.constraints = SparseMatrix::from_triplets(reduced_.rows.size(), reduced_.variables.size(), {});
  }

  const Problem& problem() const override { return reduced_; }

  /// This problem has no solution to restore, so any point within the variables' domain will do.
  Point undo(const Point& /*point*/) const override {
    const Domain& domain = original_.variables;
    return {DomainView(domain, 1).project(Set::points, std::vector<double>(domain.size())),
            std::vector<double>(original_.rows.size())};
  }

  std::vector<double> undo_primal_ray(const std::vector<double>& ray) const override {
    return times(std::reduce(ray.begin(), ray.end()), ray_.primal);
  }

  std::vector<double> undo_dual_ray(const std::vector<double>& ray) const override {
    return times(std::reduce(ray.begin(), ray.end()), ray_.dual);
  }

  Point apply(const Point& /*point*/) const override {
    return {std::vector<double>(reduced_.variables.size()), std::vector<double>(reduced_.rows.size())};
  }

 private:
  const Problem& original_;
  Problem reduced_;
  Point ray_;
};

}  // namespace

std::unique_ptr<Presolved> remaining_problem(const Problem& original, Workspace& work) {
  auto result = std::make_unique<RemainingProblem>(original, work);
  if (overflowed(result->problem())) return nullptr;
  return result;
}

std::unique_ptr<Presolved> contradiction_alone(const Problem& original, const Workspace& work,
                                               Contradiction& contradiction) {
  State& ray = contradiction.ray;
  work.history.undo(ray, work.power_weights);
  Solution claim;
  claim.status = contradiction.status;
  if (claim.status == Status::primal_infeasible) {
    claim.dual = ray.dual;
  } else {
    claim.primal = ray.primal;
  }
  if (!verify(original, claim).accepted) return nullptr;
  return std::make_unique<ConflictAlone>(original, claim.status,
                                         Point{std::move(ray.primal), std::move(ray.dual)});
}

}  // namespace halcone::presolving
