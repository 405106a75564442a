// Chooses each entry's scale, and so its step size. The matrix itself is never changed.
//
// While this runs, a side's scales are doubles in its `change` vector.
#pragma once

#include <optional>

#include <halcone/kernels/norms.hpp>

#include "solver/backend/lanczos.hpp"
#include "solver/backend/objective.hpp"

namespace halcone {

enum class Pass { geometric, ruiz, pock_chambolle };

/// Equilibrates one side. A cone keeps its shape only if its entries share a scale, so their norms are pooled.
template <class Executor>
struct SideScaler {
  SideScaler(Executor& on, Side<Executor>& scaled)
      : executor(on),
        side(scaled),
        scales(side.change.data()),
        norms(side.product.data()),
        cone_norms(executor.make_norms(segments())),
        cone_of(executor.template upload<std::int32_t>(cone_indices())),
        largest(executor.template zeros<double>(side.domain.cones.size())),
        typical(executor.template zeros<double>(side.domain.cones.size())) {
    executor.template assign<double>(side.change, std::vector<double>(side.size, 1.0));
  }

  std::vector<kernels::Segment> segments() const {
    std::vector<kernels::Segment> result;
    for (const Cone& cone : side.domain.cones) result.push_back({cone.start, cone.size});
    return result;
  }

  std::vector<std::int32_t> cone_indices() const {
    std::vector<std::int32_t> result(side.domain.cones.empty() ? 0 : side.size, -1);
    std::int32_t index = 0;
    for (const Cone& cone : side.domain.cones) std::fill_n(result.begin() + cone.start, cone.size, index++);
    return result;
  }

  /// Sets `norms` to those of the scaled matrix's rows, but for the factor of their own scales.
  void measure(Pass pass, const double* other_scales) {
    if (pass == Pass::pock_chambolle) {
      return executor.template reduce_rows<kernels::MagnitudeSum>(side.matrix, other_scales, norms);
    }
    executor.template reduce_rows<kernels::LargestMagnitude>(side.matrix, other_scales, norms);
    if (pass == Pass::ruiz) return;
    double* reciprocals = side.work.data();
    double* result = norms;
    executor.template reduce_rows<kernels::LargestReciprocal>(side.matrix, other_scales, reciprocals);
    executor.for_each(side.size, [=] HALCONE_HOST_DEVICE(std::int64_t i) {
      if (result[i] > 0) result[i] = std::sqrt(result[i] / reciprocals[i]);
    });
  }

  /// Counts Q's rows in with the matrix's. Q is first brought to the matrix's size, since the objective's
  /// units are arbitrary.
  void include(Pass pass, CoupledQuadratic<Executor>& quadratic) {
    double* extra = quadratic.product.data();
    double* result = norms;
    const double* own = scales;
    executor.template reduce_rows<kernels::LargestMagnitude>(quadratic.matrix, own, extra);
    typename Executor::template Mailbox<NormTotals> entries;
    executor.reduce(side.size, [=] HALCONE_HOST_DEVICE(std::int64_t i, NormTotals & totals) { totals.add(extra[i] * own[i]); }, entries);
    executor.wait();
    const double weight = 1 * std::pow((*entries).largest > 0 ? 1 / (*entries).largest : 0, 1);
    const bool sums = pass == Pass::pock_chambolle;
    if (sums) executor.template reduce_rows<kernels::MagnitudeSum>(quadratic.matrix, own, extra);
    executor.for_each(side.size, [=] HALCONE_HOST_DEVICE(std::int64_t i) {
      result[i] = sums ? result[i] + weight * extra[i] : larger(result[i], weight * extra[i]);
    });
  }

  void rescale(Pass pass) {
    const bool pooled = !side.domain.cones.empty();
    if (pooled) {
      executor.norms(cone_norms, kernels::SegmentNorm::infinity, norms, largest.data());
      executor.norms(cone_norms, kernels::SegmentNorm::root_mean_square, norms, typical.data());
    }
    const double share_of_largest = pass == Pass::pock_chambolle ? 0.25 : 0.5;
    const std::int32_t* cone = cone_of.data();
    const double* cone_largest = largest.data();
    const double* cone_typical = typical.data();
    const double* entry_norms = norms;
    double* result = scales;
    executor.for_each(side.size, [=] HALCONE_HOST_DEVICE(std::int64_t i) {
      double norm = entry_norms[i];
      if (pooled && cone[i] >= 0 && cone_typical[cone[i]] > 0) {
        norm = cone_typical[cone[i]] * std::pow(cone_largest[cone[i]] / cone_typical[cone[i]], share_of_largest);
      }
      if (!(norm > 0)) return;
      const double scale = pass == Pass::geometric ? 1 / norm : std::sqrt(result[i] / norm);
      result[i] = Interval{1e-30, 1e30}.clamp(scale);  // within a float's range
    });
  }

