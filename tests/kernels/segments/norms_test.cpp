#include <cmath>
#include <limits>

#include <halcone/error.hpp>
#include <halcone/kernels/norms.hpp>

#include "tests/kernels/segments/layouts.hpp"
#include "tests/kernels/segments/on_device.hpp"
#include "tests/support/test.hpp"

namespace halcone::kernels {
namespace {

using test::SegmentLayout;

constexpr SegmentNorm all_norms[] = {SegmentNorm::l2, SegmentNorm::infinity, SegmentNorm::root_mean_square};

template <class T>
std::vector<T> compute(CpuNorms& plan, SegmentNorm norm, std::vector<T>& values, std::size_t segments) {
  std::vector<T> results(segments, -1);
  plan.compute(norm, values.data(), results.data());
  return results;
}

template <class T>
std::vector<T> compute(CudaNorms& plan, SegmentNorm norm, std::vector<T>& values, std::size_t segments) {
  std::vector<T> results(segments, -1);
  test::run_as_graph({std::as_writable_bytes(std::span(values)), std::as_writable_bytes(std::span(results))},
                     [&](const std::vector<void*>& copies, Stream stream) {
                       plan.compute(norm, static_cast<T*>(copies[0]), static_cast<T*>(copies[1]), stream);
                     });
  return results;
}

template <class T>
long double reference(SegmentNorm norm, std::span<const T> values) {
  long double squares = 0;
  long double largest = 0;
  for (const long double value : values) {
    squares += value * value;
    largest = std::max(largest, std::fabs(value));
  }
  if (norm == SegmentNorm::infinity || values.empty()) return largest;
  return std::sqrt(norm == SegmentNorm::l2 ? squares : squares / values.size());
}

/// Segments take the `magnitudes` in turn; the gaps hold NaN, which no result may pick up.
template <class T>
std::vector<T> random_values(const SegmentLayout& layout, const std::vector<double>& magnitudes) {
  std::mt19937_64 random(2);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<T> values(layout.length, std::numeric_limits<T>::quiet_NaN());
  std::size_t turn = 0;
  for (const Segment& segment : layout.segments) {
    const double magnitude = magnitudes[turn++ % magnitudes.size()];
    for (int i = 0; i < segment.size; ++i)
      values[segment.start + i] = static_cast<T>(magnitude * uniform(random));
  }
  return values;
}

template <class T, class Plan>
void check_against_reference(Plan& plan, const SegmentLayout& layout, const std::vector<double>& magnitudes) {
  std::vector<T> values = random_values<T>(layout, magnitudes);
  for (const SegmentNorm norm : all_norms) {
    INFO(layout.name << ", norm " << static_cast<int>(norm) << ", entries of " << sizeof(T) << " bytes");
    const std::vector<T> results = compute(plan, norm, values, layout.segments.size());
    const double tolerance = norm == SegmentNorm::infinity ? 0 : sizeof(T) == sizeof(float) ? 1e-7 : 1e-14;
    int wrong = 0;
    for (std::size_t k = 0; k < results.size(); ++k) {
      const auto [start, size] = layout.segments[k];
      const long double expected = reference<T>(norm, {size ? &values[start] : nullptr, std::size_t(size)});
      wrong += !(std::fabs(results[k] - expected) <= tolerance * expected);
    }
    CHECK(wrong == 0);
  }
}

template <class Plan>
void check_all_layouts() {
  std::vector<SegmentLayout> layouts = test::segment_layouts();
  layouts.push_back(
      {"empty segments", {{0, 0}, {0, 3}, {3, 0}, {5, 200}, {205, 0}, {300, 0}, {90000, 0}}, 205});
  for (const SegmentLayout& layout : layouts) {
    Plan plan(layout.segments);
    check_against_reference<double>(plan, layout, {1e200, 1, 1e-200, 0, 1e-160, 1e153, 1e-136});
    check_against_reference<float>(plan, layout, {1e30, 1, 1e-30, 0, 1e3});
  }
}

template <class Plan>
void check_special_values() {
  const SegmentLayout layout = test::edge_layout();
  const std::size_t count = layout.segments.size();
  Plan plan(layout.segments);
  for (const double special : {std::nan(""), -HUGE_VAL, 1e300}) {
    std::vector<double> values = random_values<double>(layout, {1e-200, 1});
    for (const Segment& segment : layout.segments) values[segment.start + segment.size / 2] = special;
    for (const SegmentNorm norm : {SegmentNorm::l2, SegmentNorm::infinity}) {
      INFO(special << ", norm " << static_cast<int>(norm));
      CHECK(std::ranges::all_of(compute(plan, norm, values, count), [&](double result) {
        return std::isnan(special) ? std::isnan(result) : result == std::fabs(special);
      }));
    }
  }
}

TEST_CASE("CPU norms match a long-double reference at every magnitude") { check_all_layouts<CpuNorms>(); }

TEST_CASE("GPU norms match a long-double reference at every magnitude", "[gpu][segments]") {
  SKIP_WITHOUT_GPU();
  check_all_layouts<CudaNorms>();
}

TEST_CASE("one NaN, infinite or dominant entry decides a CPU norm") { check_special_values<CpuNorms>(); }

TEST_CASE("one NaN, infinite or dominant entry decides a GPU norm", "[gpu][segments]") {
  SKIP_WITHOUT_GPU();
  check_special_values<CudaNorms>();
}

TEST_CASE("norms do not depend on the number of threads") {
  const SegmentLayout layout = test::mixed_layout();
  std::vector<double> values = random_values<double>(layout, {1});
  CpuNorms one(layout.segments, 1);
  CpuNorms three(layout.segments, 3);
  const std::size_t count = layout.segments.size();
  CHECK((compute(one, SegmentNorm::l2, values, count) == compute(three, SegmentNorm::l2, values, count)));
}

TEST_CASE("a bad list of segments is refused, naming the segment") {
  const auto plan = [](const std::vector<Segment>& segments) { CpuNorms norms(segments); };
  CHECK_THROWS_WITH(plan({{0, 4}, {3, 2}}), ContainsSubstring("segment 1"));
  CHECK_THROWS_AS(plan({{0, -1}}), InvalidInput);
  CHECK_THROWS_AS(plan({{-1, 2}}), InvalidInput);
  CHECK_THROWS_AS(plan({{std::numeric_limits<int>::max(), 2}}), InvalidInput);
}

}  // namespace
}  // namespace halcone::kernels
