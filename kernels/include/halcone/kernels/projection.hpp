// Batched Euclidean projection onto cones of any mix of kinds and sizes.
//
// A projector is a plan for one layout: make it once and use it many times. Cones come in increasing order
// and do not overlap; entries outside every cone are left alone. A layout that breaks these rules, or a size
// that a kind does not allow, throws InvalidInput. A plan owns its workspace, so it serves one call at a
// time. It starts each search from where the last call's ended, which affects results only by rounding. A
// cone with an entry that is not finite gets an unspecified result, and no other cone is affected.
#pragma once

#include <memory>
#include <span>

#include <halcone/cone.hpp>
#include <halcone/kernels/cuda.hpp>

namespace halcone::kernels {

class CpuProjector {
 public:
  /// `threads` = 0 uses every core. Results do not depend on the number of threads.
  explicit CpuProjector(std::span<const Cone> cones, const PowerWeights& weights = {}, int threads = 0);
  CpuProjector(CpuProjector&&) noexcept;
  CpuProjector& operator=(CpuProjector&&) noexcept;
  ~CpuProjector();

  /// Replaces each cone's entries of `values` by their nearest point in the cone.
  void project(double* values);

  /// The same for the iterates of a converging method, which is faster for large semidefinite blocks. Their
  /// error is meant to be under a third of the distance from the last call's input, but nothing guarantees
  /// it. So call `forget` now and then, after which one call is exact. With `inside`, the result still lies
  /// in the cone.
  void project_iterate(double* values, bool inside);

  /// Drops what earlier calls left, so that the next ones repeat a new plan's results bit for bit.
  void forget();

 private:
  struct Plan;
  std::unique_ptr<Plan> plan_;
};

class CudaProjector {
 public:
  /// Plans for the current GPU from a layout in host memory. Throws DeviceError if there is no GPU.
  explicit CudaProjector(std::span<const Cone> cones, const PowerWeights& weights = {});
  CudaProjector(CudaProjector&&) noexcept;
  CudaProjector& operator=(CudaProjector&&) noexcept;
  ~CudaProjector();

  /// Queues the projection of `values`, a device pointer, on `stream`.
  void project(double* values, Stream stream = nullptr);

  /// As CpuProjector::project_iterate.
  void project_iterate(double* values, bool inside, Stream stream = nullptr);

  /// Queues the same reset as CpuProjector::forget. It also holds for graphs captured earlier.
  void forget(Stream stream = nullptr);

  /// Whether `project` only queues work, and so may be captured in a CUDA graph.
  bool capturable() const;

  /// The same for `project_iterate`.
  bool iterates_capturable() const;

 private:
  struct Plan;
  std::unique_ptr<Plan> plan_;
};

}  // namespace halcone::kernels
