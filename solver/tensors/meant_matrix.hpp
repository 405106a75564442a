// A scenario's A without its rounding noise, as a team finds it. The rules are those of core/noise.cpp.
#pragma once

#include "solver/tables/scenario_view.hpp"

namespace halcone::tensors {

template <class Team>
class MeantMatrix {
 public:
  HALCONE_HOST_DEVICE MeantMatrix(const tables::ScenarioView<Team>& scenario, tables::Room& room)
      : view_(scenario), largest_(room.take(scenario.size)) {}

  /// Must come first. Returns false if a whole row or column may be noise, which is for the host to judge.
  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE bool find_noise() const {
    view_.fold_lines(
        kernels::Largest{},
        [&](int i, int k) { return is_constraint(i, k) ? std::fabs(view_.values[k]) : 0; },
        [&](int i, double largest) { largest_[i] = largest; });
    view_.pool(largest_);
    return !(view_.team.max(0, view_.size, [&](int i) { return may_be_noise(largest_[i]); }) > 0);
  }

  /// Whether entry k, in line i of H, is one of A's and is neither 0 nor noise.
  HALCONE_HOST_DEVICE bool counts(int i, int k) const {
    constexpr double noise_share = 1e-13;
    const double size = std::fabs(view_.values[k]);
    if (!is_constraint(i, k) || size == 0) return false;
    return !may_be_noise(size) ||
           size > noise_share * smaller(largest_[i], largest_[view_.structure.indices[k]]);
  }

 private:
  HALCONE_HOST_DEVICE static bool may_be_noise(double size) { return size != 0 && size <= 1e-10; }

  HALCONE_HOST_DEVICE bool is_constraint(int i, int k) const {
    return view_.is_row(i) || view_.is_row(view_.structure.indices[k]);
  }

  const tables::ScenarioView<Team>& view_;
  double* largest_;
};

}  // namespace halcone::tensors
