// Checks a scenario's data on the device. It passes only what core/validate.hpp would, and leaves the rest to
// the host, which then finds the words for what is wrong.
#pragma once

#include "solver/tensors/meant_matrix.hpp"
#include "solver/tensors/task.hpp"

namespace halcone::tensors {

template <class Team>
class Screen {
 public:
  HALCONE_HOST_DEVICE Screen(const tables::ScenarioView<Team>& scenario, const Task& task, tables::Room& room)
      : view_(scenario),
        task_(task),
        matrix_(scenario, room),
        units_(room.take(view_.size)),
        row_sums_(room.take(view_.size)),
        dense_(room.take(can_factor() ? task.quadratic_order * task.quadratic_order : 0)) {}

  /// Everything but Q's symmetry and convexity.
  HALCONE_HOST_DEVICE Finding check_data() const {
    constexpr double huge = 1e150;
    const double any_fault = view_.team.max(0, view_.size, [&](int i) {
      const Interval bounds = view_.bounds(i);
      const bool sound_bounds = view_.in_cone(i) ? std::isfinite(bounds.lower) && bounds.upper == infinity
                                                 : bounds.lower <= bounds.upper && bounds.lower < infinity &&
                                                       bounds.upper > -infinity;
      return !(sound_bounds && std::isfinite(view_.given_point(i)) &&
               (view_.is_row(i) || std::fabs(view_.cost(i)) < huge));
    });
    const double largest =
        view_.team.max(0, view_.structure.entries(), [&](int k) { return std::fabs(view_.values[k]); });
    return !(any_fault > 0) && largest < huge && matrix_.find_noise() ? Finding::sound : Finding::for_host;
  }

  /// As core/convexity.cpp does, this scales Q to a unit diagonal, and allows each row a share of its sum.
  HALCONE_HOST_DEVICE Finding check_quadratic() const {
    constexpr double rounding = 1e-12;
    constexpr double exact_slack = 1e-11;
    constexpr double file_slack = 1e-5;
    const tables::Structure& structure = view_.structure;
    view_.fold_lines(
        kernels::Sum{}, [&](int i, int k) { return structure.indices[k] == i ? view_.values[k] : 0; },
        [&](int i, double diagonal) { units_[i] = 1 / std::sqrt(diagonal); });
    view_.fold_lines(
        kernels::Sum{},
        [&](int j, int k) {
          const std::int32_t place = structure.sources[k] - structure.constraint_entries;
          if (place < 0 || view_.values[k] == 0) return 0.0;
          const double* q = view_.data[Field::quadratic];
          const double mirrored = structure.mirrors[place] < 0 ? 0 : q[structure.mirrors[place]];
          const double unit = units_[j] * units_[structure.indices[k]];
          return std::fabs(q[place] - mirrored) * unit <= rounding ? std::fabs(q[place]) * unit : no_value;
        },
        [&](int j, double sum) { row_sums_[j] = sum; });
    const double largest_sum = view_.team.max(0, view_.variables, [&](int j) { return row_sums_[j]; });
    if (largest_sum <= 2 + exact_slack) return Finding::sound;  // The diagonal dominates.
    if (!(largest_sum < infinity) || !can_factor()) return Finding::for_host;
    return is_definite(exact_slack)  ? Finding::sound
           : is_definite(file_slack) ? Finding::nearly_convex
                                     : Finding::for_host;
  }

 private:
  HALCONE_HOST_DEVICE bool can_factor() const { return task_.quadratic_order <= most_cholesky_order; }

  /// By Cholesky's elimination, on the lower triangle.
  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE bool is_definite(double slack) const {
    const tables::Structure& structure = view_.structure;
    const int order = task_.quadratic_order;
    const std::int32_t* places = task_.quadratic_places;
    double* dense = dense_;
    view_.for_each(order * order, [&](int k) { dense[k] = 0; });
    view_.for_each(view_.variables, [&](int j) {
      if (places[j] < 0) return;
      for (std::int32_t k = structure.starts[j];
           k < structure.starts[j + 1] && !view_.is_row(structure.indices[k]); ++k) {
        const std::int32_t i = structure.indices[k];
        if (view_.values[k] != 0)
          dense[places[i] + places[j] * order] = view_.values[k] * units_[i] * units_[j];
      }
      dense[places[j] * (order + 1)] += slack * larger(1, row_sums_[j]);
    });
    for (int k = 0; k < order; ++k) {
      const double pivot = view_.team.max(0, 1, [&](int) { return dense[k * (order + 1)]; });
      if (!(pivot > 0)) return false;
      const int left = order - k - 1;
      view_.for_each(left * left, [=, per_pivot = 1 / pivot](int entry) {
        const int row = k + 1 + entry % left;
        const int column = k + 1 + entry / left;
        if (row >= column)
          dense[row + column * order] -= dense[row + k * order] * dense[column + k * order] * per_pivot;
      });
    }
    return true;
  }

  const tables::ScenarioView<Team>& view_;
  const Task& task_;
  MeantMatrix<Team> matrix_;
  double *units_, *row_sums_, *dense_;
};

}  // namespace halcone::tensors
