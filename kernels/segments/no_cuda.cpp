#include <halcone/error.hpp>
#include <halcone/kernels/norms.hpp>

namespace halcone::kernels {
namespace {

[[noreturn]] void refuse() { throw DeviceError(probe_cuda().description); }

}  // namespace

struct CudaNorms::Plan {};

CudaNorms::CudaNorms(std::span<const Segment> /*segments*/) { refuse(); }
CudaNorms::CudaNorms(CudaNorms&&) noexcept = default;
CudaNorms& CudaNorms::operator=(CudaNorms&&) noexcept = default;
CudaNorms::~CudaNorms() = default;

void CudaNorms::compute(SegmentNorm, const double*, double*, Stream) { refuse(); }
void CudaNorms::compute(SegmentNorm, const float*, float*, Stream) { refuse(); }

}  // namespace halcone::kernels
