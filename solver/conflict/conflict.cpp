// The search for a conflict. A smaller system replaces the present one only once a solve has proved it
// infeasible, so the search can stop at any time.
#include <algorithm>
#include <functional>
#include <set>

#include <halcone/conflict.hpp>
#include <halcone/solver.hpp>
#include <halcone/verify.hpp>

#include "solver/conflict/relaxation.hpp"
#include "solver/control/controller.hpp"
#include "solver/core/parameters.hpp"
#include "solver/core/refuse.hpp"
#include "solver/core/validate.hpp"

namespace halcone::conflict {
namespace {

double size_of(const Problem& problem) {
  return 1.0 + static_cast<double>(problem.constraints.nonzeros()) + problem.rows.size() +
         problem.variables.size();
}

std::vector<Member> members_over(const std::vector<Member>& members, const std::vector<double>& weights,
                                 double threshold) {
  std::vector<Member> chosen;
  for (std::size_t k = 0; k < members.size(); ++k) {
    if (weights[k] > threshold) chosen.push_back(members[k]);
  }
  return chosen;
}

class Search {
 public:
  Search(const System& system, const std::vector<double>& ray, std::int64_t iterations,
         const Options& options)
      : options_(options),
        controller_(options, 0),
        most_iterations_(std::max(Parameters::most_conflict_iterations,
                                  Parameters::thinning_work_per_solve * static_cast<double>(iterations))),
        work_left_(Parameters::least_thinning_work + Parameters::thinning_work_per_solve *
                                                         static_cast<double>(iterations) *
                                                         size_of(system.problem)) {
    adopt(system, ray);
  }

  void thin() {
    drop_slight_members(multipliers_, sizes_of(system_, members_, options_.threads));
    for (int round = 0; round < Parameters::most_relaxations && members_.size() > 1 && may_go_on(); ++round) {
      const std::vector<double> sizes = sizes_of(system_, members_, options_.threads);
      const Solution relaxed = solve(least_relaxation(system_, members_, sizes));
      const bool shrank = !relaxed.dual.empty() &&
                          drop_slight_members(multipliers_in_relaxation(members_, relaxed.dual), sizes);
      if (shrank) continue;
      // A relaxation that was not solved shows nothing, so the rest of the work goes to the slower way.
      if (relaxed.status != Status::optimal) filter();
      return;
    }
  }

  /// Returns whether every member that is left is known to be needed.
  bool make_irreducible() {
    work_left_ = infinity;
    return filter();
  }

  Conflict conflict() const {
    Conflict found;
    for (const Member& member : members_) {
      (member.axis == Axis::rows ? found.rows : found.variables)
          .push_back({system_.original(member).index, member.bound});
    }
    return found;
  }

 private:
  bool may_go_on() { return work_left_ > 0 && controller_.may_go_on(iterations_); }

  /// The deletion filter of Chinneck and Dravnieks (1991). While members prove needless, it leaves out more
  /// at a time.
  bool filter() {
    std::set<Member> needed, undecided;
    std::size_t at_a_time = 1;
    while (may_go_on()) {
      std::vector<Member> kept, left_out;
      for (const Member& member : members_) {
        const Member original = system_.original(member);
        const bool is_open = !needed.contains(original) && !undecided.contains(original);
        is_open&& left_out.size() < at_a_time ? left_out.push_back(original) : kept.push_back(member);
      }
      if (left_out.empty()) {
        return std::ranges::all_of(members_,
                                   [&](const Member& m) { return needed.contains(system_.original(m)); });
      }
      const Status status = try_keeping(kept);
      if (status == Status::primal_infeasible) {
        at_a_time = 2 * left_out.size();
        undecided.clear();  // They may be easier to decide in the smaller system.
      } else if (left_out.size() > 1) {
        at_a_time = left_out.size() / 2;
      } else {
        (status == Status::optimal ? needed : undecided).insert(left_out.front());
      }
    }
    return false;
  }

  /// Takes the part of an infeasible system that its certificate uses.
  void adopt(const System& system, const std::vector<double>& ray) {
    const std::vector<Member> all = system.members();
    system_ = system.keeping(members_over(all, multipliers_of(system, all, ray), 0));
    members_ = system_.members();
    std::vector<double> own_ray;
    own_ray.reserve(system_.rows.size());
    for (const std::int32_t row : system_.rows)
      own_ray.push_back(ray[std::ranges::lower_bound(system.rows, row) - system.rows.begin()]);
    multipliers_ = multipliers_of(system_, members_, own_ray);
  }

