#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include <halcone/kernels/cuda.hpp>

namespace halcone::test {

using DeviceWork = std::function<void(const std::vector<void*>& copies, kernels::Stream)>;

/// Copies `buffers` to the GPU, runs `work` on the copies as a captured graph, and copies them back.
void run_as_graph(const std::vector<std::span<std::byte>>& buffers, const DeviceWork& work);

}  // namespace halcone::test
