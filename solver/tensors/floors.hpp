// The floors of the componentwise rule, as a team finds them from one scenario's data. This follows the
// host's verify/floors.cpp and verify/size_fit.cpp step by step, and those give the reasons. A test holds the
// two together.
#pragma once

#include <numbers>

#include "solver/tensors/meant_matrix.hpp"

namespace halcone::tensors {

/// The least-squares fit of a size to each variable and row, on logarithms.
template <class Team>
class TeamSizeFit {
 public:
  HALCONE_HOST_DEVICE TeamSizeFit(const tables::ScenarioView<Team>& scenario, const MeantMatrix<Team>& matrix,
                                  tables::Room& room)
      : view_(scenario),
        matrix_(matrix),
        counts_(room.take(view_.size)),
        log_sums_(room.take(view_.size)),
        stated_(room.take(view_.size)),
        diagonal_(room.take(view_.size)),
        residual_(room.take(view_.size)),
        direction_(room.take(view_.size)),
        image_(room.take(view_.size)) {}

  /// Must come first.
  HALCONE_HOST_DEVICE void count_entries() const {
    view_.fold_lines(
        kernels::Sum{}, [&](int i, int k) { return matrix_.counts(i, k); },
        [&](int i, double n) { counts_[i] = n; });
    view_.fold_lines(
        kernels::Sum{}, [&](int i, int k) { return matrix_.counts(i, k) ? rough_log(view_.values[k]) : 0; },
        [&](int i, double sum) { log_sums_[i] = sum; });
  }

  /// The entries that are sums of terms are the rows if `of_rows`, and otherwise the reduced costs. A stated
  /// size of 0 stands for none.
  HALCONE_HOST_DEVICE void solve(bool of_rows, const double* stated, double* sizes) const {
    constexpr double decade = 2.3;
    double* logs = sizes;
    view_.for_each(view_.size, [&](int i) {
      stated_[i] = is_normal(stated[i]) ? rough_log(stated[i]) : no_value;
      logs[i] = direction_[i] = 0;
    });
    shift_to_fit(logs, false);
    refit(logs, of_rows, false);
    shift_to_fit(logs, false);
    const int refits = work() < most_work / 100 ? 3 : 0;
    for (int round = 0; round <= refits; ++round) {
      if (!(view_.team.max(0, view_.size, [&](int i) { return stated_[i] < logs[i] - decade; }) > 0)) break;
      if (round < refits) refit(logs, of_rows, true);
      shift_to_fit(logs, true);
    }
    view_.for_each(view_.size, [&](int i) { sizes[i] = std::exp(Interval{-340, 340}.clamp(logs[i])); });
  }

 private:
  static constexpr std::int64_t most_work = 30'000'000;

  HALCONE_HOST_DEVICE std::int64_t work() const { return view_.size + view_.structure.constraint_entries; }

  HALCONE_HOST_DEVICE static double rough_log(double value) {
    int exponent = 0;
    const double fraction = 2 * std::frexp(std::fabs(value), &exponent) - 1;
    return std::numbers::ln2 * (exponent - 1 + fraction + 0.346 * fraction * (1 - fraction));
  }

  HALCONE_HOST_DEVICE static double weight_of(double misfit, bool discount) {
    return std::isnan(misfit) ? 0 : discount && misfit > 0 ? 1e-3 : 1;
  }

  /// Leaves the product in `image_`.
  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE void apply_normal_matrix(const double* logs) const {
    view_.fold_lines(
        kernels::Sum{},
        [&](int i, int k) { return matrix_.counts(i, k) ? logs[view_.structure.indices[k]] : 0; },
        [&](int i, double neighbours) { image_[i] = diagonal_[i] * logs[i] - neighbours; });
    view_.for_each_cone([&](const auto& part, const tables::PlacedCone& cone) {
      const double mean =
          part.sum(cone.start, cone.start + cone.size, [&](int i) { return logs[i]; }) / cone.size;
      part.for_each(cone.start, cone.start + cone.size, [&](int i) { image_[i] += logs[i] - mean; });
    });
  }

  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE void shift_to_fit(double* logs, bool discount) const {
    double shift = 0;
    for (int round = 0; round < (discount ? 4 : 1); ++round) {
      const auto weight = [&](int i) { return weight_of(stated_[i] - logs[i] - shift, discount); };
      const double weights = view_.team.sum(0, view_.size, weight);
      const double misfits = view_.team.sum(
          0, view_.size, [&](int i) { return weight(i) > 0 ? weight(i) * (stated_[i] - logs[i]) : 0; });
      if (weights > 0) shift = misfits / weights;
    }
    view_.for_each(view_.size, [&](int i) { logs[i] += shift; });
  }

  /// Weighs the stated sizes afresh, and takes conjugate gradients.
  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE void refit(double* logs, bool of_rows, bool discount) const {
    view_.for_each(view_.size, [&](int i) {
      const double weight = weight_of(stated_[i] - logs[i], discount);
      diagonal_[i] = counts_[i] + weight;
      residual_[i] = (view_.is_row(i) == of_rows ? log_sums_[i] : -log_sums_[i]) +
                     (weight > 0 ? weight * stated_[i] : 0);
    });
    apply_normal_matrix(logs);
    view_.for_each(view_.size, [&](int i) { residual_[i] -= image_[i]; });

    constexpr double accuracy = 0.02;
    const std::int64_t affordable = most_work / (1 + work());
    const auto rounds = static_cast<int>(Interval{3, 300}.clamp(static_cast<double>(affordable)));
    const auto correction = [&](int i) { return residual_[i] / (diagonal_[i] + 1); };
    double last_square = infinity;
    for (int round = 0; round < rounds; ++round) {
      if (view_.team.max(0, view_.size, [&](int i) { return std::fabs(correction(i)); }) <= accuracy) break;
      const double square =
          view_.team.sum(0, view_.size, [&](int i) { return residual_[i] * correction(i); });
      view_.for_each(view_.size,
                     [&](int i) { direction_[i] = correction(i) + square / last_square * direction_[i]; });
      last_square = square;
      apply_normal_matrix(direction_);
      const double step =
          square / view_.team.sum(0, view_.size, [&](int i) { return image_[i] * direction_[i]; });
      if (!is_normal(step)) break;
      view_.for_each(view_.size, [&](int i) {
        logs[i] += step * direction_[i];
        residual_[i] -= step * image_[i];
      });
    }
  }

