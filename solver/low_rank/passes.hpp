// The passes over nodes, entries and constraints that an iteration of the low-rank method is made of. They
// are written once for both devices.
//
// The function that is minimised is the augmented Lagrangian
//
//     Σ cost[e]·v[e] + Σ ½·penalty[k]·distance(activity[k] − multiplier[k]/penalty[k], bounds[k])²
//
// A *team* works on one index, and holds a *strip* of eight of the factor's columns at a time. It has `load`,
// `store` and `total` for strips, `sum` as in kernels/cones/team.hpp, and `leads`, which is true for one
// member.
#pragma once

#include <cstdint>
#include <type_traits>

#include "solver/core/residuals.hpp"

namespace halcone::low_rank {

inline constexpr int strip_width = 8;

enum class Pass {
  multiply_rows,      ///< each entry's change along the direction, to first and second order
  multiply_entries,   ///< the same for each constraint, and its share of the line's polynomial at 0
  model_line,         ///< that share, with the inequalities that are violated at the step `scalar`
  move_constraints,   ///< takes the step `scalar` in the activities, and estimates the multipliers
  price_entries,      ///< the reduced cost of each entry
  move_factor,        ///< takes the step `scalar`
  measure_curvature,  ///< the preconditioner
  find_gradient,
  turn,  ///< the next direction, with `scalar` times the last
};

/// Lists of indices and values, one for each index of something.
struct Lists {
  const std::int32_t* starts;
  const std::int32_t* indices;
  const double* values;
};

/// All are in the memory of the device.
struct Operands {
  int rank;
  double scalar;
  double penalty;  ///< multiplies each constraint's weight

  const std::int32_t *first_nodes, *second_nodes;
  const double *costs, *lower, *upper, *weights;
  Lists rows, columns;  ///< of A
  Lists neighbours;     ///< of each node, itself included; it has no values
  const std::int32_t* neighbour_entries;

  double *factor, *direction, *gradient, *preconditioned;  // a row for each node
  double *tangential, *radial;  // A node's preconditioner is the inverse of tangential·I + radial·RᵢᵀRᵢ.
  double *entry_slopes, *entry_bends, *reduced_costs;
  double *activities, *slopes, *bends, *multipliers, *estimates;
};

/// What a pass adds up. For a line, these are the coefficients of 1, t, …, t⁴.
struct Sums {
  static constexpr int count = 5;
  double terms[count];
  double largest;

