// The backward errors of verify/backward_error.hpp, as a team finds them for both sides of a scenario at
// once.
#pragma once

#include "solver/tables/scenario_view.hpp"

namespace halcone::tensors {

template <class Team>
class TeamBackwardErrors {
 public:
  HALCONE_HOST_DEVICE TeamBackwardErrors(const tables::ScenarioView<Team>& scenario, tables::Room& room)
      : view_(scenario),
        shares_(room.take(view_.size)),
        balanced_(room.take(view_.size)),
        balanced_terms_(room.take(view_.size)),
        balanced_excess_(room.take(view_.size)) {}

  /// `values` are the rows' activities, less their apexes, and the reduced costs. `excess` is that less its
  /// projection.
  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE void measure(const double* values, const double* excess,
                                                       const double* terms) const {
    view_.for_each(view_.size, [&](int i) {
      shares_[i] = view_.in_cone(i) || excess[i] == 0 ? 0 : std::fabs(excess[i]) / terms[i];
      balanced_[i] = balanced_terms_[i] = 0;
    });
    measure_cones(excess, terms);
    view_.for_each_cone(
        [&](const auto& part, const tables::PlacedCone& cone) { balance(part, cone, values, terms); });
    if (!(view_.team.max(0, view_.size, [&](int i) { return balanced_terms_[i]; }) > 0)) return;
    view_.for_each(view_.size, [&](int i) { balanced_excess_[i] = balanced_[i]; });
    view_.project(balanced_excess_, true);
    view_.for_each(view_.size, [&](int i) { balanced_excess_[i] = balanced_[i] - balanced_excess_[i]; });
    measure_cones(balanced_excess_, balanced_terms_);
  }

  /// Among these entries. It is infinite if any is not a number.
  HALCONE_HOST_DEVICE double worst(int begin, int end) const {
    const double share = view_.team.max(begin, end, [&](int i) { return shares_[i]; });
    return std::isnan(share) ? infinity : larger(share, 0);
  }

 private:
  HALCONE_OUT_OF_LINE HALCONE_HOST_DEVICE void measure_cones(const double* excess,
                                                             const double* terms) const {
    view_.for_each_cone([&](const auto& part, const tables::PlacedCone& cone) {
      constexpr double rounding = 1e-14;  // of the projection
      const int begin = cone.start;
      const int end = begin + cone.size;
      const double largest = part.max(begin, end, [&](int i) { return std::fabs(excess[i]); });
      if (largest <= rounding * part.max(begin, end, [&](int i) { return terms[i]; })) return;
      const auto normal = [&](int i) { return std::fabs(excess[i]) / largest; };
      const double distance = part.sum(begin, end, [&](int i) { return normal(i) * std::fabs(excess[i]); });
      const double reach = part.sum(begin, end, [&](int i) { return normal(i) * terms[i]; });
      if (part.leads()) shares_[begin] = kernels::Largest{}(shares_[begin], distance / reach);
    });
  }

  /// If the terms of the cone's heads are of unlike size, applies the map of core/cone_maps.hpp that evens
  /// them out.
  template <class Part>
  HALCONE_HOST_DEVICE void balance(const Part& part, const tables::PlacedCone& cone, const double* values,
                                   const double* terms) const {
    constexpr double unlike = 100;
    constexpr double least_size = 1e-100;
    const ConeKind kind = cone.dual_kind;
    if (kind == ConeKind::second_order) return;
    const bool semidefinite = kind == ConeKind::semidefinite;
    const int heads = cone.heads > 0 ? cone.heads : 2;
    const auto place = [&](int row, int column) {
      return cone.start + static_cast<int>(kernels::SemidefiniteCone::position(heads, row, column));
    };
    const auto head = [&](int k) {
      return semidefinite ? place(k, k) : cone.start + (kind == ConeKind::dual_exponential ? 2 * k : k);
    };
    const double largest = part.max(0, heads, [&](int k) { return terms[head(k)]; });
    if (!(largest > -unlike * part.max(0, heads, [&](int k) { return -terms[head(k)]; }))) return;
    const auto log_size = [&](int k) { return std::log(larger(terms[head(k)] / largest, least_size)); };
    const auto scale = [&](int i, double factor) {
      balanced_[i] = factor * values[i];
      balanced_terms_[i] = factor * terms[i];
    };

    if (kind == ConeKind::exponential || kind == ConeKind::dual_exponential) {
      if (!part.leads()) return;
      const double shear = log_size(0) - log_size(1);
      for (int k = 0; k < 3; ++k) scale(cone.start + k, k == 0 ? std::exp(-shear) : 1);
      const int sheared = cone.start + (kind == ConeKind::exponential ? 2 : 1);
      balanced_[sheared] -= shear * values[head(1)];
      balanced_terms_[sheared] += std::fabs(shear) * terms[head(1)];
      return;
    }
    const bool weighted = kind == ConeKind::power || kind == ConeKind::dual_power;
    const double* exponents = view_.structure.exponents + cone.first_exponent + 1;
    const double mean =
        part.sum(0, heads, [&](int k) { return log_size(k) * (weighted ? exponents[k] : 1.0 / heads); });
    part.for_each(0, semidefinite ? heads * heads : cone.size, [&](int k) {
      if (!semidefinite) return scale(cone.start + k, k < heads ? std::exp(mean - log_size(k)) : 1);
      const int row = k % heads;
      const int column = k / heads;
      if (row >= column) scale(place(row, column), std::exp(mean - 0.5 * (log_size(row) + log_size(column))));
    });
  }

  const tables::ScenarioView<Team>& view_;
  double *shares_, *balanced_, *balanced_terms_, *balanced_excess_;
};

}  // namespace halcone::tensors