  /// Tries the members that a certificate leans on most, and then more of them. Returns whether some went.
  bool drop_slight_members(std::vector<double> weights, const std::vector<double>& sizes) {
    std::ranges::transform(weights, sizes, weights.begin(), std::multiplies{});
    const double largest = weights.empty() ? 0 : std::ranges::max(weights);
    std::size_t tried = 0;
    for (const double share : {1e-2, 1e-4, 1e-6, 1e-8, 1e-10, 1e-13}) {
      const std::vector<Member> kept = members_over(members_, weights, share * largest);
      if (kept.size() == members_.size() || !may_go_on()) return false;
      if (std::exchange(tried, kept.size()) == kept.size()) continue;
      if (try_keeping(kept) == Status::primal_infeasible) return true;
    }
    return false;
  }

  Status try_keeping(const std::vector<Member>& kept) {
    const System smaller = system_.keeping(kept);
    const Solution solution = solve(smaller.problem);
    if (solution.status == Status::primal_infeasible) adopt(smaller, solution.dual);
    return solution.status;
  }

  /// No one solve may use more than a third of the work that is left.
  Solution solve(Problem problem) {
    const double size = size_of(problem);
    Options options{
        .tolerance = Parameters::conflict_tolerance,
        .iteration_limit = 1 + static_cast<std::int64_t>(std::min(most_iterations_, work_left_ / (3 * size))),
        .device = options_.device == Device::cpu ? Device::cpu : Device::automatic,
        .gpu = options_.gpu,
        .stream = options_.stream,
        .threads = options_.threads,
        .on_progress = [this](const Progress& now) {
          return controller_.may_go_on(iterations_ + now.iterations);
        }};
    Solution solution = Solver(std::move(problem), std::move(options)).solve();
    iterations_ += solution.iterations;

    work_left_ -= size * (Parameters::set_up_iterations + static_cast<double>(solution.iterations));
    return solution;
  }

  const Options& options_;
  Controller controller_;
  double most_iterations_;
  double work_left_;
  std::int64_t iterations_ = 0;

  System system_;
  std::vector<Member> members_;
  std::vector<double> multipliers_;  ///< the members', in the certificate that the system came with
};

std::vector<ConflictMember> first_crossed_pair(const Domain& domain) {
  for (std::int32_t i = 0; i < domain.size(); ++i) {
    if (domain.lower[i] > domain.upper[i]) return {{i, ConflictBound::lower}, {i, ConflictBound::upper}};
  }
  return {};
}

/// A row of the dual that is held up by its lower bound is a variable that rises.
Conflict as_variables_of_a_ray(Conflict of_dual) {
  for (ConflictMember& member : of_dual.rows) {
    if (member.bound != ConflictBound::cone)
      member.bound = member.bound == ConflictBound::lower ? ConflictBound::upper : ConflictBound::lower;
  }
  return {{}, std::move(of_dual.rows), of_dual.irreducible};
}

}  // namespace
}  // namespace halcone::conflict

namespace halcone {

Conflict find_conflict(const Problem& problem, const Solution& solution, const Options& options,
                       ConflictSearch search) {
  using namespace conflict;
  if (!is_certificate(solution.status))
    refuse("only an infeasible or unbounded problem has a conflict, and the status is {}",
           to_string(solution.status));
  refuse_sparse_matrices(problem);
  if (const Verdict verdict = verify(problem, solution, options); !verdict.accepted)
    refuse("the solution is not a certificate for this problem: {}", verdict.reason);

  const bool unbounded = solution.status == Status::dual_infeasible;
  if (!unbounded) {
    if (auto pair = first_crossed_pair(problem.variables); !pair.empty()) return {{}, std::move(pair), true};
    if (auto pair = first_crossed_pair(problem.rows); !pair.empty()) return {std::move(pair), {}, true};
  }
  Search searcher(unbounded ? System::of_dual(problem) : System::of_constraints(problem),
                  unbounded ? solution.primal : solution.dual, solution.iterations, options);
  searcher.thin();
  const bool irreducible = search == ConflictSearch::irreducible && searcher.make_irreducible();
  Conflict found = searcher.conflict();
  found.irreducible = irreducible;
  return unbounded ? as_variables_of_a_ray(std::move(found)) : found;
}

}  // namespace halcone
