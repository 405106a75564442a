// Checkpoints that each rank stores by itself, of its own given entries.
#pragma once

#include <halcone/checkpoint.hpp>

#include "distributed/shard.hpp"

namespace halcone::distributed {

/// Marks a checkpoint as this rank's.
Checkpoint with_place(const Shard& shard, Checkpoint checkpoint);

/// Makes the ranks' checkpoints into parts of one. Throws InvalidInput if any is of another problem or share.
Checkpoint reconciled(const Shard& shard, Checkpoint checkpoint);

}  // namespace halcone::distributed
