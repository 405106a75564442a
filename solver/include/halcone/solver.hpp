#pragma once

#include <memory>
#include <span>

#include <halcone/error.hpp>
#include <halcone/options.hpp>
#include <halcone/problem.hpp>
#include <halcone/solution.hpp>

namespace halcone {

/// Solves one problem. It never prints or exits, and solvers share no state, so each thread may have its own.
class Solver {
 public:
  /// Throws InvalidInput if the problem or the options are not valid. Move the problem in to save a copy.
  explicit Solver(Problem problem, Options options = {});
  Solver(Solver&&) noexcept;
  Solver& operator=(Solver&&) noexcept;
  ~Solver();

  /// Reports `optimal` or an infeasible status only if `verify` accepts the result. A later call starts from
  /// the last one's point. Throws DeviceError if the GPU fails or is too small.
  Solution solve();

  /// The next solve starts from this point. Either vector may be empty, which stands for zeros.
  void warm_start(std::span<const double> primal, std::span<const double> dual);

  /// The next solve continues from `checkpoint`. Throws InvalidInput if it belongs to another problem.
  void resume(Checkpoint checkpoint);

  const Problem& problem() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// Starts the GPU's driver and libraries, which takes about a second. Optional: call it on another thread
/// while a large problem is read. Does nothing if there is no usable GPU.
void prepare_gpu() noexcept;

/// The release, as "major.minor.patch".
const char* version();

}  // namespace halcone
