// Reductions that compare a row's bounds with its activity.
#include <array>

#include "solver/transform/presolve/rules.hpp"

namespace halcone::presolving {
namespace {

/// How far the activity's end in `direction` passes `bound`; zero if they agree but for rounding.
double excess(const Workspace& work, std::int32_t row, const Activity& activity, double direction,
              double bound) {
  const double end = activity.range.end(direction);
  if (end == bound) return 0;
  const double distance = direction * (end - bound);
  return std::abs(distance) < rounding_share * (activity.magnitude.end(direction) + work.taken[row])
             ? 0
             : distance;
}

/// Whether the activity can lie on both sides of each finite bound, so that `reduce_row` would leave the row.
bool is_binding(const Workspace& work, std::int32_t row) {
  const Range bounds = work.rows.bounds[row];
  if (work.rows.count[row] <= 1 || bounds.is_free()) return false;
  const Activity activity = activity_of(work, row);
  return std::ranges::all_of(std::array{-1.0, 1.0}, [&](double direction) {
    return excess(work, row, activity, direction, bounds.end(-direction)) > 0 &&
           (std::isinf(bounds.end(direction)) ||
            excess(work, row, activity, direction, bounds.end(direction)) > 0);
  });
}

void turn_into_bounds(Workspace& work, std::int32_t row) {
  const auto [column, value] = work.only_in_row(row);
  const Range implied = work.rows.bounds[row] / value;
  if (!work.columns.linear(column) || implied.lower == infinity || implied.upper == -infinity) return;
  Range& bounds = work.columns.bounds[column];
  work.remove_row(row);
  work.history.steps.emplace_back(RowAsBounds{row, column, value, tighten(bounds, implied)});
  if (bounds.is_point()) work.fix_column(column, bounds.lower);
}

void force(Workspace& work, std::int32_t row, double direction) {
  bool has_cone = false;
  work.for_row(row, [&](std::int32_t j, double) { has_cone |= !work.columns.linear(j); });
  if (has_cone) return;
  work.remove_row(row);
  const Slice entries = std::get<RemovedRow>(work.history.steps.back()).entries;
  work.history.steps.emplace_back(ForcingRow{row, direction, entries});
  work.for_row(row, [&](std::int32_t j, double value) {
    work.fix_column(j, work.columns.bounds[j].end(direction * value));
  });
}

void reduce_row(Workspace& work, std::int32_t row) {
  if (!work.rows.linear(row)) return;
  const Activity activity = activity_of(work, row);
  require_satisfiable(work, row, activity);

  Range& bounds = work.rows.bounds[row];
  Range binding = bounds;
  for (const double direction : {-1.0, 1.0}) {
    if (excess(work, row, activity, direction, bounds.end(direction)) <= 0) {
      binding.end(direction) = direction * infinity;
    }
  }
  if (binding.is_free() || work.rows.count[row] == 0) return work.remove_row(row);
  if (!bounds.is_point()) bounds = binding;

  for (const double direction : {-1.0, 1.0}) {
    if (excess(work, row, activity, direction, bounds.end(-direction)) <= 0) {
      return force(work, row, direction);
    }
  }
  if (work.rows.count[row] == 1) turn_into_bounds(work, row);
}

}  // namespace

Activity activity_of(const Workspace& work, std::int32_t row, std::int32_t except) {
  Activity activity;
  work.for_row(row, [&](std::int32_t j, double value) {
    if (j == except) return;
    const Range term = work.columns.bounds[j] * value;
    activity.range.lower += term.lower;
    activity.range.upper += term.upper;
    activity.magnitude.lower += std::abs(term.lower);
    activity.magnitude.upper += std::abs(term.upper);
  });
  return activity;
}

void require_satisfiable(const Workspace& work, std::int32_t row, const Activity& activity) {
  for (const double direction : {-1.0, 1.0}) {
    const double shortfall = -excess(work, row, activity, direction, work.rows.bounds[row].end(-direction));
    if (is_violation(shortfall, activity.magnitude.end(direction) + work.taken[row])) {
      work.infeasible({{row, direction}});
    }
  }
}

void reduce_rows(Workspace& work) {
  work.short_rows.clear();
  std::vector<std::uint8_t> settled(work.rows.size());
  work.for_each_line(work.rows,
                     [&](std::int32_t i) { settled[i] = !work.rows.linear(i) || is_binding(work, i); });
  std::vector<bool> changed(work.columns.size());
  for (std::int32_t i = 0; i < work.rows.size(); ++i) {
    if (settled[i]) continue;
    const std::size_t steps = work.history.steps.size();
    reduce_row(work, i);
    // The row may have narrowed or fixed its columns, which unsettles their other rows.
    const auto unsettle = [&](std::int32_t j) {
      if (!changed[j]) work.for_column(j, [&](std::int32_t other, double) { settled[other] = 0; });
      changed[j] = true;
    };
    for (std::size_t k = steps; k < work.history.steps.size(); ++k) {
      const Step& step = work.history.steps[k];
      if (const auto* narrowed = std::get_if<RowAsBounds>(&step)) unsettle(narrowed->column);
      if (const auto* fixed = std::get_if<FixedColumn>(&step)) unsettle(fixed->column);
    }
  }
  // One fixed column can make the next row a singleton, along a chain of any length.
  while (!work.short_rows.empty()) {
    const std::int32_t row = work.short_rows.back();
    work.short_rows.pop_back();
    reduce_row(work, row);
  }
}

}  // namespace halcone::presolving
