// The blocked eigensolver, which large semidefinite blocks take on the CPU.
#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include <halcone/kernels/projection.hpp>

#include "kernels/cones/semidefinite.hpp"
#include "kernels/cpu/blocked_projection.hpp"
#include "kernels/cpu/semidefinite_projection.hpp"
#include "kernels/dense/divide_and_conquer.hpp"
#include "kernels/long_work.hpp"
#include "tests/support/test.hpp"

namespace halcone::test {
namespace {

using EntryRule = std::function<double(int row, int column)>;

std::vector<double> packed_by_rule(int order, const EntryRule& entry) {
  std::vector<double> packed;
  for (int j = 0; j < order; ++j) {
    for (int i = j; i < order; ++i) packed.push_back(entry(i, j) * kernels::SemidefiniteCone::packing(i, j));
  }
  return packed;
}

double scattered(int i, int j) { return std::sin(1.0 + 0.7 * i * i + 1.3 * j * j + 2.9 * i * j); }

/// Dense, badly scaled, and with eigenvalues that are repeated or agree to many digits.
std::vector<EntryRule> hard_matrices() {
  return {
      scattered,
      [](int i, int j) { return 1e200 * (scattered(i, j) - (i == j ? 9 : 0)); },
      [](int i, int j) { return 1e-200 * (scattered(i, j) + (i == j ? 9 : 0)); },
      [](int i, int j) { return scattered(i, j) * std::pow(10.0, i % 13 + j % 13 - 12); },
      [](int i, int j) { return i == j ? i % 3 - 1.0 : 1e-15 * scattered(i, j); },
      [](int i, int j) {
        return i == j ? std::abs(i % 21 - 10) - 5.0 : i > j + 1 ? 0 : i % 21 > 0 ? 1 : 1e-9;
      },
      [](int i, int j) { return i == j + 1 ? 1.0 : 0.0; },
      [](int i, int j) { return i == j ? 0.0 : 1.0; },
  };
}

TEST_CASE("the blocked projection agrees with the unblocked one") {
  kernels::DenseAlgebra algebra(1, kernels::never_stop);
  kernels::BlockedProjection blocked;
  for (const int order : {1, 2, 25, 131}) {
    for (int index = 0; const EntryRule& rule : hard_matrices()) {
      std::vector<double> values = packed_by_rule(order, rule);
      std::vector<double> expected = values;
      const double largest = std::fabs(std::ranges::max(values, {}, [](double x) { return std::fabs(x); }));
      blocked.project(values.data(), order, algebra);
      kernels::SemidefiniteProjection().project(expected.data(), order);
      CAPTURE(order, index++);
      CHECK(std::ranges::equal(values, expected,
                               [&](double a, double b) { return std::fabs(a - b) <= 2e-13 * largest; }));
    }
  }
}

TEST_CASE("divide and conquer gives orthonormal eigenvectors, also in tight clusters") {
  constexpr int order = 150;
  kernels::DenseAlgebra algebra(1, kernels::never_stop);
  for (int index = 0; const EntryRule& rule : hard_matrices()) {
    std::vector<double> packed = packed_by_rule(order, rule);
    const double scale = kernels::scale_for_projection(packed.data(), order).value().down;
    kernels::BlockedReduction reduction;
    const kernels::Tridiagonal tridiagonal = reduction.reduce(packed.data(), order, scale, algebra);
    kernels::SquareMatrix vectors(order), overlaps(order), rebuilt(order);
    const auto values = kernels::divide_and_conquer(tridiagonal, -HUGE_VAL, vectors.view(), algebra);
    REQUIRE(std::ssize(values) == order);
    reduction.transform_back(vectors.view(), algebra);
    algebra.add_product(1, vectors.view().transposed(), vectors.view(), overlaps.view());
    algebra.add_product(1, vectors.view(), vectors.view().transposed(), rebuilt.view(), kernels::Part::lower,
                        values.data());
    int wrong = 0;
    for (int j = 0; j < order; ++j) {
      for (int i = j; i < order; ++i) {
        wrong += !(std::fabs(overlaps(i, j) - (i == j)) < 2e-14);
        wrong += !(std::fabs(rebuilt(i, j) - scale * rule(i, j)) < 2e-14 * tridiagonal.norm());
      }
    }
    CAPTURE(index++);
    CHECK(wrong == 0);
  }
}

TEST_CASE("the blocked projection does not depend on the number of threads") {
  constexpr int order = 290;
  const auto projected = [](int threads) {
    std::vector<double> values = packed_by_rule(order, scattered);
    kernels::DenseAlgebra algebra(threads, kernels::never_stop);
    kernels::BlockedProjection().project(values.data(), order, algebra);
    return values;
  };
  CHECK((projected(1) == projected(5)));
}

TEST_CASE("a poll ends a long projection, and a short one never polls") {
  struct Ended {};
  const kernels::Poll poll = [] { throw Ended(); };
  const kernels::PollScope scope(&poll);
  const auto project = [](int blocks, int order) {
    const std::vector<double> block = packed_by_rule(order, scattered);
    std::vector<Cone> cones;
    std::vector<double> values;
    for (int i = 0; i < blocks; ++i) {
      cones.push_back(
          {ConeKind::semidefinite, static_cast<int>(values.size()), static_cast<int>(block.size())});
      values.insert(values.end(), block.begin(), block.end());
    }
    kernels::CpuProjector(cones, {}, 2).project(values.data());
  };
  CHECK_THROWS_AS(project(1, 1100), Ended);
  CHECK_THROWS_AS(project(400, 100), Ended);
  CHECK_NOTHROW(project(3, 100));
}

}  // namespace
}  // namespace halcone::test
