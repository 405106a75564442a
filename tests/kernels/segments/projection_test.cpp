#include <cmath>
#include <cstring>

#include <halcone/kernels/projection.hpp>

#include "tests/kernels/segments/layouts.hpp"
#include "tests/kernels/segments/on_device.hpp"
#include "tests/support/test.hpp"

namespace halcone::kernels {
namespace {

using Values = std::vector<double>;
using Point = std::vector<long double>;

constexpr long double tolerance = 1e-14;

Values projected(CpuProjector& plan, Values values) {
  plan.project(values.data());
  return values;
}

Values projected(CudaProjector& plan, Values values) {
  test::run_as_graph({std::as_writable_bytes(std::span(values))},
                     [&](const std::vector<void*>& copies, Stream stream) {
                       plan.project(static_cast<double*>(copies[0]), stream);
                     });
  return values;
}

bool same_bits(const Values& a, const Values& b, int start, int size) {
  return size == 0 || std::memcmp(&a[start], &b[start], size * sizeof(double)) == 0;
}

/// Takes a rotated cone's point to the ordinary cone's coordinates, and back.
void rotate(const Cone& cone, Point& point) {
  if (cone.kind != ConeKind::rotated_second_order) return;
  const long double a = point[0];
  point[0] = (a + point[1]) / std::sqrt(2.0L);
  point[1] = (a - point[1]) / std::sqrt(2.0L);
}

Point point_of(const Cone& cone, const Values& values) {
  Point point(values.begin() + cone.start, values.begin() + cone.start + cone.size);
  rotate(cone, point);
  return point;
}

long double dot(const Point& a, const Point& b, std::size_t from = 0) {
  long double total = 0;
  for (std::size_t i = from; i < a.size(); ++i) total += a[i] * b[i];
  return total;
}

long double norm(const Point& point, std::size_t from = 0) { return std::sqrt(dot(point, point, from)); }

Point operator-(Point a, const Point& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] -= b[i];
  return a;
}

Point reference(Point point) {
  const long double tail = norm(point, 1);
  if (tail <= point[0]) return point;
  if (tail <= -point[0]) return Point(point.size(), 0);
  const long double head = (point[0] + tail) / 2;
  for (long double& entry : point) entry *= head / tail;
  point[0] = head;
  return point;
}

std::vector<Cone> cones_of(const test::SegmentLayout& layout, unsigned seed, double rotated_share = 0.5) {
  std::mt19937 random(seed);
  std::vector<Cone> cones;
  for (const Segment& segment : layout.segments) {
    const bool rotated = std::bernoulli_distribution(rotated_share)(random) && segment.size >= 2;
    cones.push_back(
        {rotated ? ConeKind::rotated_second_order : ConeKind::second_order, segment.start, segment.size});
  }
  return cones;
}

/// Each cone's head is one of `slopes` times its tail's norm: 1 is the boundary and −1 that of the polar
/// cone. Its entries have one of `magnitudes`. The gaps hold NaN.
Values random_values(const std::vector<Cone>& cones, int length, const Values& slopes,
                     const Values& magnitudes, unsigned seed) {
  std::mt19937_64 random(seed);
  std::uniform_real_distribution<double> uniform(-1, 1);
  Values values(length, std::nan(""));
  for (const Cone& cone : cones) {
    const double magnitude = magnitudes[random() % magnitudes.size()];
    Point point(cone.size);
    for (long double& entry : point) entry = magnitude * uniform(random);
    point[0] = slopes[random() % slopes.size()] * (cone.size > 1 ? norm(point, 1) : magnitude);
    rotate(cone, point);
    std::ranges::copy(point, values.begin() + cone.start);
  }
  return values;
}

/// Counts, over a batch, the cones that break each property.
struct Violations {
  int reference = 0;
  int membership = 0;
  int moreau = 0;
  int idempotence = 0;
  int expansion = 0;
  int gaps = 0;
};

template <class Plan>
Violations find_violations(Plan& plan, const std::vector<Cone>& cones, const Values& input,
                           const Values& other) {
  const Values once = projected(plan, input);
  const Values twice = projected(plan, once);
  const Values other_once = projected(plan, other);
  Violations found;
  int end = 0;
  for (const Cone& cone : cones) {
    const Point v = point_of(cone, input);
    const Point p = point_of(cone, once);
    const Point u = point_of(cone, other);
    const Point dual = p - v;
    const long double slack = tolerance * norm(v);
    found.reference += !(norm(p - reference(v)) <= slack);
    found.membership += !(norm(p, 1) <= p[0] + slack);
    found.moreau += !(norm(dual, 1) <= dual[0] + slack && std::fabs(dot(p, dual)) <= slack * norm(v));
    found.idempotence += !(norm(point_of(cone, twice) - p) <= slack);
    found.expansion += !(norm(p - point_of(cone, other_once)) <= norm(v - u) + slack + tolerance * norm(u));
    found.gaps += !same_bits(input, once, end, cone.start - end);
    end = cone.start + cone.size;
  }
  return found;
}

template <class Plan>
void check_properties(const test::SegmentLayout& layout, const Values& slopes, const Values& magnitudes,
                      unsigned seed, double rotated_share = 0.5) {
  INFO(layout.name << ", seed " << seed);
  const std::vector<Cone> cones = cones_of(layout, seed, rotated_share);
  Plan plan(cones);
  const Violations found =
      find_violations(plan, cones, random_values(cones, layout.length, slopes, magnitudes, seed),
                      random_values(cones, layout.length, slopes, {1}, seed + 1));
  CHECK(found.reference == 0);
  CHECK(found.membership == 0);
  CHECK(found.moreau == 0);
  CHECK(found.idempotence == 0);
  CHECK(found.expansion == 0);
  CHECK(found.gaps == 0);
}

template <class Plan>
void check_all_layouts() {
  const Values every_slope = {-2, -1, -0.999999, 0.5, 1, 2};
  const Values every_magnitude = {0, 1, 1e200, 1e-200, 1e153, 1e-160};
  for (const test::SegmentLayout& layout : test::segment_layouts()) {
    check_properties<Plan>(layout, {-0.7, 0, 0.3}, {1}, 1);
    check_properties<Plan>(layout, every_slope, every_magnitude, 3);
  }
  for (const int size : {3, 4}) {
    for (const double rotated_share : {0.0, 1.0}) {
      check_properties<Plan>(test::uniform_layout(2001, size, 0), every_slope, every_magnitude, 8,
                             rotated_share);
    }
  }
  for (const double magnitude : {0.0, 1e200, 1e-200}) {
    check_properties<Plan>(test::edge_layout(), {0.5}, {magnitude}, 4);
  }
}

template <class Plan>
void check_exact_cases() {
  const test::SegmentLayout layout = test::edge_layout();
  const std::vector<Cone> cones = cones_of(layout, 5);
  Plan plan(cones);
  const auto values_at = [&](double slope) { return random_values(cones, layout.length, {slope}, {1}, 6); };

  CHECK(same_bits(projected(plan, values_at(1.5)), values_at(1.5), 0, layout.length));
  CHECK((projected(plan, values_at(-1.5)) == Values(layout.length, 0.0)));
  CHECK(same_bits(projected(plan, values_at(0.5)), projected(plan, values_at(0.5)), 0, layout.length));

  Values poisoned = values_at(1.5);
  for (const Cone& cone : cones) poisoned[cone.start + cone.size - 1] = std::nan("");
  poisoned = projected(plan, poisoned);
  CHECK(std::ranges::all_of(cones, [&](const Cone& cone) { return std::isnan(poisoned[cone.start]); }));
}

TEST_CASE("second-order projection on the CPU has a projection's properties") {
  check_all_layouts<CpuProjector>();
}

TEST_CASE("second-order projection on the GPU has a projection's properties", "[gpu][segments]") {
  SKIP_WITHOUT_GPU();
  check_all_layouts<CudaProjector>();
}

TEST_CASE("the CPU keeps inner points, zeroes polar ones, repeats itself and shows a NaN") {
  check_exact_cases<CpuProjector>();
}

TEST_CASE("the GPU keeps inner points, zeroes polar ones, repeats itself and shows a NaN",
          "[gpu][segments]") {
  SKIP_WITHOUT_GPU();
  check_exact_cases<CudaProjector>();
}

TEST_CASE("second-order projection does not depend on the number of threads") {
  const test::SegmentLayout layout = test::mixed_layout();
  const std::vector<Cone> cones = cones_of(layout, 7);
  const Values values = random_values(cones, layout.length, {0.5}, {1}, 7);
  CpuProjector one(cones, {}, 1);
  CpuProjector three(cones, {}, 3);
  CHECK(same_bits(projected(one, values), projected(three, values), 0, layout.length));
}

}  // namespace
}  // namespace halcone::kernels
