// The text of `halcone gpus`, which Python shows too.
#pragma once

#include <string>

#include "kernels/gpu_survey.hpp"

namespace halcone::report {

std::string describe_gpus(const kernels::GpuSurvey& survey);

}  // namespace halcone::report
