#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <halcone/options.hpp>

namespace halcone::bench {

struct ResolveBenchOptions {
  std::string family;
  std::vector<std::int64_t> sizes;
  int seeds = 5;
  int repeats = 3;
  Options solver{.iteration_limit = 1'000'000, .device = Device::cpu};
};

/// Prints, for each size, the time of a first solve beside that of one after every cost has moved by 1%.
/// Returns whether all were optimal.
bool run_resolves(const ResolveBenchOptions& options);

}  // namespace halcone::bench
