#pragma once

#include <string>
#include <vector>

#include "apps/bench/solve/run.hpp"

namespace halcone::bench {

std::string csv_header();
std::string csv_line(const Run& run);

/// Finds columns by name; only the first five are needed. Throws FileError with the line and the cause.
std::vector<Run> read_runs(const std::string& path);

}  // namespace halcone::bench
