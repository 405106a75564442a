#include "tests/kernels/cone_properties.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <random>
#include <sstream>
#include <string>

#include <halcone/kernels/projection.hpp>

#include "kernels/layout.hpp"
#include "tests/kernels/cone_membership.hpp"
#include "tests/support/test.hpp"

namespace halcone::test {
namespace {

using Vector = std::vector<double>;
using Block = std::vector<long double>;

/// Relative to the input's norm, but for membership of the result, which is relative to its own.
constexpr long double tolerance = 1e-11L;

Block block_of(const Vector& vector, const Cone& cone) {
  return {vector.begin() + cone.start, vector.begin() + cone.start + cone.size};
}

long double dot(const Block& a, const Block& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0L);
}

long double norm(const Block& block) { return std::sqrt(dot(block, block)); }

Block minus(Block a, const Block& b) {
  std::ranges::transform(a, b, a.begin(), std::minus{});
  return a;
}

Vector times(Vector vector, double factor) {
  for (double& entry : vector) entry *= factor;
  return vector;
}

std::string describe(const Cone& cone, const Vector& point) {
  std::ostringstream text;
  text.precision(17);
  text << kernels::cone_name(cone.kind) << " cone of size " << cone.size << ", weights " << cone.weights
       << ", at";
  for (int i = 0; i < std::min(cone.size, 10); ++i) text << ' ' << point[cone.start + i];
  return text.str();
}

/// Requires that `a` and `b`, which are projections of `point`, agree on each of `cones`.
void require_close(std::span<const Cone> cones, const Vector& point, const Vector& a, const Vector& b) {
  for (const Cone& cone : cones) {
    const long double distance = norm(minus(block_of(a, cone), block_of(b, cone)));
    if (!(distance <= tolerance * norm(block_of(point, cone))))
      FAIL(distance << " apart: " << describe(cone, point));
  }
  SUCCEED();
}

/// Projects onto a layout's cones and onto their duals, and requires that the two parts are Moreau's.
class Decomposer {
 public:
  struct Parts {
    Vector cone;
    Vector polar;
  };

  Decomposer(const MakeProjector& make, const ConeLayout& layout)
      : layout_(layout), primal_(make(layout)), dual_(make(dual_of(layout))) {}

  Parts split(const Vector& point) const {
    Parts parts{primal_.project(point), times(dual_.project(times(point, -1.0)), -1.0)};
    for (const Cone& cone : layout_.cones) {
      if (parts.cone[cone.start - 1] != point[cone.start - 1])
        FAIL("a gap changed: " << describe(cone, point));
      const char* const fault =
          find_fault(cone, block_of(point, cone), block_of(parts.cone, cone), block_of(parts.polar, cone));
      if (fault) FAIL(fault << ": " << describe(cone, point));
    }
    SUCCEED();
    return parts;
  }

 private:
  static ConeLayout dual_of(ConeLayout layout) {
    for (Cone& cone : layout.cones) cone.kind = kernels::dual_kind(cone.kind);
    return layout;
  }

  const char* find_fault(const Cone& cone, const Block& point, const Block& part, const Block& polar) const {
    const auto weights = cone.weights < 0 ? std::span<const double>{} : layout_.weights[cone.weights];
    if (!is_in_cone(cone.kind, weights, part, tolerance * norm(part))) return "outside the cone";
    if (!is_in_cone(kernels::dual_kind(cone.kind), weights, minus(Block(cone.size), polar),
                    tolerance * norm(polar))) {
      return "outside the polar cone";
    }
    if (!(norm(minus(minus(point, part), polar)) <= tolerance * norm(point)))
      return "the parts do not add up";
    if (!(std::fabs(dot(part, polar)) <= tolerance * dot(point, point)))
      return "the parts are not orthogonal";
    return nullptr;
  }

  const ConeLayout& layout_;
  AnyProjector primal_;
  AnyProjector dual_;
};

double power_of_ten(std::mt19937& random, double least, double greatest) {
  return std::pow(10.0, std::uniform_real_distribution(least, greatest)(random));
}

/// Sets each cone's entries to `entry(i, factor)`, with one factor from 10^least to 10^greatest for the cone.
Vector by_cone(const ConeLayout& layout, std::mt19937& random, double least, double greatest,
               const std::function<double(int, double)>& entry) {
  Vector point(layout.length, -7.0);
  for (const Cone& cone : layout.cones) {
    const double factor = power_of_ten(random, least, greatest);
    for (int i = cone.start; i < cone.start + cone.size; ++i) point[i] = entry(i, factor);
  }
  return point;
}

}  // namespace

