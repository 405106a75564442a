// Norms of many segments of one vector, summed in a fixed order and safe from overflow and underflow.
//
// As with a projector, a plan is made once for a layout and serves one call at a time. Segments come in
// increasing order and do not overlap; there may be gaps between them. An empty segment has norm 0.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include <halcone/kernels/cuda.hpp>

namespace halcone::kernels {

struct Segment {
  std::int32_t start = 0;
  std::int32_t size = 0;
};

enum class SegmentNorm { l2, infinity, root_mean_square };

class CpuNorms {
 public:
  /// `threads` = 0 uses every core. Results do not depend on the number of threads.
  explicit CpuNorms(std::span<const Segment> segments, int threads = 0);
  CpuNorms(CpuNorms&&) noexcept;
  CpuNorms& operator=(CpuNorms&&) noexcept;
  ~CpuNorms();

  /// Writes one result for each segment.
  void compute(SegmentNorm norm, const double* values, double* results);
  void compute(SegmentNorm norm, const float* values, float* results);

 private:
  struct Plan;
  std::unique_ptr<Plan> plan_;
};

class CudaNorms {
 public:
  /// Plans for the current GPU from a layout in host memory. Throws DeviceError if there is no GPU.
  explicit CudaNorms(std::span<const Segment> segments);
  CudaNorms(CudaNorms&&) noexcept;
  CudaNorms& operator=(CudaNorms&&) noexcept;
  ~CudaNorms();

  /// Queues the work on `stream`. Both pointers are on the device.
  void compute(SegmentNorm norm, const double* values, double* results, Stream stream = nullptr);
  void compute(SegmentNorm norm, const float* values, float* results, Stream stream = nullptr);

 private:
  struct Plan;
  std::unique_ptr<Plan> plan_;
};

}  // namespace halcone::kernels
