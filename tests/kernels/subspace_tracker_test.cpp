#include <algorithm>
#include <cmath>

#include "kernels/cpu/semidefinite_projection.hpp"
#include "kernels/cpu/tracked_projection.hpp"
#include "tests/kernels/drifting_block.hpp"

namespace halcone::test {
namespace {

constexpr int tracked_order = 120;

struct CountingTracker {
  kernels::TrackedProjection tracked{tracked_order};
  kernels::DenseAlgebra algebra{1, kernels::never_stop};
  int direct_calls = 0;

  std::vector<double> operator()(std::vector<double> values, bool inside) {
    tracked.project(values.data(), inside, algebra, [&] {
      ++direct_calls;
      kernels::SemidefiniteProjection().project(values.data(), tracked_order);
    });
    return values;
  }
};

TEST_CASE("iterates with few eigenvalues of one sign are projected by tracking them") {
  for (const double scale : {1.0, 1e-180, -1e180}) {
    CountingTracker tracker;
    const std::vector<double> last = check_iterates(std::ref(tracker), tracked_order, 4, scale);
    CHECK(tracker.direct_calls == (scale > 0 ? 1 : 2));
    if (scale != 1) continue;
    tracker.tracked.forget();
    CHECK((check_iterates(std::ref(tracker), tracked_order, 4, scale) == last));
  }
}

TEST_CASE("tracking gives way to direct projections when it cannot follow") {
  CountingTracker tracker;
  check_iterates(std::ref(tracker), tracked_order, tracked_order / 2, 1);
  CHECK(tracker.direct_calls == 5);

  for (const double jump : {-1.0, 1e100, double{NAN}}) {
    tracker.tracked.forget();
    tracker(drifting_block(tracked_order, 4, 1, 0), false);
    tracker.direct_calls = 0;
    tracker(drifting_block(tracked_order, 4, jump, 0), false);
    CHECK(tracker.direct_calls == 1);
  }
}

}  // namespace
}  // namespace halcone::test
