#include <halcone/error.hpp>

#include "tests/kernels/segments/on_device.hpp"

void halcone::test::run_as_graph(const std::vector<std::span<std::byte>>&, const DeviceWork&) {
  throw DeviceError(kernels::probe_cuda().description);
}
