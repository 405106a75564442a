#pragma once

#include <cstdint>
#include <string>

#include <halcone/options.hpp>
#include <halcone/problem.hpp>

namespace halcone {

struct DeviceChoice {
  Device device;       ///< never `automatic`
  std::string reason;  ///< for the log
};

/// Depends on the problem's size and the machine, never on a timing, so that runs repeat.
/// Throws DeviceError if the GPU was asked for and there is none.
DeviceChoice choose_device(const Problem& problem, const Options& options);

/// An upper estimate.
std::int64_t device_bytes_needed(const Problem& problem);

}  // namespace halcone
