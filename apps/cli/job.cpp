#include "apps/cli/job.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace halcone::apps {
namespace {

int ranks = 0;

class LoneSolver final : public JobSolver {
 public:
  LoneSolver(Problem problem, Options options) : solver_(std::move(problem), std::move(options)) {}

  const Problem& problem() const override { return solver_.problem(); }
  Solution solve() override { return solver_.solve(); }
  void warm_start(std::span<const double> primal, std::span<const double> dual) override {
    solver_.warm_start(primal, dual);
  }
  void resume(Checkpoint checkpoint) override { solver_.resume(std::move(checkpoint)); }

 private:
  Solver solver_;
};

}  // namespace

void join_job() {
  // MPI could start without a launcher, but would take longer than most small solves.
  const auto set_by_launchers = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"};
  if (std::ranges::any_of(set_by_launchers, std::getenv)) ranks = join_mpi_job();
}

int job_ranks() { return ranks; }

std::unique_ptr<JobSolver> make_solver(Problem problem, Options options) {
  if (ranks > 0) return make_mpi_solver(std::move(problem), std::move(options));
  return std::make_unique<LoneSolver>(std::move(problem), std::move(options));
}

}  // namespace halcone::apps