  HALCONE_HOST_DEVICE void merge(const Sums& other) {
    for (int k = 0; k < count; ++k) terms[k] += other.terms[k];
    largest = larger(largest, other.largest);
  }
};

template <class Team>
HALCONE_HOST_DEVICE double row_product(const Team& team, int rank, const double* a, const double* b) {
  auto sum = team.load(a) * team.load(b);
  for (int k = strip_width; k < rank; k += strip_width) sum += team.load(a + k) * team.load(b + k);
  return team.total(sum);
}

template <class Team>
HALCONE_HOST_DEVICE double list_product(const Team& team, const Lists& lists, int index,
                                        const double* vector) {
  return team.sum(lists.starts[index], lists.starts[index + 1],
                  [&](int k) { return lists.values[k] * vector[lists.indices[k]]; });
}

template <class Team>
HALCONE_HOST_DEVICE void multiply_rows(const Team& team, const Operands& o, int e, Sums& sums) {
  const std::int64_t i = std::int64_t{o.first_nodes[e]} * o.rank,
                     j = std::int64_t{o.second_nodes[e]} * o.rank;
  typename Team::Strip slope{}, bend{};
  for (int k = 0; k < o.rank; k += strip_width) {
    const auto first = team.load(o.direction + i + k), second = team.load(o.direction + j + k);
    slope += first * team.load(o.factor + j + k) + second * team.load(o.factor + i + k);
    bend += first * second;
  }
  const double linear = team.total(slope), quadratic = team.total(bend);
  if (!team.leads()) return;
  o.entry_slopes[e] = linear;
  o.entry_bends[e] = quadratic;
  sums.terms[1] += o.costs[e] * linear;
  sums.terms[2] += o.costs[e] * quadratic;
}

HALCONE_HOST_DEVICE inline void model_line(const Operands& o, int k, double step, Sums& sums) {
  const Interval bounds{o.lower[k], o.upper[k]};
  const double penalty = o.penalty * o.weights[k], slope = o.slopes[k], bend = o.bends[k];
  const double start = o.activities[k] - o.multipliers[k] / penalty,
               end = start + step * (slope + step * bend);
  const double before = start - bounds.clamp(start);
  if (end > bounds.lower && end < bounds.upper) {
    sums.terms[0] -= 0.5 * penalty * before * before;
    return;
  }
  const double distance = start - bounds.clamp(end);
  sums.terms[0] += 0.5 * penalty * (distance - before) * (distance + before);
  sums.terms[1] += penalty * distance * slope;
  sums.terms[2] += penalty * (distance * bend + 0.5 * slope * slope);
  sums.terms[3] += penalty * slope * bend;
  sums.terms[4] += 0.5 * penalty * bend * bend;
}

/// Adds up the weighted squares of the violations, and what they are worth. `largest` is the largest.
HALCONE_HOST_DEVICE inline void move_constraint(const Operands& o, int k, Sums& sums) {
  const double penalty = o.penalty * o.weights[k];
  const double activity = o.activities[k] += o.scalar * (o.slopes[k] + o.scalar * o.bends[k]);
  const double shifted = activity - o.multipliers[k] / penalty;
  const double nearest = Interval{o.lower[k], o.upper[k]}.clamp(shifted);
  const double violation = activity - nearest;
  o.estimates[k] = penalty * (nearest - shifted);
  sums.terms[0] += o.weights[k] * violation * violation;
  sums.terms[1] += std::fabs(o.estimates[k] * violation);
  sums.largest = larger(sums.largest, std::fabs(violation) / (1 + std::fabs(activity)));
}

/// This is the node's own block of the Hessian, with the penalties taken one entry at a time.
template <class Team>
HALCONE_HOST_DEVICE void measure_curvature(const Team& team, const Operands& o, int node) {
  constexpr double least = 1e-6;
  double diagonal = 0, around = 0, penalised = 0, radial = 0;
  for (int n = o.neighbours.starts[node]; n < o.neighbours.starts[node + 1]; ++n) {
    const int other = o.neighbours.indices[n], e = o.neighbour_entries[n];
    const double stiffness = o.penalty * team.sum(o.columns.starts[e], o.columns.starts[e + 1], [&](int k) {
      const int row = o.columns.indices[k];
      const bool holds = o.estimates[row] != 0 || o.lower[row] == o.upper[row];
      return holds ? o.weights[row] * o.columns.values[k] * o.columns.values[k] : 0.0;
    });
    if (other == node) {
      diagonal = 2 * std::fabs(o.reduced_costs[e]);
      radial = 4 * stiffness;
    } else {
      const double* const row = o.factor + std::int64_t{other} * o.rank;
      around += o.reduced_costs[e] * o.reduced_costs[e];
      penalised += stiffness * row_product(team, o.rank, row, row);
    }
  }
  if (!team.leads()) return;
  o.tangential[node] = larger(diagonal, std::sqrt(around)) + penalised + least * (1 + radial);
  o.radial[node] = radial;
}

/// Adds up the gradient's products with its preconditioned self and with the last such, and the factor's
/// size.
template <class Team>
HALCONE_HOST_DEVICE void find_gradient(const Team& team, const Operands& o, int node, Sums& sums) {
  const std::int64_t first = std::int64_t{node} * o.rank;
  typename Team::Strip along{}, squares{};
  for (int k = 0; k < o.rank; k += strip_width) {
    typename Team::Strip sum{};
    for (int n = o.neighbours.starts[node]; n < o.neighbours.starts[node + 1]; ++n) {
      const int other = o.neighbours.indices[n];
      sum += team.load(o.factor + std::int64_t{other} * o.rank + k) *
             (o.reduced_costs[o.neighbour_entries[n]] * (other == node ? 2 : 1));
    }
    team.store(o.gradient + first + k, sum);
    const auto own = team.load(o.factor + first + k);
    along += own * sum;
    squares += own * own;
  }
  const double tangential = o.tangential[node], radial = o.radial[node], square = team.total(squares);
  const double removed = radial * team.total(along) / (tangential + radial * square);
  typename Team::Strip with_new{}, with_old{};
  for (int k = 0; k < o.rank; k += strip_width) {
    const auto gradient = team.load(o.gradient + first + k);
    const auto scaled = (gradient + team.load(o.factor + first + k) * -removed) * (1 / tangential);
    with_new += gradient * scaled;
    with_old += gradient * team.load(o.preconditioned + first + k);
    team.store(o.preconditioned + first + k, scaled);
  }
  const double now = team.total(with_new), before = team.total(with_old);
  if (!team.leads()) return;
  sums.terms[0] += now;
  sums.terms[1] += before;
  sums.terms[2] += tangential * square;
}

template <Pass pass, class Team>
HALCONE_HOST_DEVICE void perform(const Team& team, const Operands& o, int index, Sums& sums) {
  if constexpr (pass == Pass::multiply_rows) {
    multiply_rows(team, o, index, sums);
  } else if constexpr (pass == Pass::multiply_entries) {
    const double slope = list_product(team, o.rows, index, o.entry_slopes),
                 bend = list_product(team, o.rows, index, o.entry_bends);
    if (!team.leads()) return;
    o.slopes[index] = slope;
    o.bends[index] = bend;
    model_line(o, index, 0, sums);
  } else if constexpr (pass == Pass::model_line) {
    if (team.leads()) model_line(o, index, o.scalar, sums);
  } else if constexpr (pass == Pass::move_constraints) {
    if (team.leads()) move_constraint(o, index, sums);
  } else if constexpr (pass == Pass::price_entries) {
    const double price = list_product(team, o.columns, index, o.estimates);
    if (team.leads()) o.reduced_costs[index] = o.costs[index] - price;
  } else if constexpr (pass == Pass::measure_curvature) {
    measure_curvature(team, o, index);
  } else if constexpr (pass == Pass::find_gradient) {
    find_gradient(team, o, index, sums);
  } else {
    for (std::int64_t k = std::int64_t{index} * o.rank, end = k + o.rank; k < end; k += strip_width) {
      const auto scaled = team.load(o.direction + k) * o.scalar;
      if constexpr (pass == Pass::move_factor) {
        team.store(o.factor + k, team.load(o.factor + k) + scaled);
      } else {
        team.store(o.direction + k, scaled + team.load(o.preconditioned + k) * -1.0);
      }
    }
  }
}

constexpr bool has_sums(Pass pass) { return pass <= Pass::move_constraints || pass == Pass::find_gradient; }

/// Calls `visit` with the pass as a constant.
template <int candidate = 0, class Visit>
auto with_pass(Pass pass, const Visit& visit) {
  if constexpr (candidate < static_cast<int>(Pass::turn)) {
    if (static_cast<int>(pass) != candidate) return with_pass<candidate + 1>(pass, visit);
  }
  return visit(std::integral_constant<Pass, static_cast<Pass>(candidate)>{});
}

}  // namespace halcone::low_rank
