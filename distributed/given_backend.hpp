#pragma once

#include <memory>

#include "distributed/shard.hpp"
#include "solver/backend/backend.hpp"

namespace halcone::distributed {

/// A back end that takes and returns vectors as the ranks gave them, around an `engine` that holds them as
/// they own them. So neither the loop nor a checkpoint knows anything of the grid.
std::unique_ptr<Backend> as_given(const Shard& shard, std::unique_ptr<Backend> engine);

}  // namespace halcone::distributed