void ConeLayout::add(ConeKind kind, int size, int count, const std::vector<double>& cone_weights) {
  if (!cone_weights.empty()) weights.push_back(cone_weights);
  for (int i = 0; i < count; ++i) {
    cones.push_back(
        {kind, length + 1, size, cone_weights.empty() ? -1 : static_cast<int>(weights.size()) - 1});
    length += size + 1;
  }
}

ConeLayout exponential_layout(int count) {
  ConeLayout layout;
  layout.add(ConeKind::exponential, 3, count);
  layout.add(ConeKind::dual_exponential, 3, count);
  return layout;
}

ConeLayout power_layout(int count) {
  ConeLayout layout;
  for (const ConeKind kind : {ConeKind::power, ConeKind::dual_power}) {
    for (const double share : {0.5, 0.3, 0.99, 1e-4, 1e-12}) layout.add(kind, 3, count, {share, 1.0 - share});
    layout.add(kind, 3, count, {1e300, 1e-300});
    layout.add(kind, 4, count, {5.0});
    layout.add(kind, 2, count, {1.0, 2.0});
    layout.add(kind, 7, count, {1.0, 2.0, 3.0, 400.0});
    layout.add(kind, 90, count / 10 + 1, Vector(50, 1e308));
  }
  return layout;
}

ConeLayout mixed_layout(int count) {
  ConeLayout layout;
  for (int order : {3, 13, 1, 8}) {
    layout.add(ConeKind::rotated_second_order, order + 1, count);
    layout.add(ConeKind::exponential, 3, count);
    layout.add_semidefinite(order, count);
    layout.add(ConeKind::dual_power, order + 2, count, {1.0, 2.0});
    layout.add(ConeKind::second_order, order, count);
    layout.add(ConeKind::power, order + 3, count, {1.0, 2.0, 3.0});
    layout.add(ConeKind::dual_exponential, 3, count);
  }
  return layout;
}

Vector random_point(const ConeLayout& layout, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution normal;
  Vector point(layout.length);
  for (double& entry : point) entry = normal(random);
  return point;
}

void check_moreau(const MakeProjector& make, const ConeLayout& layout) {
  const Decomposer decomposer(make, layout);
  std::mt19937 random(1);
  const Vector normal = random_point(layout, 2);
  const Vector noise = random_point(layout, 3);
  const auto each = [&](double least, double greatest, const std::function<double(int, double)>& entry) {
    return by_cone(layout, random, least, greatest, entry);
  };

  decomposer.split(Vector(layout.length, 0.0));
  decomposer.split(Vector(layout.length, 1.0));
  for (const Vector& point : {
           each(-12, 12, [&](int i, double factor) { return normal[i] * factor; }),
           each(0, 1, [&](int i, double) { return std::copysign(power_of_ten(random, -12, 12), normal[i]); }),
           each(0, 1, [&](int i, double) { return normal[i] * power_of_ten(random, -2, 2); }),
           each(0, 1, [&](int i, double) { return normal[i] * power_of_ten(random, -200, 200); }),
           each(0, 1, [&](int i, double) { return std::trunc(normal[i]); }),
       }) {
    const Decomposer::Parts parts = decomposer.split(point);
    decomposer.split(parts.cone);
    decomposer.split(parts.polar);
    decomposer.split(
        each(-16, 16, [&](int i, double factor) { return parts.cone[i] + factor * parts.polar[i]; }));
    decomposer.split(
        each(-16, -2, [&](int i, double factor) { return parts.cone[i] * (1.0 + factor * noise[i]); }));
    // Sums of points of a cone are, as a rule, inside it.
    const Decomposer::Parts other =
        decomposer.split(each(0, 1, [&](int i, double) { return point[i] * noise[i]; }));
    decomposer.split(
        each(-16, 0, [&](int i, double factor) { return parts.cone[i] + factor * other.cone[i]; }));
    decomposer.split(
        each(-16, 0, [&](int i, double factor) { return parts.polar[i] + factor * other.polar[i]; }));
  }
}

