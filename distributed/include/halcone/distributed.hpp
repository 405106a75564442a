// Solves one problem on the ranks of an MPI communicator. Link halcone::distributed.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <span>

#include <halcone/error.hpp>
#include <halcone/options.hpp>
#include <halcone/problem.hpp>
#include <halcone/solution.hpp>

namespace halcone {

/// One rank's share of a problem. The problem's variables are those of rank 0, then those of rank 1, and so
/// on, and likewise its rows. Any division will do, since the solver balances the work itself; a rank may
/// even give nothing.
struct ProblemShare {
  /// `variables`, `objective` and `rows` are this rank's own, with whole cones and indices from 0.
  /// `constraints` is any rectangle of A; where rectangles overlap, their entries add up. `quadratic` is
  /// empty, or has a column for each of this rank's variables and a row for each of the problem's. Ranks that
  /// have variables must give the same sense and constant.
  Problem part;

  /// Where the rectangle's first entry lies in A.
  std::int32_t first_row = 0;
  std::int32_t first_column = 0;
};

/// A Solver whose calls, construction and destruction included, are made by all ranks together. Vectors, in
/// and out, hold the calling rank's own variables and rows. A status and its figures are the same on every
/// rank, and an exception on one rank, even a callback's, is thrown on all.
///
/// Ranks must agree on the tolerances, the norm, the iteration limit, the device and presolve. Any rank's
/// time limit or callback stops them all. With `gpu` left at −1, a machine's ranks take its GPUs in turn.
/// There is no presolve, unless one rank gives the whole problem.
class DistributedSolver {
 public:
  /// MPI must have been started, and is called only from the calling thread. Move the share in to save a
  /// copy.
  DistributedSolver(MPI_Comm communicator, ProblemShare share, Options options = {});
  DistributedSolver(DistributedSolver&&) noexcept;
  DistributedSolver& operator=(DistributedSolver&&) noexcept;
  ~DistributedSolver();

  Solution solve();
  void warm_start(std::span<const double> primal, std::span<const double> dual);

  /// Each rank gives the checkpoint of its own share; one with no variables and no rows may give an empty
  /// one. So if one rank gives the whole problem, its checkpoints suit any number of ranks, and a Solver too.
  void resume(Checkpoint checkpoint);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace halcone
