// The public DistributedSolver, which runs the Pipeline on the ranks' platform.
#include <utility>

#include <halcone/distributed.hpp>

#include "distributed/checkpoints.hpp"
#include "distributed/rank_platform.hpp"
#include "distributed/validate.hpp"
#include "solver/pipeline/pipeline.hpp"

namespace halcone {

using namespace distributed;

class DistributedSolver::Impl {
 public:
  Impl(MPI_Comm communicator, ProblemShare share, Options options)
      : world_(communicator), options_(std::move(options)) {
    const auto start = Clock::now();
    world_.collectively([&] {
      validate_options(world_, options_);
      platform_.devices = choose_devices(world_, options_);
      options_.threads = platform_.devices.threads;
      const Place place(world_, share.part);
      if (options_.on_checkpoint) {
        options_.on_checkpoint = [place, save = options_.on_checkpoint](const Checkpoint& checkpoint) {
          save(place.mark(checkpoint));
        };
      }
      platform_.problem = std::make_unique<PartitionedProblem>(world_, std::move(share), options_);
    });
    pipeline_.reserve_time(platform_.problem->validation_seconds);
    Seconds seconds{.presolve = platform_.problem->presolve_seconds,
                    .total = seconds_since(start),
                    .validate = platform_.problem->validation_seconds};
    seconds.setup = seconds.total - seconds.presolve - seconds.validate;
    pipeline_.note_preparation(seconds);
  }

  Solution solve() { return pipeline_.solve(); }

  void warm_start(std::span<const double> primal, std::span<const double> dual) {
    pipeline_.warm_start(primal, dual);
  }

  void resume(Checkpoint checkpoint) {
    pipeline_.require_idle();
    platform_.collectively([&] {
      checkpoint = reconciled(world_, platform_.formulation().original_view(), std::move(checkpoint));
    });
    pipeline_.resume(std::move(checkpoint));
  }

 private:
  World world_;
  Options options_;
  RankPlatform platform_{world_, options_};
  Pipeline pipeline_{platform_, options_};
};

DistributedSolver::DistributedSolver(MPI_Comm communicator, ProblemShare share, Options options)
    : impl_(std::make_unique<Impl>(communicator, std::move(share), std::move(options))) {}
DistributedSolver::DistributedSolver(DistributedSolver&&) noexcept = default;
DistributedSolver& DistributedSolver::operator=(DistributedSolver&&) noexcept = default;
DistributedSolver::~DistributedSolver() = default;

Solution DistributedSolver::solve() { return impl_->solve(); }
void DistributedSolver::warm_start(std::span<const double> primal, std::span<const double> dual) {
  impl_->warm_start(primal, dual);
}
void DistributedSolver::resume(Checkpoint checkpoint) { impl_->resume(std::move(checkpoint)); }

}  // namespace halcone