  const tables::ScenarioView<Team>& view_;
  const MeantMatrix<Team>& matrix_;
  double *counts_, *log_sums_, *stated_, *diagonal_, *residual_, *direction_, *image_;
};

template <class Team>
class TeamFloors {
 public:
  HALCONE_HOST_DEVICE TeamFloors(const tables::ScenarioView<Team>& scenario, tables::Room& room)
      : of_entries(room.take(scenario.size)),
        view_(scenario),
        matrix_(scenario, room),
        fit_(scenario, matrix_, room),
        stated_(room.take(view_.size)),
        sizes_(room.take(view_.size)),
        curvatures_(room.take(view_.size)),
        sensitivities_(room.take(view_.size)) {}

  /// For a scenario in which no whole row or column may be noise.
  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE void find() {
    const Team& team = view_.team;
    matrix_.find_noise();
    fit_.count_entries();
    view_.fold_lines(
        kernels::Largest{},
        [&](int i, int k) { return view_.structure.indices[k] == i ? std::fabs(view_.values[k]) : 0; },
        [&](int i, double curvature) { curvatures_[i] = curvature; });
    const auto noise_beside = [](double largest) { return 1e-14 * Interval{0, 10}.clamp(largest); };
    const double bound_noise = noise_beside(
        team.max(0, view_.size, [&](int i) { return view_.bounds(i).largest_finite_magnitude(); }));
    const double cost_noise =
        noise_beside(team.max(0, view_.variables, [&](int j) { return std::fabs(view_.cost(j)); }));
    const auto cost = [&](int j) {
      return std::fabs(view_.cost(j)) > cost_noise ? std::fabs(view_.cost(j)) : 0;
    };

    const double largest_stated = team.max(0, view_.size, [&](int i) {
      const auto real = [&](double bound) { return std::fabs(bound) > bound_noise ? bound : 0; };
      stated_[i] =
          Interval{real(view_.bounds(i).lower), real(view_.bounds(i).upper)}.least_stated_magnitude();
      if (stated_[i] == 0 && curvatures_[i] != 0) stated_[i] = cost(i) / curvatures_[i];
      return stated_[i];
    });
    find_along(true);

    view_.for_each(view_.size, [&](int i) {
      stated_[i] = view_.is_row(i) ? 0 : cost(i) != 0 ? cost(i) : curvatures_[i] * sizes_[i];
    });
    const auto term = [&](int j) { return stated_[j] * sizes_[j]; };
    const double terms = team.sum(0, view_.variables, [&](int j) { return is_normal(term(j)); });
    const double reciprocals =
        team.sum(0, view_.variables, [&](int j) { return is_normal(term(j)) ? 1 / term(j) : 0; });
    of_objective = (largest_stated > 0 ? objective_share : 1) * larger(terms, 1) / reciprocals;
    find_along(false);
  }

  double* of_entries;
  double of_objective = 0;

 private:
  static constexpr double usual_share = 1e-2;
  static constexpr double least_share = 1e-8;
  static constexpr double neighbour_multiple = 100;
  static constexpr double objective_share = 1e-6;

  /// Sets one side's floors, and leaves the other's sizes in `sizes_`.
  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE void find_along(bool of_rows) const {
    const auto reciprocal = [](double size) { return size > 0 ? 1 / size : 0; };
    const std::int32_t* indices = view_.structure.indices;
    fit_.solve(of_rows, stated_, sizes_);
    view_.fold_lines(
        kernels::Largest{},
        [&](int i, int k) {
          return matrix_.counts(i, k) ? std::fabs(view_.values[k]) * reciprocal(stated_[indices[k]]) : 0;
        },
        [&](int i, double largest) {
          sensitivities_[i] = larger(largest, reciprocal(stated_[i]));
          if (view_.is_row(i) != of_rows && sensitivities_[i] > 0)
            sizes_[i] = smaller(sizes_[i], neighbour_multiple / sensitivities_[i]);
        });
    view_.fold_lines(
        kernels::Largest{},
        [&](int i, int k) {
          return matrix_.counts(i, k) ? sensitivities_[indices[k]] / std::fabs(view_.values[k]) : 0;
        },
        [&](int i, double largest) {
          if (view_.is_row(i) != of_rows) return;
          double floor = usual_share * sizes_[i];
          if (stated_[i] > 0) floor = smaller(floor, stated_[i]);
          if (reciprocal(largest) > 0) floor = smaller(floor, neighbour_multiple / largest);
          of_entries[i] = larger(floor, least_share * sizes_[i]);
        });
  }

  const tables::ScenarioView<Team>& view_;
  MeantMatrix<Team> matrix_;
  TeamSizeFit<Team> fit_;
  double *stated_, *sizes_, *curvatures_, *sensitivities_;
};

}  // namespace halcone::tensors
