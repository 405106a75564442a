// Where a solve runs: on the CPU, or on which GPU and stream.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include <halcone/options.hpp>
#include <halcone/problem.hpp>

#include "kernels/gpu_scope.hpp"
#include "solver/backend/backend.hpp"

namespace halcone {

/// Roughly the nanoseconds that an iteration takes on one CPU core.
double iteration_cost(const Problem& problem);

/// Under Device::automatic, how many steps to take on the CPU before moving to a GPU: none for a large
/// problem, and no end for one so small that the CPU's steps are the faster. In between, the CPU gets half
/// as long as starting a GPU takes, which is never much worse than having known the better device. It depends
/// on the problem's size, not on a timing, so that runs repeat.
std::int64_t iterations_before_gpu(const Problem& problem);

/// An upper estimate.
std::int64_t device_bytes_needed(const Problem& problem);

kernels::ProductPath product_path(const Options& options);

/// The GPU that a set of options names. Work on it goes inside a kernels::GpuScope of `ordinal`, and to
/// `Options::stream`.
struct Gpu {
  int ordinal = -1;         ///< −1 if it cannot be used
  std::string description;  ///< its name, or why not

  bool usable() const { return ordinal >= 0; }
};

/// Throws DeviceError if Device::cuda cannot be met, or if the machine has GPUs but not the one named.
Gpu find_gpu(const Options& options);

/// Destroys a back end on its own GPU, whichever is the thread's current one.
struct DestroyOn {
  int gpu = -1;

  void operator()(Backend* backend) const noexcept;
};

using PlacedBackend = std::unique_ptr<Backend, DestroyOn>;

/// One solver's device. It looks for a GPU once, and only when it has a use for one.
class DeviceChoice {
 public:
  /// `options` must outlive it.
  explicit DeviceChoice(const Options& options) : options_(options) {}

  /// Throws what `find_gpu` would, so that it comes before any work.
  void check_request();

  /// After how many steps a solve of `problem` should leave the CPU for a GPU.
  std::int64_t iterations_until_gpu(const Problem& problem) const;

  bool has_gpu();

  /// Whether a solve of this problem is bound for a GPU even before it is presolved.
  bool starts_on_gpu(const Problem& problem);

  /// For a solve that has taken `steps`. Says what was chosen and why. Null if `deadline` passes first.
  PlacedBackend make_backend(const Problem& problem, std::int64_t iterations, Deadline deadline,
                             const kernels::Poll& poll);

  /// The ordinal of the chosen GPU, or −1 while solves run on the CPU.
  int gpu() const { return on_gpu_ ? gpu_->ordinal : -1; }

  /// Forgets what it has found and chosen, for when the options have changed.
  void reset();

 private:
  PlacedBackend try_gpu(const Problem& problem, std::int64_t iterations);
  void say(const std::string& message) const;

  const Options& options_;
  std::optional<Gpu> gpu_;  ///< empty until one has been looked for
  bool on_gpu_ = false;
};

}  // namespace halcone
