// Whether a run would go better on a rescaled problem. A solve and a batch both ask this.
#pragma once

#include <cstdint>
#include <optional>

#include "solver/pipeline/run.hpp"

namespace halcone {

struct Rescaling {
  std::optional<ConeSizes> cone_sizes;  ///< If there are none, the matrix needs thorough scaling instead.
};

/// The iterations at which a run should pause to call `rescaling_due`.
std::int64_t next_rescaling_pause(const Run& run);

/// Returns nothing before that pause, or if the run should go on as it is. It also schedules the next pause.
std::optional<Rescaling> rescaling_due(Run& run, const Formulation& formulation, Backend& backend);

}  // namespace halcone
