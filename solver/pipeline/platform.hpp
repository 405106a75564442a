// What a solve does differently in one process (local_platform.hpp) and on MPI ranks (distributed/).
#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>

#include "solver/backend/device_choice.hpp"
#include "solver/control/controller.hpp"
#include "solver/transform/presolve_cache.hpp"

namespace halcone {

class Platform {
 public:
  virtual ~Platform() = default;

  virtual const Ranks& ranks() const = 0;

  /// Does `work` on every rank. If it throws on any rank, it throws on all.
  virtual void collectively(const std::function<void()>& work) const = 0;

  /// Warns of what validation found, and throws DeviceError if the device that was asked for is missing.
  virtual void begin_solve(Controller& controller) = 0;

  /// Names a row or variable whose lower bound is above its upper. All ranks get the same answer.
  virtual std::optional<std::string> crossed_bounds() const = 0;

  virtual Formulation& formulation() = 0;

  /// Brings the formulation up to date with the problem's data.
  virtual Reformulation formulate(Occasion occasion, const Controller& controller,
                                  const kernels::Poll& poll) = 0;

  /// Goes back to the problem as given. No back end may still refer to the reduced problem.
  virtual void drop_presolve() = 0;

  /// For a solve that has taken `iterations`. Null if time runs out.
  virtual PlacedBackend make_backend(std::int64_t iterations, const Controller& controller,
                                     const kernels::Poll& poll) = 0;

  /// The ordinal of the GPU that back ends are made on, or −1 for the CPU.
  virtual int gpu() const = 0;

  /// After how many iterations the solve should leave the CPU, if `has_gpu` then finds somewhere to go.
  virtual std::int64_t iterations_until_gpu() const { return std::numeric_limits<std::int64_t>::max(); }
  virtual bool has_gpu() { return gpu() >= 0; }
};

}  // namespace halcone
