#pragma once

#include <memory>

#include "solver/batch/tasks.hpp"

namespace halcone::test {

/// Runs the code of a GPU's kernels on the calling thread, as a device with this much memory free.
std::unique_ptr<batch::BatchDevice> make_host_device(std::size_t free_bytes);

}  // namespace halcone::test
