// The projection core without the solver: one call projects a vector onto cones of mixed kinds and sizes.
// kernels::CudaProjector does the same for a pointer into a GPU's memory, on the caller's stream.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <halcone/kernels/projection.hpp>

int main() {
  using halcone::ConeKind;
  const std::vector<halcone::Cone> cones{
      {.kind = ConeKind::second_order, .start = 0, .size = 3},
      {.kind = ConeKind::exponential, .start = 4, .size = 3},  // Entry 3 is in no cone, and is left alone.
      {.kind = ConeKind::power, .start = 7, .size = 3, .weights = 0},
      {.kind = ConeKind::semidefinite, .start = 10, .size = 3},
  };
  const halcone::PowerWeights weights{{1, 1}};
  halcone::kernels::CpuProjector projector(cones, weights);  // Plan once, and project many times.

  // The semidefinite cone holds the matrix [1 2; 2 1], whose eigenvalues are 3 and −1.
  const double root2 = std::sqrt(2);
  const std::vector<double> given{0, 3, 4, -7, 2, -1, -1, 0, 0, 3, 1, 2 * root2, 1};
  const std::vector<double> nearest{2.5, 1.5, 2, -7, 2, 0, -1, 1, 1, 1, 1.5, 1.5 * root2, 1.5};
  std::vector<double> values = given;
  projector.project(values.data());

  bool right = true;
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::printf("%8.4f -> %8.4f\n", given[i], values[i]);
    right = right && std::abs(values[i] - nearest[i]) < 1e-9;
  }
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
