// Uses the projection core alone.
#include <array>
#include <cstdio>

#include <halcone/kernels/projection.hpp>

int main() {
  const std::array cones{halcone::Cone{halcone::ConeKind::second_order, 0, 2}};
  std::array values{0.0, 4.0};
  halcone::kernels::CpuProjector(cones).project(values.data());
  std::printf("%g %g; %s\n", values[0], values[1], halcone::kernels::probe_cuda().description.c_str());
  return values == std::array{2.0, 2.0} ? 0 : 1;
}