void check_extreme_scales(const MakeProjector& make, const ConeLayout& layout) {
  const AnyProjector projector = make(layout);
  const Vector point = random_point(layout, 4);
  const Vector expected = projector.project(point);
  for (const double factor : {0x1p900, 0x1p-900, 0x1p190, 0x1p-190}) {
    require_close(layout.cones, point, times(projector.project(times(point, factor)), 1.0 / factor),
                  expected);
  }
  const Vector subnormal = projector.project(times(point, 0x1p-1060));
  REQUIRE(std::ranges::all_of(subnormal, [](double entry) { return std::fabs(entry) < 0x1p-1040; }));
}

void check_warm_starts(const MakeProjector& make, const ConeLayout& layout, int steps) {
  const AnyProjector warm = make(layout);
  const AnyProjector cold = make(layout);
  Vector point = random_point(layout, 5);
  for (int step = 0; step < steps; ++step) {
    const Vector move =
        times(random_point(layout, 6 + step), std::pow(1e-12, static_cast<double>(step) / steps));
    std::ranges::transform(point, move, point.begin(), std::plus{});
    cold.forget();
    require_close(layout.cones, point, warm.project(point), cold.project(point));
  }

  const AnyProjector fresh = make(layout);
  warm.forget();
  for (const unsigned seed : {7U, 8U}) {
    const bool repeats =
        warm.project(random_point(layout, seed)) == fresh.project(random_point(layout, seed));
    REQUIRE(repeats);
  }
}

void check_non_finite(const MakeProjector& make, const ConeLayout& layout) {
  const AnyProjector projector = make(layout);
  const Vector point = random_point(layout, 9);
  const Vector expected = projector.project(point);
  std::mt19937 random(10);
  for (const double bad : {std::numeric_limits<double>::quiet_NaN(), HUGE_VAL, -HUGE_VAL}) {
    Vector spoiled = point;
    std::vector<Cone> spared;
    for (std::size_t i = 0; i < layout.cones.size(); ++i) {
      const Cone& cone = layout.cones[i];
      if (i % 2 == 0) {
        spoiled[cone.start + random() % cone.size] = bad;
      } else {
        spared.push_back(cone);
      }
    }
    require_close(spared, point, projector.project(spoiled), expected);
    require_close(layout.cones, point, projector.project(point), expected);
  }
}

void check_against_cpu(const MakeProjector& make, const ConeLayout& layout) {
  const AnyProjector projector = make(layout);
  kernels::CpuProjector cpu(layout.cones, layout.weights);
  for (const unsigned seed : {11U, 12U}) {
    const Vector point = random_point(layout, seed);
    Vector expected = point;
    cpu.project(expected.data());
    require_close(layout.cones, point, projector.project(point), expected);
  }
}

void check_known_projections(const MakeProjector& make) {
  const auto check = [&](ConeKind kind, const Vector& weights, const Vector& point, const Vector& expected) {
    const ConeLayout layout{{{kind, 0, static_cast<int>(point.size()), weights.empty() ? -1 : 0}},
                            weights.empty() ? PowerWeights{} : PowerWeights{weights},
                            static_cast<int>(point.size())};
    require_close(layout.cones, point, make(layout).project(point), expected);
  };
  constexpr double root2 = std::numbers::sqrt2;
  check(ConeKind::second_order, {}, {0, 3, 4}, {2.5, 1.5, 2});
  check(ConeKind::rotated_second_order, {}, {-1, 1, 4}, {1, 2, 2});
  check(ConeKind::exponential, {}, {0, 2, 1}, {1, 1, 0});
  check(ConeKind::dual_exponential, {}, {0, -2, -1}, {1, -1, -1});
  check(ConeKind::power, {1, 3}, {0, -2, 5}, {1, 1, 1});
  check(ConeKind::dual_power, {1, 3}, {0, 2, 5}, {1, 3, 4});
  check(ConeKind::semidefinite, {}, {1, 3 * root2, 0, 1, 0, 5}, {2, 2 * root2, 0, 2, 0, 5});
  check(ConeKind::semidefinite, {}, {1, 3 * root2, 1}, {2, 2 * root2, 2});
}

}  // namespace halcone::test
