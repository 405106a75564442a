// The pipeline on several ranks: validate, deal the problem out, choose steps, iterate, verify.
#include <fmt/core.h>

#include <halcone/distributed.hpp>

#include "distributed/checkpoints.hpp"
#include "distributed/devices.hpp"
#include "distributed/given_backend.hpp"
#include "distributed/validate.hpp"
#include "solver/certificate.hpp"
#include "solver/convexity.hpp"
#include "solver/device_choice.hpp"
#include "solver/run.hpp"

namespace halcone {

using namespace distributed;

class DistributedSolver::Impl {
 public:
  Impl(MPI_Comm communicator, ProblemShare share, Options options)
      : world_(communicator), options_(std::move(options)) {
    const auto start = Clock::now();
    world_.together([&] {
      validate_options(world_, options_);
      validate_share(world_, share);
      devices_ = choose_devices(world_, options_);
      options_.threads = devices_.threads;
      take(std::move(share));
      if (options_.on_checkpoint) {
        options_.on_checkpoint = [this, save = options_.on_checkpoint](const Checkpoint& checkpoint) {
          save(with_place(*shard_, checkpoint));
        };
      }
    });
    unreported_seconds_ = seconds_since(start);
  }

  Solution solve() {
    Solution solution;
    try {
      world_.together([&] {
        Budget budget(options_, 0, world_);
        solution = find_answer(budget);
        solution.device = devices_.gpu >= 0 ? "cuda" : "cpu";
        solution.seconds.setup += unreported_seconds_;
        solution.seconds.total = budget.seconds() + std::exchange(unreported_seconds_, 0);
        if (solution.status != Status::primal_infeasible && solution.status != Status::dual_infeasible)
          start_ = {solution.primal, solution.dual};
      });
    } catch (...) {
      backend_.reset();  // It may have been left anywhere.
      throw;
    }
    return solution;
  }

  void warm_start(std::span<const double> primal, std::span<const double> dual) {
    Point start;
    world_.together([&] { start = starting_point(shard_->given, primal, dual); });
    start_ = std::move(start);
    checkpoint_.reset();
  }

  void resume(Checkpoint checkpoint) {
    world_.together([&] { checkpoint = reconciled(*shard_, std::move(checkpoint)); });
    warm_start(checkpoint.primal, checkpoint.dual);
    checkpoint_ = std::move(checkpoint);
  }

 private:
  void take(ProblemShare share) {
    const std::optional<Convexity> of_small = validate_small_quadratic(world_, share.part);
    const auto first = static_cast<std::int32_t>(world_.sum_before(share.part.variables.size()));
    const std::vector<double> diagonal =
        of_small ? std::vector<double>() : quadratic_diagonal(share.part, first);
    shard_ = Shard::make(world_, std::move(share));
    convexity_ = of_small ? *of_small : validate_large_quadratic(*shard_, diagonal);
  }

  Solution find_answer(Budget& budget) {
    const Formulation formulation{shard_->given, nullptr, options_.threads, shard_.get()};
    if (convexity_ == Convexity::nearly) say(Severity::warning, nearly_convex_warning);
    if (std::optional<Solution> crossed = answer_crossed_bounds()) return std::move(*crossed);

    const kernels::GpuScope scope(devices_.gpu);
    const bool ready = set_up(budget.deadline());
    const double setup_seconds = budget.seconds();
    Solution solution;
    if (ready) {
      Run run(formulation, *backend_, options_, budget);
      if (checkpoint_) {
        run.resume(*std::exchange(checkpoint_, std::nullopt));
      } else {
        run.start_at(start_, 0);
      }
      solution = run.finish(std::numeric_limits<std::int64_t>::max()).value();
      solution.iterations = run.steps();
      solution.seconds.iterate = run.seconds();
    } else {
      solution = judge(formulation.original_part(),
                       formulation.tidy(starting_point(shard_->given, start_.primal, start_.dual)), options_,
                       Status::time_limit);
      solution.iterations = checkpoint_ ? checkpoint_->iterations : 0;
    }
    solution.seconds.setup = setup_seconds;
    return solution;
  }

  std::optional<Solution> answer_crossed_bounds() const {
    const std::string mine = find_crossed_bounds(shard_->given).value_or("");
    if (world_.all(mine.empty())) return std::nullopt;
    const int rank = world_.first_where(!mine.empty());
    const std::vector<char> text = world_.from_rank(rank, std::vector(mine.begin(), mine.end()));
    say(Severity::note, fmt::format("Infeasible: {}{}", rank > 0 ? fmt::format("on rank {}, ", rank) : "",
                                    std::string_view(text.data(), text.size())));
    return crossed_bounds_certificate(shard_->given);
  }

  /// Returns false if time runs out.
  bool set_up(Deadline deadline) {
    if (backend_) return true;
    if (world_.any(has_passed(deadline))) return false;
    describe_ranks();
    auto engine = devices_.gpu >= 0 ? make_cuda_engine(*shard_, devices_.link, options_.stream)
                                    : make_cpu_engine(*shard_, options_.threads);
    // Held from here on, so that after an exception it is destroyed only once the ranks have failed together.
    backend_ = PlacedBackend(as_given(*shard_, std::move(engine)).release(), {devices_.gpu});
    if (!backend_->choose_scales(deadline)) backend_.reset();
    return backend_ != nullptr;
  }

  void describe_ranks() const {
    const std::int64_t mine = shard_->owned.constraints.nonzeros();
    const std::int64_t largest = -world_.least(-mine);
    const std::int64_t total = world_.sum(mine);
    say(Severity::note,
        fmt::format("Ranks: a grid of {} by {}, whose largest block has {} of {} nonzeros; no presolve",
                    shard_->shape.rows, shard_->shape.columns, largest, total));
    say(Severity::note, "Device: " + devices_.description);
  }

  void say(Severity severity, std::string_view message) const {
    if (options_.on_message) options_.on_message(severity, message);
  }

  World world_;
  Options options_;
  Devices devices_;
  std::unique_ptr<Shard> shard_;
  Convexity convexity_ = Convexity::exact;
  double unreported_seconds_ = 0;  ///< of dealing the problem out, which the first solve counts as set-up
  PlacedBackend backend_;
  Point start_;  ///< empty on every rank for the origin
  std::optional<Checkpoint> checkpoint_;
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
