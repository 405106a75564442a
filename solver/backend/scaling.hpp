// Chooses each entry's scale, and so its step size. The matrix itself is never changed.
//
// For any positive weights u on the variables and v on the rows, the steps
//
//   τⱼ = uⱼ / Σᵢ |Aᵢⱼ| vᵢ      σᵢ = vᵢ / Σⱼ |Aᵢⱼ| uⱼ
//
// are safe (Pock and Chambolle's bound). Among these, the distance to a solution, in the norm that governs
// convergence, is least when each weight is its own entry's distance. So the weights start as those that
// equilibrate the matrix, and then follow how far each entry moves between restarts.
#pragma once

#include <optional>

#include "solver/backend/objective.hpp"
#include "solver/backend/side_scaler.hpp"
#include "solver/core/lanczos.hpp"
#include "solver/core/parameters.hpp"

namespace halcone {

template <class Executor>
struct Scaler {
  HALCONE_CONTROL Scaler(Executor& on, Side<Executor>& variables, ConeIndex<Executor>&& variable_cones,
                         Side<Executor>& constraints, ConeIndex<Executor>&& row_cones,
                         Objective<Executor>& minimised)
      : executor(on),
        columns(on, variables, std::move(variable_cones)),
        rows(on, constraints, std::move(row_cones)),
        objective(minimised) {}

  /// Returns false if `deadline` passes first.
  HALCONE_CONTROL bool equilibrate(Deadline deadline, Scaling scaling = Scaling::usual) {
    const int geometric_passes = scaling == Scaling::thorough ? Parameters::thorough_geometric_passes
                                 : scaling == Scaling::usual  ? Parameters::geometric_passes
                                                              : 0;
    columns.start_from_ones();
    rows.start_from_ones();
    for (int pass = 0; pass < geometric_passes + Parameters::ruiz_passes; ++pass) {
      if (out_of_time(executor, deadline)) return false;
      if (pass < geometric_passes) {
        rows.centre(columns);
        columns.centre(rows);
        continue;
      }
      rows.template measure<kernels::LargestMagnitude>(columns);
      columns.template measure<kernels::LargestMagnitude>(rows);
      if (objective.coupled) include_quadratic<kernels::LargestMagnitude>(unit_quadratic_weight());
      rows.equalise();
      columns.equalise();
    }
    columns.keep_as_base();
    rows.keep_as_base();
    if (objective.coupled) {
      norms.quadratic = unit_quadratic_weight();
      measure_quadratic<kernels::MagnitudeSum>();
    }
    set_scales();
    measure_data();
    return estimate_norm(deadline);
  }

  /// The only part of the first scales' choice that reads costs or bounds.
  HALCONE_CONTROL void measure_data() {
    const kernels::CompactView cost = objective.cost.view();
    Side<Executor>& variables = columns.side;
    norms.cost = typical_length(variables, cost, cost, false);
    norms.bounds = typical_length(rows.side, rows.side.lower.view(), rows.side.upper.view(), false);
    if (norms.bounds == 0)
      norms.bounds = typical_length(variables, variables.lower.view(), variables.upper.view(), true);
    if (norms.cost > 0 && norms.bounds > 0) return;

    // The slope of a quadratic is its curvature times the distance, so either gives the other.
    const double curvature = norms.quadratic > 0 ? 1 / norms.quadratic : typical_curvature();
    if (norms.cost == 0) norms.cost = curvature * norms.bounds;
    if (norms.bounds == 0 && curvature > 0) norms.bounds = norms.cost / curvature;
  }

