// Semidefinite blocks that change as the iterates of a converging method do.
#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include <halcone/kernels/projection.hpp>

#include "kernels/cones/semidefinite.hpp"
#include "tests/support/test.hpp"

namespace halcone::test {

/// It has about `few` eigenvalues of the sign of `scale`, and one of those changes sign along the way.
inline std::vector<double> drifting_block(int order, int few, double scale, int iterate) {
  const double time = 1 - std::pow(0.6, iterate);
  std::vector<double> packed;
  for (int j = 0; j < order; ++j) {
    for (int i = j; i < order; ++i) {
      const double coupling = std::sin(0.7 * i * i + 1.3 * j * j + 2.9 * i * j + 0.2 * time) / order;
      const double diagonal = j == 0 ? 0.2 * time - 0.1 : j < few ? 3.0 + j % 7 : -1 - 0.3 * (j % 5);
      packed.push_back(scale * (i == j ? diagonal : std::numbers::sqrt2 * coupling));
    }
  }
  return packed;
}

inline double distance_in_units(const std::vector<double>& a, const std::vector<double>& b, double unit) {
  double squares = 0;
  for (std::size_t i = 0; i < a.size(); ++i) squares += std::pow((a[i] - b[i]) / unit, 2);
  return std::sqrt(squares);
}

using IterateProjector = std::function<std::vector<double>(std::vector<double> values, bool inside)>;

/// Checks what `project_iterate` promises, for a projector that is new or has just forgotten. Returns the
/// last result.
inline std::vector<double> check_iterates(const IterateProjector& project, int order, int few, double scale) {
  constexpr int iterates = 5;
  const std::vector<Cone> cones{{ConeKind::semidefinite, 0, order * (order + 1) / 2}};
  kernels::CpuProjector reference(cones);
  const auto exactly = [&](std::vector<double> values) {
    reference.project(values.data());
    return values;
  };
  const double rounding = 1e-11 * order;
  std::vector<double> before, result;
  for (int iterate = 0; iterate < iterates; ++iterate) {
    const std::vector<double> block = drifting_block(order, few, scale, iterate);
    const double change = iterate == 0 ? 0 : distance_in_units(block, before, scale);
    result = project(block, iterate == iterates - 1);
    CAPTURE(order, few, scale, iterate);
    CHECK(distance_in_units(result, exactly(block), scale) <= change / 3 + rounding);
    before = block;
  }
  CAPTURE(order, few, scale);
  CHECK(distance_in_units(result, exactly(result), scale) <= rounding);
  return result;
}

}  // namespace halcone::test