  /// Scales are stored as floats: rounding them changes no solution, and saves traffic on every step.
  void store() {
    auto rounded = executor.template zeros<float>(side.size);
    float* to = rounded.data();
    double* from = scales;
    executor.for_each(side.size, [=] HALCONE_HOST_DEVICE(std::int64_t i) { from[i] = to[i] = static_cast<float>(from[i]); });
    side.scale = {executor, executor.download(rounded)};
  }

  Executor& executor;
  Side<Executor>& side;
  double* scales;
  double* norms;
  typename Executor::Norms cone_norms;
  ArrayOn<Executor, std::int32_t> cone_of;
  ArrayOn<Executor> largest, typical;
};

/// Returns false if `deadline` passes first.
template <class Executor>
bool equilibrate(Executor& executor, Side<Executor>& variables, Side<Executor>& rows,
                 Objective<Executor>& objective, Deadline deadline) {
  const int geometric_passes = 0;
  const int ruiz_passes = 10;
  SideScaler columns_scaler(executor, variables);
  SideScaler rows_scaler(executor, rows);
  for (int done = 0; done < geometric_passes; ++done) {
    if (has_passed(deadline)) return false;
    rows_scaler.measure(Pass::geometric, columns_scaler.scales);
    rows_scaler.rescale(Pass::geometric);
    columns_scaler.measure(Pass::geometric, rows_scaler.scales);
    columns_scaler.rescale(Pass::geometric);
  }
  for (int done = 0; done < ruiz_passes + 1; ++done) {
    if (has_passed(deadline)) return false;
    const Pass pass = done < ruiz_passes ? Pass::ruiz : Pass::pock_chambolle;
    rows_scaler.measure(pass, columns_scaler.scales);
    columns_scaler.measure(pass, rows_scaler.scales);
    if (objective.coupled) columns_scaler.include(pass, *objective.coupled);
    rows_scaler.rescale(pass);
    columns_scaler.rescale(pass);
  }
  columns_scaler.store();
  rows_scaler.store();
  return true;
}

template <class Executor>
void apply_scales(Executor& executor, Side<Executor>& side, int power, const double* from, double* to) {
  const auto scale = side.scale.view();
  executor.for_each(side.size, [=] HALCONE_HOST_DEVICE(std::int64_t i) {
    const double factor = scale(i);
    to[i] = from[i] * (power == 1 ? factor : factor * factor);
  });
}

/// The norm of the scaled cost or bounds.
template <class Executor>
double scaled_length(Executor& executor, Side<Executor>& side, kernels::CompactView<double> lower,
                     kernels::CompactView<double> upper) {
  const auto scale = side.scale.view();
  typename Executor::template Mailbox<NormTotals> result;
  executor.reduce(side.size, [=] HALCONE_HOST_DEVICE(std::int64_t i, NormTotals & totals) {
    totals.add(scale(i) * Interval{lower(i), upper(i)}.largest_finite_magnitude());
  }, result);
  executor.wait();
  return (*result)[Norm::l2];
}

template <class Executor>
std::optional<ScaledNorms> scaled_norms(Executor& executor, Side<Executor>& variables, Side<Executor>& rows,
                                        Objective<Executor>& objective, Deadline deadline) {
  constexpr double accuracy = 1e-4;  // well inside the margin that the step size leaves
  Side<Executor>& small = rows.size <= variables.size ? rows : variables;
  Side<Executor>& large = rows.size <= variables.size ? variables : rows;
  const auto gram = [&](const double* from, double* to) {
    apply_scales(executor, small, 1, from, small.work.data());
    executor.template reduce_rows<kernels::Product>(large.matrix, small.work.data(), large.work.data());
    apply_scales(executor, large, 2, large.work.data(), large.work.data());
    executor.template reduce_rows<kernels::Product>(small.matrix, large.work.data(), to);
    apply_scales(executor, small, 1, to, to);
  };
  const auto quadratic = [&](const double* from, double* to) {
    apply_scales(executor, variables, 1, from, variables.work.data());
    objective.coupled->multiply(executor, variables.work.data(), to);
    apply_scales(executor, variables, 1, to, to);
  };
  const auto of_gram = largest_eigenvalue(executor, small.size, gram, accuracy, deadline);
  const auto of_quadratic =
      largest_eigenvalue(executor, objective.coupled ? variables.size : 0, quadratic, accuracy, deadline);
  if (!of_gram || !of_quadratic) return std::nullopt;
  return ScaledNorms{std::sqrt(larger(0, *of_gram)), std::sqrt(larger(0, *of_quadratic)),
                     scaled_length(executor, variables, objective.cost.view(), objective.cost.view()),
                     scaled_length(executor, rows, rows.lower.view(), rows.upper.view())};
}

}  // namespace halcone
