#include <cmath>
#include <memory>

#include <halcone/error.hpp>
#include <halcone/kernels/projection.hpp>

#include "kernels/cones/root_search.hpp"
#include "kernels/cones/team.hpp"
#include "kernels/layout.hpp"
#include "tests/kernels/cone_properties.hpp"
#include "tests/support/test.hpp"

namespace halcone::test {
namespace {

using kernels::CpuProjector;

MakeProjector on_cpu(int threads = 1) {
  return [threads](const ConeLayout& layout) {
    const auto projector = std::make_shared<CpuProjector>(layout.cones, layout.weights, threads);
    return AnyProjector{[projector](std::vector<double> values) {
                          projector->project(values.data());
                          return values;
                        },
                        [projector] { projector->forget(); }};
  };
}

TEST_CASE("the CPU gives the documented projections") { check_known_projections(on_cpu()); }

TEST_CASE("exponential cones meet Moreau's conditions on the CPU") {
  check_moreau(on_cpu(), exponential_layout(5000));
}

TEST_CASE("power cones meet Moreau's conditions on the CPU") { check_moreau(on_cpu(), power_layout(300)); }

TEST_CASE("semidefinite cones meet Moreau's conditions on the CPU") {
  ConeLayout layout;
  for (const int order : {1, 2, 3, 4, 5, 8, 9}) layout.add_semidefinite(order, 100);
  for (const int order : {16, 17, 33}) layout.add_semidefinite(order, 5);
  layout.add_semidefinite(130, 1);
  check_moreau(on_cpu(), layout);
}

TEST_CASE("a mix of cones is projected on the CPU") {
  const ConeLayout layout = mixed_layout(20);
  SECTION("to Moreau's conditions") { check_moreau(on_cpu(), layout); }
  SECTION("at extreme scales") { check_extreme_scales(on_cpu(), layout); }
  SECTION("from any warm start") { check_warm_starts(on_cpu(), layout, 100); }
  SECTION("beside entries that are not finite") { check_non_finite(on_cpu(), layout); }
}

TEST_CASE("projections do not depend on the number of threads") {
  const ConeLayout layout = mixed_layout(300);
  const AnyProjector one = on_cpu(1)(layout);
  const AnyProjector three = on_cpu(3)(layout);
  for (const unsigned seed : {1U, 2U}) {
    const bool same = one.project(random_point(layout, seed)) == three.project(random_point(layout, seed));
    CHECK(same);
  }
}

TEST_CASE("a projector with no cones changes nothing") {
  CHECK(on_cpu()({}).project({-1.0, 2.0}) == std::vector{-1.0, 2.0});
}

TEST_CASE("a root search takes one look from a good guess, and few from none") {
  int looks = 0;
  const auto f = [&](double x) {
    ++looks;
    return kernels::Sample{std::exp(x) - 2.0, std::exp(x), std::exp(x)};
  };
  using kernels::FullSearch;
  CHECK(FullSearch{std::log(2.0) + 1e-6}(f, -1e17, 700.0, 0.0) == Approx(std::log(2.0)).epsilon(1e-15));
  CHECK(looks == 1);
  CHECK(FullSearch{300.0}(f, -1e17, 700.0, 0.0) == Approx(std::log(2.0)).epsilon(1e-15));
  CHECK(looks < 12);
  CHECK(FullSearch{3.0}(f, 1.0, 5.0, 0.0) == 1.0);
}

TEST_CASE("the vectorisable exponential and logarithm match the library's") {
  double worst = 0.0;
  const auto compare = [&](double value, long double exact) {
    worst = kernels::Largest{}(worst, static_cast<double>(std::fabs(value / exact - 1)));
  };
  for (int i = 0; i < 20000; ++i) {
    const double x = -299.99 + 0.0499 * i;
    compare(kernels::plain_exp(x), std::exp(static_cast<long double>(x)));
    const double above = std::exp(x);
    const double below = std::exp(i % 2 == 0 ? -x : x + std::sin(i));
    compare(kernels::log_ratio(above, below), std::log(static_cast<long double>(above) / below));
  }
  CHECK(worst < 2e-15);
  CHECK(kernels::plain_exp(-1e17) == 0.0);
}

TEST_CASE("a bad layout is refused with the cone and the cause") {
  const auto refuses = [](const std::vector<Cone>& cones, const PowerWeights& weights, const char* message) {
    CHECK_THROWS_AS(kernels::validate_cones(cones, weights, 10), InvalidInput);
    CHECK_THROWS_WITH(kernels::validate_cones(cones, weights, 10), ContainsSubstring(message));
  };
  using enum ConeKind;
  refuses({{second_order, 0, 0}}, {}, "cone 0 (second-order) has size 0, but needs at least 1");
  refuses({{rotated_second_order, 0, 1}}, {}, "needs at least 2");
  refuses({{exponential, 0, 3}, {dual_exponential, 3, 4}}, {},
          "cone 1 (dual exponential) has size 4, but needs exactly 3");
  refuses({{semidefinite, 0, 4}}, {}, "not n(n + 1)/2");
  refuses({{power, 0, 3}}, {{1.0}}, "names list -1");
  refuses({{dual_power, 0, 3, 1}}, {{1.0}}, "names list 1");
  refuses({{power, 0, 1, 0}}, {{1.0, 1.0}}, "has size 1, but 2 weights");
  refuses({{power, 0, 3, 0}}, {{}}, "is empty");
  refuses({{power, 0, 3, 0}}, {{1.0, 0.0}}, "must be positive");
  refuses({{power, 0, 3, 0}}, {{1.0, std::nan("")}}, "must be positive");
  refuses({{second_order, -1, 3}}, {}, "before the first entry");
  refuses({{second_order, 0, 3}, {second_order, 2, 3}}, {}, "not overlap");
  refuses({{second_order, 2147483647, 2147483647}}, {}, "only 10 entries");
  refuses({{static_cast<ConeKind>(200), 0, 3}}, {}, "unknown kind 200");
  CHECK_THROWS_AS(CpuProjector(std::vector<Cone>{{exponential, 0, 2}}), InvalidInput);
  CHECK_THROWS_AS(CpuProjector(std::vector<Cone>{{exponential, 2147483646, 3}}), InvalidInput);
}

TEST_CASE("a CUDA projector can be made exactly where there is a GPU") {
  if (kernels::probe_cuda().usable) {
    CHECK_NOTHROW(kernels::CudaProjector(std::span<const Cone>{}));
  } else {
    CHECK_THROWS_AS(kernels::CudaProjector(std::span<const Cone>{}), DeviceError);
  }
}

}  // namespace
}  // namespace halcone::test
