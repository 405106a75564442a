#include "solver/accept/ray_search.hpp"

#include <array>
#include <cmath>

#include "solver/core/host_algebra.hpp"
#include "solver/verify/certificate.hpp"

namespace halcone {
namespace {

/// What is left of the parts that converge can be all of a ray's violation in some row or column. So the
/// entries under each of these shares of the largest are cleared in turn.
constexpr std::array residue_shares{0.0, 1e-13, 1e-11, 1e-9, 1e-7, 1e-5, 1e-3};

/// Returns whether it changed the ray, on any rank.
bool clear_residue(const Ranks& ranks, const std::vector<double>& scales, double share,
                   std::vector<double>& ray) {
  NormTotals size;
  for (std::size_t i = 0; i < ray.size(); ++i) size.add(ray[i] / scales[i]);
  size = ranks.merged(size);
  bool changed = false;
  for (std::size_t i = 0; i < ray.size(); ++i) {
    if (ray[i] == 0 || !(std::fabs(ray[i] / scales[i]) < share * size.largest)) continue;
    ray[i] = 0;
    changed = true;
  }
  return ranks.any(changed);
}

/// The ray, moved into its set and cleared of as much residue as it takes to pass; nothing if it never does.
std::optional<std::vector<double>> sharpened(Status claim, const ProblemView& view, FloorsCache& floors,
                                             std::vector<double> ray, const std::vector<double>& scales,
                                             const RayTest& test) {
  const bool primal = claim == Status::dual_infeasible;
  const DomainView domain(primal ? view.problem.variables : view.problem.rows, view.threads);
  const Set set = primal ? Set::directions : Set::multipliers;
  const Noise noise = Noise::find(view);
  ray = domain.project(set, std::move(ray));
  for (const double share : residue_shares) {
    if (share > 0 && !clear_residue(view.ranks(), scales, share, ray)) continue;
    // Clearing an entry can take a cone's others outside it, and projecting leaves rounding errors.
    std::vector<double> tried = domain.project(set, ray);
    if (share > 0) clear_residue(view.ranks(), scales, residue_shares[1], tried);
    if ((primal ? test_primal_ray : test_dual_ray)(view, noise, floors, tried, test).accepted) return tried;
  }
  return std::nullopt;
}

}  // namespace

void try_on_host(Status claim, const Formulation& formulation, const Point& candidate, const Point& scales,
                 RaySearch& search) {
  const bool primal = claim == Status::dual_infeasible;
  const auto side = primal ? &Point::primal : &Point::dual;

  // A problem within 1e-8 of having a ray would pass `verify`. A true ray soon sharpens past that.
  auto ray = sharpened(claim, formulation.working_view(), formulation.working_floors(), candidate.*side,
                       scales.*side, {1e-9});
  Point undone;
  if (ray && formulation.is_transformed()) {
    undone.*side = std::move(*ray);
    for (const Transform* transform : formulation.transforms()) undone = transform->undo_ray(claim, undone);
    ray = sharpened(claim, formulation.original_view(), formulation.original_floors, undone.*side,
                    std::vector<double>((undone.*side).size(), 1), {});
    if (ray && !has_its_factors(formulation.original, claim, *ray, undone.factors)) ray.reset();
    if (!ray) search.lost_in_postsolve = true;
  }
  if (!ray) return;
  Solution& solution = search.certificate.emplace();
  solution.status = claim;
  solution.factors = std::move(undone.factors);
  if (!primal)
    solution.reduced_costs =
        times(-1, formulation.original_view().multiply(Operand::transposed_constraints, *ray));
  (primal ? solution.primal : solution.dual) = std::move(*ray);
}

RaySearch search_for_ray(const Formulation& formulation, Backend& backend) {
  RaySearch search;
  const auto try_claim = [&](Status claim) {
    const Point scales = backend.download(Stored::scales);
    try_on_host(claim, formulation, backend.download(Stored::ray), scales, search);
  };
  for (const RayCandidate candidate : {RayCandidate::step, RayCandidate::drift, RayCandidate::point}) {
    const RayMeasure measure = backend.try_ray(candidate);
    if (measure.dual.promising()) try_claim(Status::primal_infeasible);
    if (search.certificate) break;
    if (measure.primal.promising()) try_claim(Status::dual_infeasible);
    if (search.certificate) break;
  }
  return search;
}

}  // namespace halcone
