// This is a CUDA source because only nvcc knows the architectures that it compiles for.
#include "kernels/gpu_survey.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>

#include <halcone/kernels/cuda.hpp>

#include "kernels/cuda/libraries.hpp"
#include "kernels/cuda/runtime.hpp"

namespace halcone::kernels {
namespace {

/// CUDA writes release 12.4 as 12040.
std::string release_name(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

std::string why_no_gpu(cudaError_t status) {
  cudaGetLastError();
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) return "no NVIDIA driver is loaded";
  if (status == cudaErrorInsufficientDriver) {
    return "the driver supports CUDA " + release_name(driver) + ", and this build needs " +
           release_name(CUDART_VERSION);
  }
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");  // NOLINT(concurrency-mt-unsafe)
  if (status == cudaErrorNoDevice && visible)
    return std::string("CUDA_VISIBLE_DEVICES=\"") + visible + "\" names no GPU";
  return cudaGetErrorString(status);
}

GpuFacts facts_of(int ordinal) {
  GpuFacts facts{ordinal};
  cudaDeviceProp properties{};
  int mode = cudaComputeModeDefault;
  cudaError_t status = cudaGetDeviceProperties(&properties, ordinal);
  if (status == cudaSuccess) status = cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, ordinal);
  if (status != cudaSuccess) {
    facts.obstacle = why_no_gpu(status);
    return facts;
  }
  facts.name = properties.name;
  facts.architecture = 10 * properties.major + properties.minor;
  facts.memory_bytes = static_cast<std::int64_t>(properties.totalGlobalMem);
  if (const int oldest = std::min({__CUDA_ARCH_LIST__}) / 10; facts.architecture < oldest) {
    facts.obstacle = "this build has code for architecture " + std::to_string(oldest) +
                     " and later; build with CUDAARCHS=" + std::to_string(facts.architecture);
  } else if (mode == cudaComputeModeProhibited) {
    facts.obstacle = "its compute mode prohibits all programs";
  }
  return facts;
}

}  // namespace

GpuSurvey survey_gpus() {
  GpuSurvey survey;
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    survey.obstacle = why_no_gpu(status);
    return survey;
  }
  for (int ordinal = 0; ordinal < count; ++ordinal) survey.gpus.push_back(facts_of(ordinal));
  survey.missing_libraries = missing_libraries();
  return survey;
}

CudaProbe probe_cuda() {
  int ordinal = 0;
  if (const cudaError_t status = cudaGetDevice(&ordinal); status != cudaSuccess)
    return {false, "no usable GPU (" + why_no_gpu(status) + ")"};
  const GpuFacts facts = facts_of(ordinal);
  if (facts.obstacle.empty()) return {true, facts.name};
  return {false, "no usable GPU (" + facts.name + ": " + facts.obstacle + ")"};
}

}  // namespace halcone::kernels
