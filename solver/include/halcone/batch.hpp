#pragma once

#include <span>
#include <vector>

#include <halcone/error.hpp>
#include <halcone/options.hpp>
#include <halcone/problem.hpp>
#include <halcone/solution.hpp>

namespace halcone {

/// One problem of a batch. Each vector is either whole or empty: empty data stand for the shared
/// problem's, and an empty start for zeros. Inside a cone, the lower bound is its apex, as in a Domain.
struct Scenario {
  std::vector<double> objective;
  std::vector<double> variable_lower;
  std::vector<double> variable_upper;
  std::vector<double> row_lower;
  std::vector<double> row_upper;
  std::vector<double> primal_start;
  std::vector<double> dual_start;

  /// New `values` for the shared problem's A and Q, whose patterns stay as they are.
  std::vector<double> constraints;
  std::vector<double> quadratic;
};

/// Solves `problem` with each scenario's data, and returns the solutions in the same order. A
/// status means what it does for Solver::solve, and has been verified against that scenario's data.
///
/// An answer depends neither on the number of threads nor on the other scenarios. Their number alone can
/// change it, within the tolerances: it guides Device::automatic, and a GPU takes a few large problems in
/// turn.
///
/// For a batch:
/// - The tolerances, `norm` and `iteration_limit` hold for each scenario. `time_limit` is for the whole call;
///   a scenario that it ends before its turn is answered with its start. If measuring all such starts would
///   take long, they have no figures and no reduced costs.
/// - `on_progress` is called often, on the calling thread, with the seconds so far and the iterations of all
///   the scenarios together; its figures are `no_value`. Returning false ends every unfinished scenario as
///   `interrupted`. `on_message` is also called on that thread.
/// - `threads` solve the scenarios on the CPU, and verify them on either device. `gpu` and `stream` are as
///   for a Solver, but a null stream is cudaStreamPerThread.
/// - `presolve` and checkpoints do not apply, and scenarios that share the GPU are not polished, and use PDHG
/// alone.
/// - Every solution's `seconds.total` is the whole call's, and its other times are zero.
///
/// Throws InvalidInput, naming the scenario and the index, before anything is solved, and DeviceError if the
/// GPU fails or cannot hold even one scenario.
std::vector<Solution> solve_batch(const Problem& problem, std::span<const Scenario> scenarios,
                                  const Options& options = {});

}  // namespace halcone
