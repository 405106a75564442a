// Reductions that remove one column, using its bounds, its cost and the rows that limit it.
#include <tuple>

#include "solver/transform/presolve/rules.hpp"

namespace halcone::presolving {
namespace {

/// The directions in which a column can move without violating any row. Each end of the result is infinite if
/// that direction is open, and zero if it is blocked.
Range unblocked_moves(const Workspace& work, std::int32_t column) {
  Range moves;
  work.for_column(column, [&](std::int32_t i, double value) {
    const Range& bounds = work.rows.bounds[i];
    // An entry in a cone's tail has no bounds of its own, but blocks both directions.
    const bool in_tail = !work.rows.linear(i) && bounds.is_free();
    if (in_tail || std::isfinite(bounds.end(-value))) moves.lower = 0;
    if (in_tail || std::isfinite(bounds.end(value))) moves.upper = 0;
  });
  return moves;
}

void remove_loose_column(Workspace& work, std::int32_t column, double direction) {
  bool has_cone = false;
  work.for_column(column, [&](std::int32_t i, double) { has_cone |= !work.rows.linear(i); });
  if (has_cone) return;
  work.for_column(column, [&](std::int32_t i, double) {
    if (work.rows.bounds[i].is_free()) work.remove_row(i);
  });

  LooseColumn step{column, direction, work.columns.bounds[column].clamp(0), work.save_column(column), {}};
  work.for_column(column, [&](std::int32_t i, double value) {
    work.history.entries.push_back({i, work.rows.bounds[i].end(-direction * value)});
  });
  step.row_bounds = {step.entries.end, std::ssize(work.history.entries)};
  work.history.steps.emplace_back(step);
  work.erase_column(column);
  work.for_column(column, [&](std::int32_t i, double) { work.remove_row(i); });
}

/// A column in no row, whose only quadratic term is its own square, is a problem in one variable.
void minimise_alone(Workspace& work, std::int32_t column) {
  double square = 0;
  bool coupled = false;
  work.for_quadratic(column, [&](std::int32_t k, double value) {
    coupled |= k != column;
    square = value;
  });
  if (coupled || square <= 0) return;
  const double best = work.columns.bounds[column].clamp(-work.cost[column] / square);
  if (std::isfinite(best)) work.fix_column(column, best);
}

/// Whether rows keep the column from every move that its cost favours, so that `reduce_column` would leave
/// it.
bool is_held(const Workspace& work, std::int32_t column) {
  if (work.columns.bounds[column].is_point() || work.columns.count[column] == 0) return false;
  if (work.in_quadratic(column)) return true;
  const Range moves = unblocked_moves(work, column);
  return (moves.lower == 0 || work.cost[column] < 0) && (moves.upper == 0 || work.cost[column] > 0);
}

void reduce_column(Workspace& work, std::int32_t column) {
  const Range bounds = work.columns.bounds[column];
  const double cost = work.cost[column];
  const bool empty = work.columns.count[column] == 0;
  if (bounds.is_point()) return work.fix_column(column, bounds.lower);
  if (work.in_quadratic(column)) {
    if (empty) minimise_alone(work, column);
    return;
  }
  if (empty && cost == 0) return work.fix_column(column, bounds.clamp(0));

  const Range moves = unblocked_moves(work, column);
  for (const double direction : {-1.0, 1.0}) {
    if (moves.end(direction) == 0 || direction * cost > 0) continue;
    const double bound = bounds.end(direction);
    if (std::isinf(bound)) {
      if (cost != 0) work.unbounded({{column, direction}});
      return remove_loose_column(work, column, direction);
    }
    // A column without cost is not fixed at a huge bound, because that value would swamp the other terms of
    // its rows.
    if (cost != 0 || Range(bounds.seen_from(0)).end(direction) == bound)
      return work.fix_column(column, bound);
  }
}

/// Removes a singleton column, which moves within `reach` to keep its row's activity in `target`.
void absorb(Workspace& work, std::int32_t row, Entry slack, Range target, Range reach) {
  const double cost = work.cost[slack.index];
  work.history.steps.emplace_back(
      SlackColumn{row, slack.index, slack.value, cost, target, work.columns.bounds[slack.index]});
  work.erase_column(slack.index);
  work.price_row(row, cost / slack.value, target.lower);
  work.rows.bounds[row] = target + reach * -slack.value;
}

/// In an inequality, a singleton's cost pushes the row to one of its bounds, unless the column's own bound
/// can stop it first.
void absorb_if_row_is_tight(Workspace& work, std::int32_t row, Entry slack) {
  const double direction = work.cost[slack.index] > 0 ? -1 : 1;
  const double side = work.rows.bounds[row].end(direction * slack.value);
  if (std::isinf(side)) return;
  Range reach = work.columns.bounds[slack.index];
  const Range implied = (activity_of(work, row, slack.index).range + -side) / -slack.value;
  if (direction * implied.end(direction) > direction * reach.end(direction)) return;
  reach.end(direction) = direction * infinity;
  absorb(work, row, slack, {side, side}, reach);
}

/// Whether the singleton's cost holds it at 0, and would swamp the cost of another column if it were
/// absorbed. That would also move the row's multiplier by the whole penalty, which is far from where PDHG
/// starts.
bool is_penalty(Workspace& work, std::int32_t row, Entry slack) {
  constexpr double swamping = 100;
  const double cost = work.cost[slack.index];
  if (work.columns.bounds[slack.index].end(-cost) != 0) return false;
  bool swamps = false;
  work.for_row(row, [&](std::int32_t j, double value) {
    swamps = swamps || std::abs(cost / slack.value * value) > swamping * std::abs(work.cost[j]);
  });
  return swamps;
}

void absorb_slacks_of(Workspace& work, std::int32_t row, std::vector<Entry>& slacks) {
  slacks.clear();
  double largest = 0;
  work.for_row(row, [&](std::int32_t j, double value) {
    largest = std::max(largest, std::abs(value));
    if (work.columns.count[j] == 1 && work.plain(j)) slacks.push_back({j, value});
  });
  std::ranges::sort(slacks, {}, [&](const Entry& slack) {
    return std::tuple(!work.columns.bounds[slack.index].is_free(), work.cost[slack.index] != 0,
                      -std::abs(slack.value), slack.index);
  });

  int scans_left = 4;  // a column with a cost takes a pass over the row
  for (const Entry& slack : slacks) {
    const Range target = work.rows.bounds[row], bounds = work.columns.bounds[slack.index];
    if (work.cost[slack.index] == 0) {
      absorb(work, row, slack, target, bounds);
    } else if (std::abs(slack.value) >= smallest_pivot * largest && scans_left-- > 0) {
      if (!target.is_point()) {
        absorb_if_row_is_tight(work, row, slack);
      } else if (!is_penalty(work, row, slack)) {
        absorb(work, row, slack, target, bounds);
      }
    }
  }
}

}  // namespace

void reduce_columns(Workspace& work) {
  std::vector<std::uint8_t> settled(work.columns.size());
  work.for_each_line(work.columns,
                     [&](std::int32_t j) { settled[j] = !work.columns.linear(j) || is_held(work, j); });
  // A held column is only released by losing a row.
  const std::vector<std::int32_t> counts = work.columns.count;
  for (std::int32_t j = 0; j < work.columns.size(); ++j) {
    if ((!settled[j] || work.columns.count[j] != counts[j]) && work.columns.linear(j)) reduce_column(work, j);
  }
}

void absorb_slacks(Workspace& work) {
  std::vector<bool> has_singleton(work.rows.size());
  for (std::int32_t j = 0; j < work.columns.size(); ++j) {
    if (work.columns.count[j] == 1 && work.plain(j)) has_singleton[work.only_in_column(j).index] = true;
  }
  std::vector<Entry> slacks;
  for (std::int32_t i = 0; i < work.rows.size(); ++i) {
    if (has_singleton[i] && work.rows.linear(i) && work.rows.count[i] > 1) absorb_slacks_of(work, i, slacks);
  }
}

}  // namespace halcone::presolving