  /// `quadratic_drift` is the squared distance that Q's multiplier has moved.
  HALCONE_CONTROL void adapt(double quadratic_drift, Deadline deadline) {
    columns.even_out_heads(true);
    rows.even_out_heads(false);
    columns.measure_drift();
    rows.measure_drift();
    executor.wait();
    columns.follow_drift();
    rows.follow_drift();
    if (objective.coupled) {
      // Q's rows share one weight, which in the same way balances their multiplier's distance against the
      // variables'.
      constexpr double largest_change = Parameters::largest_weight_change;
      const double of_variables = std::sqrt(measure_quadratic<kernels::MagnitudeSum>().sum);
      const double balanced = std::sqrt(std::fabs(quadratic_drift)) / (rows.typical_drift() * of_variables);
      const Interval allowed{norms.quadratic / largest_change, norms.quadratic * largest_change};
      if (is_normal(balanced)) norms.quadratic = allowed.clamp(balanced);
    }
    set_scales();

    // The bound is 1, and for most matrices nearly tight; once it has been, it is not worth estimating again.
    if (norms.matrix < 1) estimate_norm(deadline);
  }

  struct QuadraticSize {
    double sum = 0;
    double largest = 0;

    HALCONE_HOST_DEVICE void merge(const QuadraticSize& other) {
      sum += other.sum;
      largest = larger(largest, other.largest);
    }
  };

  /// Leaves Q's rows, reduced against the weights, in its `product`, and sizes them up times the weights.
  template <class Reduction>
  HALCONE_CONTROL QuadraticSize measure_quadratic() {
    double* reduced = objective.coupled->product.data();
    const double* scaling_weights = columns.scaling_weights;
    executor.template reduce_rows<Reduction>(objective.coupled->matrix, scaling_weights, reduced);
    const auto add = [=] HALCONE_HOST_DEVICE(std::int64_t j, QuadraticSize & size) {
      size.merge({reduced[j] * scaling_weights[j], reduced[j] * scaling_weights[j]});
    };
    executor.reduce(columns.side.size, add, quadratic_size);
    executor.wait();
    return *quadratic_size;
  }

  /// The objective's units are arbitrary, so at first Q is brought to the size of the equilibrated matrix.
  HALCONE_CONTROL double unit_quadratic_weight() {
    const double largest = measure_quadratic<kernels::LargestMagnitude>().largest;
    return is_normal(largest) ? 1 / largest : 1;
  }

  /// Counts what `measure_quadratic` left in with the variables' norms.
  template <class Reduction>
  HALCONE_CONTROL void include_quadratic(double weight) {
    const double* reduced = objective.coupled->product.data();
    double* result = columns.norms;
    executor.for_each(columns.side.size, [=] HALCONE_HOST_DEVICE(std::int64_t j) {
      result[j] = Reduction::combine(result[j], weight * reduced[j]);
    });
  }

  /// Scales are stored as floats: rounding them changes no solution, and saves traffic on every step.
  HALCONE_CONTROL void set_scales() {
    rows.template measure<kernels::MagnitudeSum>(columns);
    columns.template measure<kernels::MagnitudeSum>(rows);
    if (objective.coupled) include_quadratic<kernels::MagnitudeSum>(norms.quadratic);
    for (SideScaler<Executor>* scaler : {&columns, &rows}) {
      scaler->equalise();
      copy_on(executor, scaler->side.size, scaler->scaling_weights, scaler->side.scale.data());
    }
  }

  /// The length of a side's scaled costs or bounds. A penalty cost, or a bound that stands for infinity, says
  /// nothing of the solution's size, so entries far above the median are capped.
  HALCONE_CONTROL double typical_length(Side<Executor>& side, kernels::CompactView lower,
                                        kernels::CompactView upper, bool divide) {
    const float* scale = side.scale.data();
    double* magnitudes = side.work.data();
    executor.for_each(side.size, [=] HALCONE_HOST_DEVICE(std::int64_t i) {
      const double bound = Interval{lower(i), upper(i)}.least_stated_magnitude();
      magnitudes[i] = divide ? bound / scale[i] : bound * scale[i];
    });
    const double cap = Parameters::outlier_multiple * median_magnitude(side);
    const auto add = [=] HALCONE_HOST_DEVICE(std::int64_t i, NormTotals & totals) {
      totals.add(smaller(magnitudes[i], cap));
    };
    executor.reduce(side.size, add, sums);
    executor.wait();
    return (*sums)[Norm::l2];
  }

