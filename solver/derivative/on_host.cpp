#include "solver/derivative/on_host.hpp"

#include <atomic>
#include <limits>
#include <thread>

#include "solver/derivative/derivation.hpp"
#include "solver/derivative/factored.hpp"

namespace halcone::implicit {
namespace {

using kernels::HostTeam;

/// Ends a factorization.
struct OutOfTime {};

/// Whether the call must stop. Any thread may ask, and the one that made the call then reports progress.
class StopWatch {
 public:
  StopWatch(const Options& options, Clock::time_point started)
      : options_(options), started_(started), deadline_(deadline_after(started, options.time_limit)) {}

  bool says_stop() {
    if (options_.on_progress && std::this_thread::get_id() == caller_ && !interrupted_)
      interrupted_ = !options_.on_progress({{}, 0, seconds_since(started_)});
    return interrupted_ || has_passed(deadline_);
  }

 private:
  const Options& options_;
  Clock::time_point started_;
  Deadline deadline_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::atomic<bool> interrupted_ = false;
};

/// Iterates until the iterations have cost as much as a factorization would, and then factors. That is never
/// much worse than the better of the two.
Outcome solve_equations(Derivation<HostTeam>& derivation, const Options& options, int threads,
                        StopWatch& watch) {
  Minres<HostTeam>& minres = derivation.minres;
  const auto work = static_cast<double>(derivation.view.structure.work);
  const auto iterate = [&](double until) {
    const auto limit =
        static_cast<std::int64_t>(smaller(until, static_cast<double>(iteration_limit(options))));
    const auto between_polls = static_cast<std::int64_t>(1 + 1e7 / (1 + work));
    while (!minres.is_done() && minres.iterations < limit && !watch.says_stop())
      minres.iterate(std::min(limit, minres.iterations + between_polls));
    return minres.is_done() || watch.says_stop();
  };

  // Ordering a large matrix costs about this many iterations. A small one is ordered at once.
  constexpr double iterations_to_order = 200;
  constexpr double small_work = 50'000;
  // An iteration takes as long as this many of a factorization's operations for each unit of work, and nearly
  // every system needs some tens of iterations.
  constexpr double operations_per_work = 20;
  constexpr double fewest_iterations = 50;
  constexpr double most_operations = 1e12;
  const bool automatic = options.method == Method::automatic;
  const auto iterating_suffices = [&] {
    if (!automatic || work <= small_work) return watch.says_stop();
    if (iterate(iterations_to_order / 2)) return true;
    constexpr double worth_finishing = 3 * iterations_to_order;
    return iterate(minres.expected_iterations() <= worth_finishing ? worth_finishing : 0);
  };
  const bool may_factor =
      options.method != Method::pdhg && derivation.has_point && std::isfinite(derivation.right_norm);
  if (may_factor && !iterating_suffices()) {
    const kernels::Poll poll = [&] {
      if (watch.says_stop()) throw OutOfTime{};
    };
    try {
      FactoredEquations factored(derivation.equations, threads, poll);
      const double worth = factored.operations() / (operations_per_work * work);
      const bool wanted = automatic ? factored.operations() <= most_operations &&
                                          (worth <= fewest_iterations || !iterate(worth))
                                    : factored.operations() < infinity;
      if (wanted) {
        if (const std::optional<bool> singular =
                factored.solve(derivation.right, derivation.aim, minres.solution))
          return derivation.finish(true, *singular);
      }
    } catch (const OutOfTime&) {
      // The iteration's solution so far is the answer.
    }
  }
  iterate(infinity);
  return derivation.finish();
}

}  // namespace

std::int64_t iteration_limit(const Options& options) {
  constexpr std::int64_t usual = 20'000;
  constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
  return options.iteration_limit == Options{}.iteration_limit ? usual
                                                              : std::min(options.iteration_limit, most);
}

std::int64_t room_size(const tables::Structure& structure, const Request& request) {
  tables::Room counted;
  const Derivation<HostTeam> derivation(HostTeam(), structure, request, 0, counted);
  return counted.used;
}

void differentiate_on_host(const tables::Structure& structure, const Request& request,
                           std::span<const std::int64_t> chosen, const Options& options,
                           Clock::time_point started, std::span<Outcome> outcomes) {
  // A few large scenarios share the threads, and otherwise each has one.
  constexpr std::int64_t large_work = 200'000;
  const int threads = kernels::resolve_threads(options.threads);
  const bool in_turn =
      chosen.size() == 1 || (structure.work >= large_work && 2 * std::ssize(chosen) <= threads);
  const int team_threads = in_turn ? threads : 1;
  const std::int64_t size = room_size(structure, request);
  std::vector<std::vector<double>> rooms(threads);
  StopWatch watch(options, started);
  kernels::for_each_on_demand(std::ssize(chosen), in_turn ? 1 : threads, [&](std::int64_t k, int share) {
    rooms[share].resize(size + 1);
    tables::Room room{rooms[share].data()};
    Derivation<HostTeam> derivation(HostTeam(team_threads), structure, request, chosen[k], room);
    derivation.begin(options.tolerance);
    outcomes[chosen[k]] = solve_equations(derivation, options, team_threads, watch);
  });
}

}  // namespace halcone::implicit
