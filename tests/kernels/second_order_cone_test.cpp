#include <array>
#include <cmath>

#include "kernels/cones/rotated_second_order.hpp"
#include "kernels/cones/second_order.hpp"
#include "tests/support/test.hpp"

namespace halcone::kernels {
namespace {

using Point = std::array<double, 3>;

template <class Shape>
Point projected(Point point) {
  Shape::project(SoloTeam{}, ConeView{point.data(), 3});
  return point;
}

TEST_CASE("the second-order cone keeps, zeroes or shrinks a point") {
  CHECK(projected<SecondOrderCone>({5, 3, 4}) == Point{5, 3, 4});
  CHECK(projected<SecondOrderCone>({-5, 3, 4}) == Point{0, 0, 0});
  CHECK(projected<SecondOrderCone>({0, 3, 4}) == Point{2.5, 1.5, 2});
}

TEST_CASE("the rotated cone keeps the smaller of two very unequal heads") {
  CHECK(projected<RotatedSecondOrderCone>({1e12, 1e-12, 1}) == Point{1e12, 1e-12, 1});
  const Point point = projected<RotatedSecondOrderCone>({1e12, 1e-12, 2});
  CHECK(point[1] * 1e12 == Approx(2.0).epsilon(1e-14));
}

TEST_CASE("a team's maximum keeps a NaN") {
  CHECK(std::isnan(SoloTeam{}.max(0, 3, [](int i) { return i == 1 ? std::nan("") : 1.0; })));
}

}  // namespace
}  // namespace halcone::kernels
