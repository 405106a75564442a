// PDHG on a back end, under a controller's limits. It produces points, and leaves judging them to its caller.
#pragma once

#include <optional>

#include "solver/control/controller.hpp"
#include "solver/pdhg/iteration.hpp"

namespace halcone {

/// What a solve does differently when it starts from the solution for other costs or bounds. The flags are
/// doubles so that a checkpoint can hold them.
struct WarmStartState {
  double may_rescale = 0;
  double rescaled = 0;
};

class Pdhg {
 public:
  Pdhg(Backend& backend, const Reading& reading, Controller& controller)
      : iteration(backend, reading, controller.deadline()), backend_(backend), controller_(controller) {}

  /// Takes iterations up to the next check, or as many as are allowed.
  Check advance(const Allowance& allowed);

  /// The same for another iteration on this back end, such as polishing's. Its iterations count in the total.
  Check advance_other(Iteration& other, const Allowance& allowed);

  /// Counts a step of another method in the total, and against the limit.
  void count_other_iteration();

  /// Restarts if the check calls for it, and says whether it did. `excess` is the point's largest ratio of a
  /// figure to its tolerance.
  bool consider_restart(const Check& check, double excess);

  void report(const Check& check, bool restarted);

  /// The primal weight that suits the back end's present scales. Nothing if the step sizes have run away,
  /// since the scales and the point have then gone with them.
  std::optional<double> lasting_primal_weight() const;

  std::int64_t iterations() const {
    return static_cast<std::int64_t>(iteration.state.total_iterations + other_iterations);
  }

  Iteration iteration;
  WarmStartState warm_start;
  double other_iterations = 0;  ///< taken before this run, or by another iteration

 private:
  Check take_block(Iteration& by, std::int64_t most_iterations, int slice);
  std::int64_t longest_block() const;
  bool try_rescaling(double excess);

  Backend& backend_;
  Controller& controller_;
};

}  // namespace halcone
