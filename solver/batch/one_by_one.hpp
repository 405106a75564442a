#pragma once

#include <functional>
#include <memory>

#include "solver/backend/backend.hpp"
#include "solver/batch/job.hpp"

namespace halcone::batch {

/// Makes a back end, or returns null if the job's time runs out first.
using MakeBackend =
    std::function<std::unique_ptr<Backend>(const Problem& problem, int threads, const kernels::Poll& poll)>;

/// Each of `workers` threads sets up one back end, and solves scenarios on it as a new Solver would.
/// Scenarios with their own matrices each get a new one.
void solve_one_by_one(Job& job, Device device, int workers, const MakeBackend& make_backend);

}  // namespace halcone::batch
