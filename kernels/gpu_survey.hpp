// Which GPUs this process sees, and why it would not use one.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace halcone::kernels {

struct GpuFacts {
  int ordinal = 0;
  std::string name;
  int architecture = 0;  ///< 90 for compute capability 9.0
  std::int64_t memory_bytes = 0;
  std::string obstacle;  ///< Why it cannot be used, or nothing.
};

struct GpuSurvey {
  std::vector<GpuFacts> gpus;
  std::string obstacle;                        ///< Why there are none, or nothing.
  std::vector<std::string> missing_libraries;  ///< Those of NVIDIA's that some problems need on a GPU.
};

/// Opens no GPU, so it takes none of their memory.
GpuSurvey survey_gpus();

}  // namespace halcone::kernels
