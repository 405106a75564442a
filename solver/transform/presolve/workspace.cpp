#include "solver/transform/presolve/workspace.hpp"

#include <numeric>
#include <utility>

#include "solver/core/noise.hpp"
#include "solver/transform/presolve/transpose.hpp"

namespace halcone::presolving {
namespace {

bool is_head(const Cone& cone, const PowerWeights& weights, std::int64_t position) {
  switch (cone.kind) {
    case ConeKind::rotated_second_order: return position < 2;
    case ConeKind::power:
    case ConeKind::dual_power: return position < std::ssize(weights[cone.weights]);
    case ConeKind::semidefinite: {
      // Counted from the end, the diagonal entries fall on the triangular numbers.
      const std::int64_t from_end = cone.size - position;
      const auto order = static_cast<std::int64_t>(std::sqrt(2.0 * from_end));
      return order * (order + 1) / 2 == from_end;
    }
    default: return position == 0;
  }
}

PowerWeights all_weights(const Problem& problem) {
  PowerWeights weights = problem.rows.power_weights;
  weights.insert(weights.end(), problem.variables.power_weights.begin(),
                 problem.variables.power_weights.end());
  return weights;
}

/// Empty if there are no factors.
std::vector<double> spread(const std::vector<Entry>& factors, std::int32_t size) {
  std::vector<double> dense(factors.empty() ? 0 : size, 1);
  for (const auto [index, value] : factors) dense[index] = value;
  return dense;
}

double factor_of(const std::vector<double>& factors, std::int32_t line) {
  return factors.empty() ? 1 : factors[line];
}

/// Adds each of these entries to the first one in its row, and leaves zero in its place.
void add_up_repeats(SparseMatrix& matrix, std::int64_t begin, std::int64_t end) {
  std::vector<std::int64_t> order(end - begin);
  std::iota(order.begin(), order.end(), begin);
  std::ranges::sort(order, {}, [&](std::int64_t k) { return std::pair(matrix.row_indices[k], k); });
  for (std::int64_t first = -1; const std::int64_t k : order) {
    if (first < 0 || matrix.row_indices[k] != matrix.row_indices[first]) {
      first = k;
    } else {
      matrix.values[first] = cancelling_sum(matrix.values[first], std::exchange(matrix.values[k], 0));
    }
  }
}

}  // namespace

Range entry_bounds(const Cone& cone, const PowerWeights& weights, std::int32_t position, double apex) {
  return {is_head(cone, weights, position) ? apex : -infinity, infinity};
}

Lines::Lines(const Domain& domain, const PowerWeights& weights, std::int32_t first_weights)
    : kind(domain.size(), Kind::linear), apex(domain.lower), count(domain.size()), cones(domain.cones) {
  bounds.reserve(domain.size());
  for (std::int32_t i = 0; i < domain.size(); ++i) bounds.push_back({domain.lower[i], domain.upper[i]});
  for (Cone& cone : cones) {
    if (cone.weights >= 0) cone.weights += first_weights;
    const std::int32_t first = std::exchange(cone.start, static_cast<std::int32_t>(members.size()));
    for (std::int32_t k = 0; k < cone.size; ++k) {
      members.push_back(first + k);
      kind[first + k] = Kind::conic;
      bounds[first + k] = entry_bounds(cone, weights, k, apex[first + k]);
    }
  }
}

Workspace::Workspace(const Problem& problem, Watch& time_limit)
    : watch(time_limit),
      power_weights(all_weights(problem)),
      rows(problem.rows, power_weights, 0),
      columns(problem.variables, power_weights, static_cast<std::int32_t>(problem.rows.power_weights.size())),
      cost(problem.objective),
      constant(problem.objective_constant),
      taken(problem.rows.size()),
      sign_(minimising_sign(problem)),
      quadratic_(problem.quadratic),
      by_column_(&problem.constraints),
      lines_(std::int64_t{rows.size()} + columns.size()) {
  for (double& value : cost) value *= sign_;
  constant *= sign_;
  Noise noise = Noise::find({problem, watch.threads_for(problem.constraints.nonzeros())});
  if (const std::optional<Domain> meant = noise.meant(problem.rows)) rows = Lines(*meant, power_weights, 0);
  if (noise.cleaned) by_column_ = &(transformed_ = std::move(*noise.cleaned));
  index_rows();
}

/// Counts the entries, and stores them by row as well.
void Workspace::index_rows() {
  const auto column_entries = [&](std::int32_t j, auto visit) { for_column(j, visit); };
  Transposition(columns.size(), rows.size(), by_column_->nonzeros(), watch, column_entries).write(by_row_);
  nonzeros_ = by_row_.nonzeros();
  for (std::int32_t i = 0; i < rows.size(); ++i)
    rows.count[i] = static_cast<std::int32_t>(by_row_.column_starts[i + 1] - by_row_.column_starts[i]);
  for_each_line(columns, [&](std::int32_t j) {
    std::int32_t count = 0;
    for_column(j, [&](std::int32_t, double) { ++count; });
    columns.count[j] = count;
  });
}

Entry Workspace::only_in_row(std::int32_t i) const {
  Entry entry;
  for_row(i, [&](std::int32_t j, double value) { entry = {j, value}; });
  return entry;
}

Entry Workspace::only_in_column(std::int32_t j) const {
  Entry entry;
  for_column(j, [&](std::int32_t i, double value) { entry = {i, value}; });
  return entry;
}

bool Workspace::in_quadratic(std::int32_t j) const {
  if (quadratic_.nonzeros() == 0) return false;
  for (std::int64_t k = quadratic_.column_starts[j]; k < quadratic_.column_starts[j + 1]; ++k) {
    if (quadratic_.values[k] != 0) return true;
  }
  return false;
}

Slice Workspace::save_row(std::int32_t i) {
  const std::int64_t begin = std::ssize(history.entries);
  for_row(i, [&](std::int32_t j, double value) { history.entries.push_back({j, value}); });
  return {begin, std::ssize(history.entries)};
}

Slice Workspace::save_column(std::int32_t j) {
  const std::int64_t begin = std::ssize(history.entries);
  for_column(j, [&](std::int32_t i, double value) { history.entries.push_back({i, value}); });
  return {begin, std::ssize(history.entries)};
}

void Workspace::remove_row(std::int32_t i) {
  history.steps.emplace_back(RemovedRow{i, save_row(i)});
  erase_row(i);
}

void Workspace::fix_column(std::int32_t j, double value) {
  FixedColumn step{j, value, cost[j], save_column(j), {}};
  constant += cost[j] * value;
  for_quadratic(j, [&](std::int32_t k, double q) {
    history.entries.push_back({k, q});
    if (k == j) constant += 0.5 * q * value * value;
    cost[k] = cancelling_sum(cost[k], q * value);
  });
  step.quadratic = {step.entries.end, std::ssize(history.entries)};
  history.steps.emplace_back(step);
  if (value != 0) for_column(j, [&](std::int32_t i, double a) { take_from_row(i, a * value); });
  erase_column(j);
}

void Workspace::erase_row(std::int32_t i) {
  for_row(i, [&](std::int32_t j, double) { --columns.count[j]; });
  rows.kind[i] = Lines::Kind::removed;
  nonzeros_ -= rows.count[i];
  --lines_;
}

void Workspace::erase_column(std::int32_t j) {
  for_column(j, [&](std::int32_t i, double) {
    if (--rows.count[i] <= 1) short_rows.push_back(i);
  });
  columns.kind[j] = Lines::Kind::removed;
  nonzeros_ -= columns.count[j];
  --lines_;
}

void Workspace::take_from_row(std::int32_t i, double amount) {
  rows.bounds[i] = rows.bounds[i] + -amount;
  rows.apex[i] = cancelling_sum(rows.apex[i], -amount);
  taken[i] += std::abs(amount);
}

void Workspace::price_row(std::int32_t i, double multiple, double right_side) {
  if (multiple == 0) return;
  constant += multiple * right_side;
  for_row(i, [&](std::int32_t j, double value) { cost[j] = cancelling_sum(cost[j], -multiple * value); });
}

void Workspace::transform(Transformation change) {
  const std::vector<double> row_factor = spread(change.row_factors, rows.size());
  const std::vector<double> column_factor = spread(change.column_factors, columns.size());
  std::ranges::stable_sort(change.additions, {}, &Transformation::Addition::target);

  // The new columns take the rows' storage. Each has room for all that it receives, and the rest stays zero.
  SparseMatrix matrix = std::move(by_row_);
  matrix.rows = rows.size();
  matrix.columns = columns.size();
  std::vector<std::int64_t>& starts = matrix.column_starts;
  starts.assign(std::size_t(columns.size()) + 1, 0);
  std::vector<bool> receives(columns.size());
  for (const Transformation::Addition& addition : change.additions) {
    starts[addition.target + 1] += columns.count[addition.source];
    receives[addition.target] = true;
  }
  for (std::int32_t j = 0; j < columns.size(); ++j)
    starts[j + 1] += starts[j] + (columns.alive(j) ? columns.count[j] : 0);
  matrix.row_indices.resize(starts.back());
  matrix.values.resize(starts.back());

  for_each_line(columns, [&](std::int32_t j) {
    std::int64_t next = starts[j];
    const auto add_column = [&](std::int32_t source, double factor) {
      for_column(source, [&](std::int32_t i, double value) {
        matrix.row_indices[next] = i;
        matrix.values[next++] = value * (factor * factor_of(row_factor, i));
      });
    };
    if (columns.alive(j)) add_column(j, factor_of(column_factor, j));
    if (receives[j]) {
      for (const Transformation::Addition& addition :
           std::ranges::equal_range(change.additions, j, {}, &Transformation::Addition::target))
        add_column(addition.source, addition.factor);
      add_up_repeats(matrix, starts[j], next);
    }
    for (; next < starts[j + 1]; ++next) {
      matrix.row_indices[next] = 0;
      matrix.values[next] = 0;
    }
  });
  by_row_ = std::exchange(transformed_, std::move(matrix));
  by_column_ = &transformed_;
  index_rows();
}

void Workspace::infeasible(std::initializer_list<Entry> multipliers) const {
  State ray(rows.size(), columns.size(), true);
  for (const Entry& y : multipliers) {
    ray.dual[y.index] = y.value;
    for_row(y.index, [&](std::int32_t j, double value) {
      ray.reduced_cost[j] = cancelling_sum(ray.reduced_cost[j], -value * y.value);
    });
  }
  throw Contradiction{Status::primal_infeasible, std::move(ray)};
}

void Workspace::unbounded(std::initializer_list<Entry> moves) const {
  State ray(rows.size(), columns.size(), true);
  for (const Entry& x : moves) {
    ray.primal[x.index] = x.value;
    for_column(x.index, [&](std::int32_t i, double value) { ray.activity[i] += value * x.value; });
  }
  throw Contradiction{Status::dual_infeasible, std::move(ray)};
}

}  // namespace halcone::presolving