  HALCONE_CONTROL double typical_curvature() {
    const float* scale = columns.side.scale.data();
    double* magnitudes = columns.side.work.data();
    const kernels::CompactView curvature = objective.curvature.view();
    executor.for_each(columns.side.size, [=] HALCONE_HOST_DEVICE(std::int64_t j) {
      magnitudes[j] = curvature(j) * scale[j] * scale[j];
    });
    return median_magnitude(columns.side);
  }

  /// Roughly the median of the positive values in the side's `work`, by Weiszfeld's iteration on their
  /// logarithms; 0 if there are none.
  HALCONE_CONTROL double median_magnitude(Side<Executor>& side) {
    constexpr int rounds = 4;
    const double* magnitudes = side.work.data();
    double centre = 0;
    for (int round = 0; round < rounds; ++round) {
      const auto add = [=] HALCONE_HOST_DEVICE(std::int64_t i, WeightedSum & totals) {
        if (!is_normal(magnitudes[i])) return;
        const double log = std::log(magnitudes[i]);
        const double weight = round == 0 ? 1 : 1 / (1 + (log - centre) * (log - centre));
        totals.merge({weight * log, weight});
      };
      executor.reduce(side.size, add, logs);
      executor.wait();
      if ((*logs).weight == 0) return 0;
      centre = (*logs).sum / (*logs).weight;
    }
    return std::exp(centre);
  }

  /// to = from times the side's scales to the given power, 1 or 2.
  HALCONE_CONTROL void apply_scales(Side<Executor>& side, int power, const double* from, double* to) {
    const float* scale = side.scale.data();
    executor.for_each(side.size, [=] HALCONE_HOST_DEVICE(std::int64_t i) {
      const double factor = scale[i];
      to[i] = from[i] * (power == 1 ? factor : factor * factor);
    });
  }

  /// Sets the norm of the scaled matrix, with Q's rows under it. Overwrites the iterate. Returns false if
  /// `deadline` passes first.
  HALCONE_CONTROL bool estimate_norm(Deadline deadline) {
    const bool by_rows = !objective.coupled && rows.side.size_on_all_ranks < columns.side.size_on_all_ranks;
    Side<Executor>& outer = by_rows ? rows.side : columns.side;
    Side<Executor>& inner = by_rows ? columns.side : rows.side;
    const auto gram = [&](const double* from, double* to) {
      apply_scales(outer, 1, from, outer.work.data());
      executor.template reduce_rows<kernels::Product>(inner.matrix, outer.work.data(), inner.work.data());
      apply_scales(inner, 2, inner.work.data(), inner.work.data());
      executor.template reduce_rows<kernels::Product>(outer.matrix, inner.work.data(), to);
      if (auto& coupled = objective.coupled) {
        coupled->multiply(executor, outer.work.data(), coupled->product.data());
        executor.axpy(outer.size, norms.quadratic, coupled->product.data(), to);
      }
      apply_scales(outer, 1, to, to);
    };
    // The estimate errs low, which is the unsafe side, so it gets a margin.
    constexpr double accuracy = 1e-2;
    constexpr double near_bound = 0.8;
    const std::optional<double> square = largest_eigenvalue(
        executor, outer.size, gram, {outer.state.data(), outer.change.data(), outer.product.data()},
        {accuracy, near_bound}, deadline);
    norms.matrix =
        square && *square > 0 && *square < near_bound ? std::sqrt(*square) * (1 + 2 * accuracy) : 1;
    return square.has_value();
  }

  Executor& executor;
  SideScaler<Executor> columns, rows;
  Objective<Executor>& objective;
  ScaledNorms norms;
  typename Executor::template Mailbox<QuadraticSize> quadratic_size;
  typename Executor::template Mailbox<NormTotals> sums;
  typename Executor::template Mailbox<WeightedSum> logs;
};

}  // namespace halcone
