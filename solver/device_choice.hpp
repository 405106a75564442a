#pragma once

#include <cstdint>

#include <halcone/problem.hpp>

namespace halcone {

/// Under Device::automatic, how many steps to take on the CPU before moving to a GPU: none for a large
/// problem, and no end for one so small that the CPU's steps are the faster. In between, the CPU gets half
/// as long as starting a GPU takes, which is never much worse than having known the better device. It depends
/// on the problem's size, not on a timing, so that runs repeat.
std::int64_t steps_before_gpu(const Problem& problem);

/// An upper estimate.
std::int64_t device_bytes_needed(const Problem& problem);

}  // namespace halcone
