// Repeated and clustered eigenvalues, which are the hard cases for finding eigenvectors one by one.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>
#include <vector>

#include <halcone/kernels/projection.hpp>

#include "tests/support/test.hpp"

namespace halcone::test {
namespace {

/// Packs H·diag(spectrum)·H, where H = I − weight·uuᵀ is a reflection or the identity.
std::vector<double> packed_matrix(const std::vector<double>& spectrum, const std::vector<double>& u) {
  const long double squares = std::inner_product(u.begin(), u.end(), u.begin(), 0.0L);
  const long double weight = squares > 0 ? 2 / squares : 0;
  long double form = 0;
  for (std::size_t i = 0; i < u.size(); ++i) form += weight * spectrum[i] * u[i] * u[i];
  std::vector<double> packed;
  for (std::size_t j = 0; j < u.size(); ++j) {
    for (std::size_t i = j; i < u.size(); ++i) {
      const long double change = weight * u[i] * u[j] * (form - spectrum[i] - spectrum[j]);
      packed.push_back(static_cast<double>(i == j ? spectrum[i] + change : std::numbers::sqrt2 * change));
    }
  }
  return packed;
}

TEST_CASE("clustered eigenvalues cost a semidefinite projection no accuracy on the CPU") {
  std::mt19937_64 random(1);
  std::normal_distribution<double> normal;
  for (const int order : {12, 15, 16, 31, 70, 125}) {
    const std::vector<Cone> cones{{ConeKind::semidefinite, 0, order * (order + 1) / 2}};
    kernels::CpuProjector projector(cones, {});
    for (const double spread : {0.0, 1e-15, 1e-14, 1e-13, 1e-10, 1e-5}) {
      for (int trial = 0; trial < 12; ++trial) {
        const int clusters = 2 + trial % 4;
        std::vector<double> spectrum(order);
        std::vector<double> positive_part(order);
        std::vector<double> u(order);
        for (int i = 0; i < order; ++i) {
          spectrum[i] = 2.0 * (i % clusters) / (clusters - 1) - 1.0 + spread * normal(random);
          positive_part[i] = std::max(spectrum[i], 0.0);
          u[i] = trial % 3 == 2 ? normal(random) : trial % 3;
        }
        std::vector<double> values = packed_matrix(spectrum, u);
        projector.project(values.data());
        const std::vector<double> expected = packed_matrix(positive_part, u);
        double squared_error = 0.0;
        for (std::size_t i = 0; i < values.size(); ++i) squared_error += std::pow(values[i] - expected[i], 2);
        CAPTURE(order, spread, trial);
        REQUIRE(std::sqrt(squared_error / order) < 3e-14);
      }
    }
  }
}

}  // namespace
}  // namespace halcone::test
