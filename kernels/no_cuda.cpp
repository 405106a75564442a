#include <halcone/error.hpp>
#include <halcone/kernels/cuda.hpp>
#include <halcone/kernels/projection.hpp>

#include "kernels/gpu_scope.hpp"
#include "kernels/gpu_survey.hpp"

namespace halcone::kernels {

CudaProbe probe_cuda() { return {false, "this build of Halcone has no CUDA support"}; }

GpuSurvey survey_gpus() { return {.obstacle = probe_cuda().description}; }

int count_gpus() noexcept { return 0; }
int current_gpu() noexcept { return -1; }
GpuScope::GpuScope(int /*ordinal*/) {}
GpuScope::~GpuScope() { static_cast<void>(entered_); }

struct CudaProjector::Plan {};

CudaProjector::CudaProjector(std::span<const Cone> /*cones*/, const PowerWeights& /*weights*/) {
  throw DeviceError(probe_cuda().description);
}

// No projector can be made, so none of these is ever called.
CudaProjector::CudaProjector(CudaProjector&&) noexcept = default;
CudaProjector& CudaProjector::operator=(CudaProjector&&) noexcept = default;
CudaProjector::~CudaProjector() = default;
void CudaProjector::project(double* /*values*/, Stream /*stream*/) {}
void CudaProjector::project_iterate(double* /*values*/, bool /*inside*/, Stream /*stream*/) {}
void CudaProjector::forget(Stream /*stream*/) {}
bool CudaProjector::capturable() const { return false; }
bool CudaProjector::iterates_capturable() const { return false; }

}  // namespace halcone::kernels
