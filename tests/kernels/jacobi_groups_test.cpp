#include "kernels/jacobi_groups.hpp"

#include "tests/support/test.hpp"

TEST_CASE("Jacobi's method takes only the orders that fit in a GPU's shared memory") {
  using halcone::kernels::greatest_jacobi_order_within;
  CHECK(greatest_jacobi_order_within(64 << 10) == 54);  // Turing
  CHECK(greatest_jacobi_order_within(99 << 10) == 64);  // Ampere
}
