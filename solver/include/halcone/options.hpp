#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string_view>

#include <halcone/checkpoint.hpp>
#include <halcone/kernels/cuda.hpp>
#include <halcone/solution.hpp>

namespace halcone {

enum class Norm { l2, infinity };

enum class Device {
  automatic,  ///< The GPU, if there is one, once the problem is large enough or has run long enough to repay
              ///< starting it.
  cpu,
  cuda,  ///< Throws DeviceError if there is no usable GPU.
};

/// What multiplies by the constraint matrix when PDHG runs on a GPU.
enum class Products {
  automatic,  ///< The fused kernels, which have been the faster on every matrix that was tried.
  fused,      ///< Halcone's own kernels, which take the step in the same pass.
  cusparse,   ///< NVIDIA's library, as a reference to check the others against.
};

/// The state of a solve at one of its checks. With presolve on, residuals are those of the reduced problem.
/// During presolve and set-up, between checks that are slow in coming, and while a point is being polished,
/// the figures are `no_value`.
struct Progress : Figures {
  std::int64_t iterations = 0;
  double seconds = 0;
  double primal_weight = no_value;
  double fixed_point_error = no_value;
  bool restarted = false;
  ComponentwiseFigures componentwise;  ///< `no_value` at checks that do not measure them
  Method method = Method::pdhg;  ///< Each step of the interior-point method is an iteration and a check.
};

enum class Severity { note, warning };

/// Callbacks run on the thread that called `solve`. They must not change that solver, and what they throw
/// passes out of `solve`.
struct Options {
  /// The limit on the relative primal residual, dual residual and gap.
  double tolerance = 1e-4;
  std::optional<double> feasibility_tolerance;  ///< Replaces `tolerance` for the two residuals.
  std::optional<double> gap_tolerance;          ///< Replaces `tolerance` for the gap.
  Norm norm = Norm::l2;

  /// Each call of `solve` gets the whole of both limits. Time is wall-clock seconds.
  double time_limit = std::numeric_limits<double>::infinity();
  std::int64_t iteration_limit = std::numeric_limits<std::int64_t>::max();

  Device device = Device::automatic;

  /// The CUDA ordinal of the GPU to use. With −1 it is the current GPU of the thread that first needs one. A
  /// call leaves its thread's current GPU as it found it.
  int gpu = -1;

  /// A cudaStream_t of that GPU for the solver's kernels, which must outlive the solver. Null makes a stream
  /// of the solver's own; the default stream is cudaStreamLegacy.
  kernels::Stream stream = nullptr;

  int threads = 0;  ///< CPU threads; 0 uses every core. The answer does not depend on it.
  bool presolve = true;

  /// Called at every check, and now and then during a long presolve, set-up or wait for one. Returning false
  /// ends the solve as `interrupted`.
  std::function<bool(const Progress&)> on_progress;

  /// Told what presolve removed, which device was chosen and why, and what may hurt accuracy.
  std::function<void(Severity, std::string_view)> on_message;

  /// Called every `checkpoint_interval` seconds, and when a limit or an interruption ends the iteration.
  std::function<void(const Checkpoint&)> on_checkpoint;
  double checkpoint_interval = 60;

  /// If it is not set, a solve is componentwise, and `verify` uses the solution's own criterion.
  std::optional<Criterion> criterion;

  Method method = Method::automatic;
  Products products = Products::automatic;
};

}  // namespace halcone
