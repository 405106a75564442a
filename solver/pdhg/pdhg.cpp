#include "solver/pdhg/pdhg.hpp"

#include <limits>
#include <utility>

namespace halcone {

Check Pdhg::advance(const Allowance& allowed) {
  const double due = iteration.state.total_iterations + iteration.next_block(longest_block()).count;
  Check check = take_block(iteration, std::min(allowed.iterations, longest_block()), allowed.slice);
  check.scheduled = check.iterations == due;
  return check;
}

Check Pdhg::advance_other(Iteration& other, const Allowance& allowed) {
  const double before = other.state.total_iterations;
  const Check check = take_block(other, allowed.iterations, allowed.slice);
  other_iterations += other.state.total_iterations - before;
  return check;
}

void Pdhg::count_other_iteration() {
  ++other_iterations;
  controller_.spend(1, controller_.seconds_per_iteration());
}

Check Pdhg::take_block(Iteration& by, std::int64_t most_iterations, int slice) {
  const auto start = Clock::now();
  // The choice lasts through a block that a limit cuts short, so a resumed solve goes as an unbroken one
  // does.
  const double done = by.state.total_iterations;
  if (iterations_per_check(done) == check_interval(done)) backend_.shrink();
  IterationBlock block = by.next_block(most_iterations);
  const auto go_on = [&] {
    if (seconds_since(start) >= Controller::poll_interval / 2)
      controller_.report({{}, iterations(), controller_.seconds()});
    return !controller_.interrupted();
  };
  const Measurement measurement =
      slice < block.count
          ? backend_.advance_in_slices(block.step_sizes, block.epoch_iterations, block.count, slice, go_on)
          : backend_.advance(block.step_sizes, block.epoch_iterations, block.count);
  const Check check = by.account_for(block, measurement);
  controller_.spend(block.count, seconds_since(start));
  return check;
}

bool Pdhg::consider_restart(const Check& check, double excess) {
  return try_rescaling(excess) || iteration.consider_restart(check);
}

void Pdhg::report(const Check& check, bool restarted) {
  controller_.report({check.figures, iterations(), controller_.seconds(), iteration.state.primal_weight,
                      check.error, restarted, check.componentwise});
}

std::optional<double> Pdhg::lasting_primal_weight() const {
  if (has_run_away(iteration.state.runaway)) return std::nullopt;
  return iteration.state.primal_weight;
}

/// This runs after a warm start's first iteration, which shows whether the start is nearly good enough as it
/// is. If the matrix's norm needs no estimate, the scales adapt at every restart anyway, and we leave them.
bool Pdhg::try_rescaling(double excess) {
  if (std::exchange(warm_start.may_rescale, 0) == 0 || excess <= Parameters::warm_start_near_miss ||
      backend_.norms().matrix >= 1) {
    return false;
  }
  backend_.rescale_for_warm_start(controller_.deadline());
  iteration.state.epoch = {};
  warm_start.rescaled = 1;
  return true;
}

/// The primal weight changes only at restarts, so after rescaling we check for one more often.
std::int64_t Pdhg::longest_block() const {
  const auto done = static_cast<std::int64_t>(iteration.state.total_iterations);
  if (warm_start.rescaled == 0 || done >= 256) return std::numeric_limits<std::int64_t>::max();
  const std::int64_t count = done < 128 ? 8 : 16;
  return count - done % count;
}

}  // namespace halcone
