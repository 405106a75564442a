// One run of the low-rank method, with its limits, checkpoints and verification.
#pragma once

#include <optional>

#include "solver/control/controller.hpp"
#include "solver/low_rank/augmented_lagrangian.hpp"
#include "solver/low_rank/restatement.hpp"

namespace halcone::low_rank {

class Attempt {
 public:
  /// The arguments must outlive it. It counts its steps in `iterations`.
  Attempt(const Restatement& restated, Processor& processor, const Options& options, Controller& controller,
          std::int64_t& iterations);

  static bool is_in(const NamedVectors& state) { return state.contains("low rank factor"); }

  /// Starts from `state` if that fits. Returns an optimum or the point at a limit, or nothing if the method
  /// has failed.
  std::optional<Solution> run(const NamedVectors& state, bool same_data);

  NamedVectors state();
  double verification_seconds() const { return verification_seconds_; }

 private:
  std::optional<Solution> iterate();
  std::optional<Solution> verify();
  Solution stop(Status reason);
  void deliver_checkpoint();
  void report();

  const Restatement& restated_;
  const Options& options_;
  Controller& controller_;
  std::int64_t& iterations_;
  Formulation sparse_;  ///< of the working problem alone, on which a point is quick to judge
  AugmentedLagrangian method_;
  double verification_seconds_ = 0;
};

}  // namespace halcone::low_rank
