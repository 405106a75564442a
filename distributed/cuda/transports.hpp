// Transports for vectors on a GPU, whose work is ordered on `stream`.
#pragma once

#include <memory>

#include "distributed/shard.hpp"
#include "kernels/cuda/runtime.hpp"

namespace halcone::distributed {

/// Needs a GPU for each rank.
std::shared_ptr<Transport> make_nccl_transport(const Shard& shard, cudaStream_t stream);

/// Through pinned host memory and MPI.
std::shared_ptr<Transport> make_staged_transport(const Shard& shard, cudaStream_t stream);

}  // namespace halcone::distributed
