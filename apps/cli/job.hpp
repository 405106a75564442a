// The processes that serve `halcone solve`: this one alone, or the ranks that an MPI launcher has started.
#pragma once

#include <memory>
#include <span>

#include <halcone/solver.hpp>

namespace halcone::apps {

class JobSolver {
 public:
  virtual ~JobSolver() = default;
  virtual const Problem& problem() const = 0;
  virtual Solution solve() = 0;
  virtual void warm_start(std::span<const double> primal, std::span<const double> dual) = 0;
  virtual void resume(Checkpoint checkpoint) = 0;
};

/// Under a launcher, returns on rank 0 alone, which then reads the flags and files and does all the talking.
/// The other ranks serve its solver, and exit when it does.
void join_job();

/// 0 unless an MPI job has been joined.
int job_ranks();

std::unique_ptr<JobSolver> make_solver(Problem problem, Options options);

// From mpi/, or no_mpi.cpp.
int join_mpi_job();
std::unique_ptr<JobSolver> make_mpi_solver(Problem problem, Options options);

}  // namespace halcone::apps
