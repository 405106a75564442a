// A solve from presolve to a verified answer, and what it keeps for the next. It serves one process and
// ranks. solve.cpp has the solve itself, replan.cpp its changes of plan, and pipeline.cpp the rest.
#pragma once

#include <optional>
#include <span>

#include "solver/pipeline/platform.hpp"
#include "solver/pipeline/run.hpp"
#include "solver/pipeline/warm_start_budget.hpp"

namespace halcone {

/// Iterates until there is an answer or a limit is reached. Returns nothing if the solve must be set up
/// again: when it has taken `pause_at` iterations, or when the transforms have failed.
std::optional<Solution> iterate(Run& run, std::int64_t pause_at);

class Pipeline {
 public:
  /// The arguments must outlive it.
  Pipeline(Platform& platform, const Options& options) : platform_(platform), options_(options) {}

  Solution solve();

  /// Throws InvalidInput during a solve, which can only be called into by its own callbacks.
  void require_idle() const;

  void warm_start(std::span<const double> primal, std::span<const double> dual);

  /// Where the next solve starts. It is empty for the origin.
  const Point& start() const { return start_; }

  /// The checkpoint must already be known to belong to the problem.
  void resume(Checkpoint checkpoint);

  /// Sets aside time for verifying the last point, given how long validating the problem took.
  void reserve_time(double validation_seconds);

  /// The next solve adds to its own times those that the owner took to prepare the problem.
  void note_preparation(const Seconds& seconds) { unreported_ = seconds; }

  // The owner reports its changes to the problem and the options through these.

  void note_new_data();
  void note_new_matrix(Point start);  ///< before the change, with `start()` as the new problem numbers it
  void note_new_tolerances() { warm_start_budget_ = {}; }
  void drop_backend();
  void drop_presolve();

 private:
  Solution find_answer(Controller& controller);
  bool set_up(const Controller& controller);
  std::optional<Solution> run_on_backend(Controller& controller);

  // low_rank_stage.cpp
  std::optional<Solution> try_low_rank(Controller& controller);

  // replan.cpp
  enum class Replan {
    start_from_origin,
    drop_transforms,
    rescale_cones,
    scale_thoroughly,
    move_to_gpu,
    presolve_late
  };
  bool is_long() const;
  std::int64_t next_pause(const Run& run, std::int64_t give_up_at) const;
  std::optional<Replan> replan_due(Run& run, std::int64_t give_up_at);
  void replan(Replan change, Run& run);
  void follow_reformulation(Reformulation change);
  void follow_scaling_plan(bool from_origin);

  bool starts_at_origin() const;
  void begin(Run& run);
  void make_room_for_start();
  void keep_as_start(const Solution& solution);
  void remember(const Solution& solution, const Run& run);
  Solution judge_start(Status otherwise, const Controller& controller) const;
  std::optional<Solution> repeat_last_answer(const Controller& controller) const;
  Solution best_of_all_runs(Solution solution);

  Platform& platform_;
  const Options& options_;
  double reserved_seconds_ = 0;
  Seconds unreported_;

  PlacedBackend backend_;
  std::optional<double> primal_weight_;  ///< present if the back end's scales are worth keeping
  bool backend_is_spoilt_ = false;       ///< It was stopped in the middle of an iteration.
  bool new_data_ = false;                ///< since the last run began

  Point start_;                           ///< the last solve's point or a given one; empty for the origin
  bool start_ran_away_ = false;           ///< Such a start is only fit to continue on the same data.
  bool start_is_from_finish_ = false;     ///< It is that method's answer for the present data.
  std::optional<Checkpoint> checkpoint_;  ///< takes the place of `start_`
  NamedVectors low_rank_state_;           ///< where that method ended, if it gave the last solve's point
  WarmStartBudget warm_start_budget_;
  ConeSizes cone_sizes_;  ///< how the next run rescales the cones

  bool solving_ = false;
  bool may_rescale_ = true;
  Scaling scaling_ = Scaling::usual;
  FinishSchedule finish_schedule_;
  double work_before_finish_ = 0;      ///< of the last solve, if the finish gave its answer
  bool new_matrix_ = false;            ///< since the last solve
  std::optional<Solution> abandoned_;  ///< the best point of this solve's earlier runs
  std::int64_t iterations_ = 0;
  Seconds seconds_;
};

}  // namespace halcone
