#pragma once

#include <string>
#include <vector>

namespace halcone::bench {

/// Prints, for each file, the GPU's time per iteration with cuSPARSE's products and with Halcone's own.
void run_products(const std::vector<std::string>& files);

}  // namespace halcone::bench
