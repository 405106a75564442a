// Differentiates scenarios on the CPU.
#pragma once

#include <span>

#include <halcone/options.hpp>

#include "solver/core/deadline.hpp"
#include "solver/derivative/task.hpp"

namespace halcone::implicit {

/// The most iterations of MINRES for a scenario.
std::int64_t iteration_limit(const Options& options);

/// The doubles that a team needs for one of the request's scenarios.
std::int64_t room_size(const tables::Structure& structure, const Request& request);

/// Differentiates the `chosen` scenarios, and sets their `outcomes`. All memory is the host's.
void differentiate_on_host(const tables::Structure& structure, const Request& request,
                           std::span<const std::int64_t> chosen, const Options& options,
                           Clock::time_point started, std::span<Outcome> outcomes);

}  // namespace halcone::implicit
