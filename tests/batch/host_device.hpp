#pragma once

#include <memory>

#include "solver/batch/tasks.hpp"

namespace halcone::test {

/// Runs the code of a GPU's kernels on the calling thread, as a device with this much memory free. The first
/// `spoilt_answers` points or rays that are fetched from it are zero.
std::unique_ptr<batch::BatchDevice> make_host_device(std::size_t free_bytes, int spoilt_answers = 0);

}  // namespace halcone::test
