#include "report/gpus.hpp"

#include <fmt/format.h>

#include "report/describe.hpp"
#include "report/text.hpp"

namespace halcone::report {

std::string describe_gpus(const kernels::GpuSurvey& survey) {
  if (survey.gpus.empty()) return labelled("no GPU", survey.obstacle);
  std::string text;
  for (const kernels::GpuFacts& gpu : survey.gpus) {
    text += labelled(fmt::format("GPU {}", gpu.ordinal),
                     fmt::format("{}, architecture {}, {} MB: {}", gpu.name, gpu.architecture,
                                 grouped(gpu.memory_bytes / 1'000'000),
                                 gpu.obstacle.empty() ? "usable" : "not usable, as " + gpu.obstacle));
  }
  for (const std::string& file : survey.missing_libraries)
    text += labelled("missing", file + ", which the CUDA toolkit and pip's halcone[cuda] provide");
  return text;
}

}  // namespace halcone::report
