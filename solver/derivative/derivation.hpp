// One scenario's derivative, as a divisible team on either device finds it. The caller has it `begin`, solves
// the equations, and has it `finish`.
#pragma once

#include "solver/derivative/minres.hpp"
#include "solver/derivative/task.hpp"

namespace halcone::implicit {

template <class Team>
class Derivation {
  using Field = tables::Field;

 public:
  HALCONE_HOST_DEVICE Derivation(const Team& team, const tables::Structure& structure, const Request& request,
                                 std::int64_t scenario, tables::Room& room)
      : view(team, structure, request.data, scenario, room),
        equations(view, room),
        minres(equations, room),
        right(room.take(view.size)),
        request_(request),
        scenario_(scenario) {}

  /// The equations are solved to `tolerance`, or as accurately as the point is known if that is tighter.
  HALCONE_HOST_DEVICE void begin(double tolerance) {
    view.gather_values();
    has_point = !std::isnan(view.team.max(0, view.size, [&](int i) { return view.given_point(i); }));
    equations.linearise(minres.solution, minres.spare, right);
    request_.mode == Mode::reverse ? load_loss() : load_change();
    equations.apply_factor(true, right, right);
    right_norm = kernels::euclidean_norm(view.team, right, 0, view.size);
    constexpr double tightest = 1e-8;
    aim = right_norm * smaller(tolerance, larger(tightest, equations.error));
    minres.start(right, has_point ? right_norm : 0, aim);
  }

  /// Writes the results from `minres.solution`, which a factorization may have put there instead.
  HALCONE_HOST_DEVICE Outcome finish(bool factored = false, bool singular = false) {
    double* solution = minres.solution;
    double* residual = minres.spare;
    const double left = equations.find_residual(right, solution, residual);
    if (minres.at_least_squares && left > 0) {
      // The iteration has also moved along the residual, which is in the null space (Liu, Milzarek and
      // Roosta).
      const double along =
          view.team.sum(0, view.size, [&](int i) { return residual[i] / left * solution[i]; }) / left;
      view.for_each(view.size, [&](int i) { solution[i] -= along * residual[i]; });
    }
    equations.apply_factor(false, solution, solution);
    request_.mode == Mode::reverse ? store_gradient(solution, residual) : store_change(solution);
    return {.residual = right_norm == 0 ? 0 : left / right_norm,
            .iterations = static_cast<std::int32_t>(minres.iterations),
            .at_kink = equations.at_kink,
            .singular = equations.is_plainly_singular() || singular || minres.at_least_squares,
            .unfinished = !factored && !minres.is_done(),
            .factored = factored};
  }

  tables::ScenarioView<Team> view;
  Linearisation<Team> equations;
  Minres<Team> minres;
  double* right;
  bool has_point = true;  ///< A point with a NaN stands for none, and gets zeros.
  double right_norm = 0;
  double aim = 0;  ///< for the residual's norm

 private:
  HALCONE_HOST_DEVICE double given(Field field, std::int32_t i) const {
    const double* row = request_.given[field][scenario_];
    return row ? row[i] : 0;
  }

  HALCONE_HOST_DEVICE void store(Field field, std::int32_t i, double value) const {
    if (double* row = request_.results[field][scenario_]) row[i] = has_point ? value + 0.0 : 0;
  }

  HALCONE_HOST_DEVICE Field bound_field(int i, bool upper) const {
    if (view.is_row(i)) return upper ? Field::row_upper : Field::row_lower;
    return upper ? Field::variable_upper : Field::variable_lower;
  }

  HALCONE_HOST_DEVICE int on_own_side(int i) const { return view.is_row(i) ? i - view.variables : i; }

  /// The change of the bound that holds entry i, or of its apex.
  HALCONE_HOST_DEVICE double bound_change(int i) const {
    const double side = equations.holding_side(i);
    return side == 0 ? 0 : given(bound_field(i, side > 0), on_own_side(i));
  }

  /// The change of H's entry k. Only the symmetric part of Q's change counts.
  HALCONE_HOST_DEVICE double entry_change(int k) const {
    const tables::Structure& structure = view.structure;
    const std::int32_t in_quadratic = structure.sources[k] - structure.constraint_entries;
    if (in_quadratic < 0) return given(Field::constraints, structure.sources[k]);
    const std::int32_t mirror = structure.mirrors[in_quadratic];
    if (mirror < 0) return 0;
    return 0.5 * structure.sign * (given(Field::quadratic, in_quadratic) + given(Field::quadratic, mirror));
  }

  HALCONE_HOST_DEVICE void load_loss() const {
    view.for_each(view.size, [&](int i) {
      right[i] = view.is_row(i) ? -view.structure.sign * given(Field::dual, on_own_side(i))
                                : given(Field::primal, i);
    });
  }

  /// How the conditions change if the point stays, except that each variable follows the bound that holds it.
  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE void load_change() const {
    double* carried = minres.spare;
    view.for_each(view.size, [&](int i) { carried[i] = view.is_row(i) ? 0 : bound_change(i); });
    view.fold_lines(
        kernels::Sum{},
        [&](int /*i*/, int k) {
          const std::int32_t other = view.structure.indices[k];
          return entry_change(k) * equations.point[other] + view.values[k] * carried[other];
        },
        [&](int i, double total) {
          right[i] =
              total + (view.is_row(i) ? -bound_change(i) : view.structure.sign * given(Field::objective, i));
        });
  }

  HALCONE_HOST_DEVICE void store_change(const double* response) const {
    view.for_each(view.size, [&](int i) {
      if (view.is_row(i)) return store(Field::dual, on_own_side(i), view.structure.sign * response[i]);
      store(Field::primal, i, bound_change(i) - response[i]);
    });
  }

  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE void store_gradient(const double* adjoint, double* product) const {
    const tables::Structure& structure = view.structure;
    view.multiply(adjoint, product);
    view.for_each(view.size, [&](int i) {
      if (!view.is_row(i)) store(Field::objective, i, -structure.sign * adjoint[i]);
      const double of_bound = view.is_row(i) ? adjoint[i] : given(Field::primal, i) - product[i];
      const double side = equations.holding_side(i);
      store(bound_field(i, false), on_own_side(i), side < 0 ? of_bound : 0);
      store(bound_field(i, true), on_own_side(i), side > 0 ? of_bound : 0);
    });
    if (!request_.results[Field::constraints].data && !request_.results[Field::quadratic].data) return;
    const double* z = equations.point;
    view.team.for_each_item(structure.lines, [&](const auto& part, int j) {
      if (view.is_row(j)) return;
      part.for_each(structure.starts[j], structure.starts[j + 1], [&](int k) {
        const std::int32_t i = structure.indices[k];
        const double both = -(adjoint[i] * z[j] + z[i] * adjoint[j]);
        if (view.is_row(i)) return store(Field::constraints, structure.sources[k], both);
        const std::int32_t place = structure.sources[k] - structure.constraint_entries;
        store(Field::quadratic, place, structure.mirrors[place] < 0 ? 0 : 0.5 * structure.sign * both);
      });
    });
  }

  const Request& request_;
  std::int64_t scenario_;
};

}  // namespace halcone::implicit
