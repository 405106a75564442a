// The parts that iterate on one back end, and how they start, are stored and resume.
#pragma once

#include <optional>
#include <vector>

#include "solver/accept/acceptor.hpp"
#include "solver/control/stored_scalars.hpp"
#include "solver/finish/interior_finish.hpp"
#include "solver/finish/polishing.hpp"

namespace halcone {

// How the problem was restated when a checkpoint was made. The set-up needs these before a run can resume.
ConeSizes cone_sizes_in(const Checkpoint& checkpoint);
Scaling scaling_in(const Checkpoint& checkpoint);
bool has_deferred_presolve(const Checkpoint& checkpoint);

class Run {
 public:
  Run(const Formulation& formulation, Backend& backend, const Options& options, Controller& limits,
      FinishSchedule& schedule, Scaling scaling = Scaling::usual);

  /// `point` is the original problem's; if it is empty, the run starts at the working problem's origin.
  /// `iterations_before` were taken on the way to it, and count in the total.
  void start_at(const Point& point, std::int64_t iterations_before);

  /// Continues exactly where `checkpoint` was made if its state fits, and from its point if not.
  void resume(const Checkpoint& checkpoint);

  Checkpoint checkpoint();

  /// Ends at the best point, with a last checkpoint if the solve could be continued.
  Solution stop(Status reason);

  /// The same after kernels::WorkAbandoned, when only the back end's best point is still of use.
  Solution abandon();

  /// Sets when the pipeline next considers rescaling the problem.
  void schedule_rescaling(bool is_first = false);

  double next_rescaling = infinity;          ///< in iterations
  double tried_thorough_scaling;             ///< 1 or 0
  std::optional<bool> has_rescalable_cones;  ///< found at the first pause
  bool may_have_thin_cones;
  Controller& controller;
  Pdhg pdhg;
  Acceptor acceptor;
  Polisher polisher;
  InteriorFinish finish;

 private:
  Solution best_in_time(Status reason);
  std::vector<StoredScalars> required_scalars();
  std::vector<StoredScalars> optional_scalars();
  const std::vector<double>& state_label();
  std::vector<double> rule() const;
  bool may_replan_at_once() const;

  const Formulation& formulation_;
  Backend& backend_;
  const Options& options_;
  Scaling scaling_;
  std::optional<std::uint64_t> original_fingerprint_;
  std::vector<double> state_label_;
};

}  // namespace halcone
