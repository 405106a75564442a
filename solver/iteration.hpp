// Restarted, reflected Halpern PDHG, one block of steps at a time. It leaves stopping to its caller.
#pragma once

#include <cstdint>

#include <halcone/options.hpp>

#include "solver/backend/backend.hpp"
#include "solver/policy.hpp"

namespace halcone {

/// With the back end's vectors, all that the method remembers. It holds only doubles, so that it can be
/// stored.
struct IterationState {
  double total_steps = 0;
  Epoch epoch;
  double weight = 1;
  double runaway = 0;
  double last_adapted = 0;
  double step_share = 0.998;
};

struct Check {
  Figures figures;
  double error = 0;  ///< the fixed-point error
  Measurement measurement;
};

class Iteration {
 public:
  /// `problem` is the one that `backend` holds.
  Iteration(const Problem& problem, Backend& backend, Norm norm, Deadline deadline);

  /// Takes a block of steps, no longer than `most_steps`, and measures the last.
  Check advance(std::int64_t most_steps);

  /// Restarts if the check calls for it, and says whether it did.
  bool consider_restart(const Check& check);

  /// After an overflow: starts again from the best point, with shorter steps. Returns false if that has been
  /// tried enough.
  bool recover();

  IterationState state;

 private:
  double first_weight() const;
  void adapt_steps(const Check& check);

  const Problem& problem_;
  Backend& backend_;
  Norm norm_;
  Deadline deadline_;
};

}  // namespace halcone
