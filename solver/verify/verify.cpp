#include <halcone/error.hpp>
#include <halcone/verify.hpp>

#include "solver/core/sparse_matrices.hpp"
#include "solver/core/validate.hpp"
#include "solver/verify/certificate.hpp"
#include "solver/verify/evaluate.hpp"

namespace halcone {
namespace {

Verdict verify_ray(const ProblemView& view, Status claim, const std::vector<double>& ray,
                   std::span<const MatrixFactor> factors, Criterion criterion) {
  if (!has_its_factors(view.problem, claim, ray, factors))
    return {.reason = "a matrix of the ray is not the product of its factor"};
  const bool primal = claim == Status::dual_infeasible;
  FloorsCache floors;
  Verdict verdict = (primal ? test_primal_ray : test_dual_ray)(view, Noise::find(view), floors, ray, {});
  if (verdict.accepted || criterion == Criterion::componentwise || has_sparse_matrices(view.problem))
    return verdict;
  Verdict normwise = (primal ? test_primal_ray_normwise : test_dual_ray_normwise)(view, ray);
  if (normwise.accepted)
    normwise.warning =
        "the ray passes only the normwise criterion, and the claim may be false: " + verdict.reason;
  return normwise;
}

}  // namespace

Verdict verify(const Problem& problem, const Solution& solution, const Options& options) {
  validate(problem);
  validate(options);
  const ProblemView view(problem, options.threads);
  const Criterion criterion = options.criterion.value_or(solution.criterion);
  if (solution.status == Status::primal_infeasible) {
    if (const auto crossed = find_crossed_bounds(problem)) return {.accepted = true, .reason = *crossed};
  } else {
    require_size("the primal vector", solution.primal.size(), problem.variables.size());
  }
  if (solution.status == Status::dual_infeasible)
    return verify_ray(view, solution.status, solution.primal, solution.factors, criterion);
  require_size("the dual vector", solution.dual.size(), problem.rows.size());
  if (solution.status == Status::primal_infeasible)
    return verify_ray(view, solution.status, solution.dual, solution.factors, criterion);

  Options chosen = options;
  chosen.criterion = criterion;
  FloorsCache floors;
  const Explain if_costly = options.criterion ? Explain::never : Explain::if_accepted;
  return evaluate(view, floors, solution.primal, solution.dual, chosen,
                  {floors_are_costly(view) ? if_costly : Explain::always, solution.factors})
      .verdict;
}

}  // namespace halcone
