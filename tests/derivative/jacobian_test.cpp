#include <cmath>
#include <random>

#include <halcone/kernels/projection.hpp>

#include "kernels/batch/host_team.hpp"
#include "kernels/cones/exponential_jacobian.hpp"
#include "kernels/cones/list.hpp"
#include "kernels/cones/power_jacobian.hpp"
#include "kernels/cones/second_order_jacobian.hpp"
#include "kernels/cones/semidefinite_jacobian.hpp"
#include "tests/support/test.hpp"

using namespace halcone;
using namespace halcone::kernels;

namespace {

struct OneCone {
  ConeKind kind;
  int size;
  std::vector<double> exponents;

  std::vector<double> project(std::vector<double> point) const {
    const PowerWeights weights = exponents.empty() ? PowerWeights{} : PowerWeights{exponents};
    CpuProjector(std::vector<Cone>{{kind, 0, size, exponents.empty() ? -1 : 0}}, weights, 1)
        .project(point.data());
    return point;
  }

  /// Multiplies `change` by the Jacobian at `point`, and returns the distance from a kink.
  template <class Team>
  double apply_jacobian(const Team& team, std::vector<double> point, std::vector<double>& change) const {
    std::vector<double> diagonal(size), normal(size), bend(size);
    if (kind == ConeKind::semidefinite) {
      const int order = SemidefiniteCone::order(size);
      std::vector<double> room(SemidefiniteSpectrum::room_size(order));
      const SemidefiniteSpectrum spectrum(order, room.data());
      spectrum.project(team, point.data());
      const double margin = spectrum.measure(team, diagonal.data());
      for (double& entry : diagonal) entry = 1 / std::sqrt(1 + entry);
      for (const bool transposed : {true, false})
        spectrum.apply(team, diagonal.data(), transposed, 1, change.data(), change.data());
      return margin;
    }
    std::vector<double> projection = project(point), ones(size, 1);
    Contact contact{point.data(),
                    projection.data(),
                    normal.data(),
                    diagonal.data(),
                    size,
                    exponents.data(),
                    static_cast<int>(exponents.size())};
    double margin = 0;
    const auto measure = [&](auto shape) { margin = contact.measure(SoloTeam{}, shape); };
    if (kind == ConeKind::second_order) measure(EitherSecondOrderCone{1});
    if (kind == ConeKind::rotated_second_order) measure(EitherSecondOrderCone{2});
    with_root_search_shape(kind, measure);
    const JacobianFactor factor{diagonal.data(), normal.data(), bend.data(), size};
    factor.form(SoloTeam{}, projection.data());
    for (const bool transposed : {true, false})
      factor.apply(SoloTeam{}, transposed, ones.data(), change.data(), change.data());
    return margin;
  }

  void check_against_differences(const std::vector<double>& point, const std::vector<double>& change,
                                 double step, double tolerance) const {
    const auto moved = [&](double length) {
      std::vector<double> sum = point;
      for (int i = 0; i < size; ++i) sum[i] += length * change[i];
      return project(sum);
    };
    // A SoloTeam decomposes a matrix as the GPU's teams do.
    std::vector<double> by_any_team = change, by_host = change;
    const double margin = apply_jacobian(SoloTeam{}, point, by_any_team);
    apply_jacobian(HostPart{}, point, by_host);
    REQUIRE(margin >= 0);
    if (margin < 1e-3) return;
    const std::vector<double> ahead = moved(step), behind = moved(-step);
    double error = 0;
    for (int i = 0; i < size; ++i) {
      const double slope = (ahead[i] - behind[i]) / (2 * step);
      error += std::fabs(by_any_team[i] - slope) + std::fabs(by_host[i] - slope);
    }
    CAPTURE(kind, point);
    REQUIRE(error <= tolerance * size);
  }
};

}  // namespace

TEST_CASE("each cone's Jacobian agrees with central differences of its projection") {
  using enum ConeKind;
  std::mt19937 bits(1);
  const auto random_vector = [&](int size) {
    std::vector<double> values(size);
    for (double& value : values) value = static_cast<double>(bits()) * 0x1p-30 - 2;
    return values;
  };
  for (const OneCone& cone : std::vector<OneCone>{{second_order, 1},
                                                  {second_order, 2},
                                                  {second_order, 5},
                                                  {rotated_second_order, 2},
                                                  {rotated_second_order, 4},
                                                  {exponential, 3},
                                                  {dual_exponential, 3},
                                                  {power, 3, {0.3, 0.7}},
                                                  {dual_power, 3, {0.3, 0.7}},
                                                  {power, 6, {0.2, 0.3, 0.5}},
                                                  {dual_power, 6, {0.2, 0.3, 0.5}},
                                                  {power, 2, {0.5, 0.5}},
                                                  {power, 3, {1}},
                                                  {semidefinite, 1},
                                                  {semidefinite, 6},
                                                  {semidefinite, 10},
                                                  {semidefinite, 91}}) {
    for (int trial = 0; trial < (cone.size < 10 ? 100 : 3); ++trial)
      cone.check_against_differences(random_vector(cone.size), random_vector(cone.size), 1e-6, 1e-6);
  }
}

TEST_CASE("on a power cone's face, the exponents decide whether a small tail stays") {
  for (const ConeKind kind : {ConeKind::power, ConeKind::dual_power}) {
    for (const double exponent : {0.1, 0.5, 0.9})
      OneCone{kind, 3, {exponent, 1 - exponent}}.check_against_differences({2, -0.7, 0}, {0.3, 0.4, 1}, 1e-9,
                                                                           1e-5);
  }
}
