// What every cone's barrier must satisfy.
#include "kernels/cones/barrier.hpp"

#include <cmath>
#include <random>

#include "kernels/cones/list.hpp"
#include "kernels/dense/algebra.hpp"
#include "solver/core/host_algebra.hpp"
#include "solver/interior_point/vectors.hpp"
#include "tests/support/test.hpp"

namespace halcone::test {
namespace {

using Vector = std::vector<double>;

double distance(Vector a, const Vector& b) {
  interior::add_multiple(a, -1, b);
  return std::sqrt(interior::dot(a, a));
}

Vector product_with_written_scaling(kernels::Barrier& barrier, const Cone& cone, const Vector& v) {
  const std::size_t size = v.size();
  Vector entries(size * size + 3 * size), product(size);
  barrier.write_scaling(entries.data());
  if (kernels::has_sparse_scaling(cone)) {
    const std::span added = std::span(entries).subspan(size, size),
                    taken = std::span(entries).subspan(2 * size, size);
    for (std::size_t i = 0; i < size; ++i)
      product[i] =
          entries[i] * v[i] + added[i] * interior::dot(added, v) - taken[i] * interior::dot(taken, v);
    return product;
  }
  for (std::size_t j = 0, k = 0; j < size; ++j) {
    for (std::size_t i = j; i < size; ++i, ++k) {
      product[i] += entries[k] * v[j];
      if (i != j) product[j] += entries[k] * v[i];
    }
  }
  return product;
}

void check_axes(kernels::Barrier& barrier, std::size_t size) {
  Vector axes(size * size), diagonal(size), image(size);
  barrier.write_axes(axes.data(), diagonal.data());
  for (std::size_t j = 0; j < size; ++j) {
    barrier.multiply(&axes[j * size], image.data());
    for (std::size_t i = 0; i < size; ++i) {
      CHECK(interior::dot(std::span(axes).subspan(i * size, size), image) ==
            Approx(i == j ? diagonal[j] : 0).margin(1e-12 * diagonal[0]));
    }
  }
}

void check_barrier(ConeKind kind, int size, const Vector& weights, unsigned seed) {
  Domain domain;
  domain.add_cone(kind, size, weights);
  const DomainView view(domain, 1);
  kernels::DenseAlgebra algebra(1, kernels::never_stop);
  const auto barrier = kernels::make_barrier(kind, {size, weights, algebra});
  std::mt19937 random(seed);
  const auto random_vector = [&] {
    Vector v(size);
    for (double& entry : v) entry = std::normal_distribution()(random);
    return v;
  };
  const auto central_pair = [&](double mu) {
    const Vector difference = random_vector();
    std::pair pair{view.project(Set::points, difference),
                   view.project(Set::multipliers, times(-1, difference))};
    barrier->centre({pair.first.data(), pair.second.data()}, mu);
    CHECK(interior::dot(pair.first, pair.second) == Approx(mu * barrier->degree()));
    return pair;
  };

  // On the central path a step towards that path has nothing to do.
  auto [point, dual] = central_pair(0.01);
  REQUIRE(barrier->scale({point.data(), dual.data()}));
  Vector zero(size), result(size);
  CHECK(barrier->longest_step({zero.data(), zero.data()}, 1) == 1);
  barrier->aim({zero.data(), zero.data()}, 1, 0.01, result.data());
  CHECK(distance(result, zero) < 1e-9);

  // The second-order term of a step that scales both members is that step's own product.
  barrier->longest_step({point.data(), dual.data()}, 1);
  barrier->aim({point.data(), dual.data()}, 1, 0, result.data());
  CHECK(distance(result, times(2, dual)) < 1e-8);

  // Away from the path, the scaling takes the point to the dual.
  interior::add_multiple(dual, 0.1, central_pair(0.3).second);
  REQUIRE(barrier->scale({point.data(), dual.data()}));
  barrier->multiply(point.data(), result.data());
  CHECK(distance(result, dual) < 1e-8);
  Vector step = times(10, random_vector()), dual_step = times(10, random_vector());
  barrier->multiply(step.data(), result.data());
  CHECK(interior::dot(step, result) > 0);
  CHECK(distance(product_with_written_scaling(*barrier, domain.cones[0], step), result) <
        1e-10 * distance(result, zero));
  if (kernels::has_scaling_axes(domain.cones[0])) check_axes(*barrier, size);

  const double length = barrier->longest_step({step.data(), dual_step.data()}, 1);
  CHECK(length > 0);
  interior::add_multiple(point, 0.999 * length, step);
  interior::add_multiple(dual, 0.999 * length, dual_step);
  CHECK(view.first_outside(Set::points, point) == -1);
  CHECK(view.first_outside(Set::multipliers, dual) == -1);
}

TEST_CASE("Every cone's barrier centres, scales and steps") {
  kernels::for_each_cone_kind([](auto /*shape*/, const kernels::ConeFacts& facts) {
    for (const int size : {3, 10}) {
      if (size > facts.greatest_size) continue;
      const Vector weights = !facts.weighted ? Vector{} : size == 3 ? Vector{1, 3} : Vector{2, 1, 0.5, 4};
      for (unsigned seed = 0; seed < 20; ++seed) {
        CAPTURE(facts.name, size, seed);
        check_barrier(facts.kind, size, weights, seed);
      }
    }
  });
  for (const int size : {2, 4, 5}) {
    check_barrier(ConeKind::second_order, size, {}, size);
    check_barrier(ConeKind::rotated_second_order, size, {}, size);
  }
}

}  // namespace
}  // namespace halcone::test
