// Which device each rank iterates on, and how those devices reach each other.
#pragma once

#include <string>

#include "distributed/engines.hpp"

namespace halcone::distributed {

struct Devices {
  int gpu = -1;  ///< this rank's ordinal, or −1 if all ranks use their CPUs
  GpuLink link = GpuLink::nccl;
  int threads = 1;
  std::string description;
};

/// Throws DeviceError if Device::cuda cannot be met.
Devices choose_devices(const World& world, Options options);

}  // namespace halcone::distributed
