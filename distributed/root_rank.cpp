#include "distributed/root_rank.hpp"

#include "solver/core/fingerprint.hpp"
#include "solver/transform/reduce.hpp"
#include "solver/verify/certificate.hpp"

namespace halcone::distributed {
namespace {

/// The reduction of nothing, which still knows the reduced objective's sense and constant.
class NothingGiven final : public Presolved {
 public:
  NothingGiven(Sense sense, double constant) : reduced_{.sense = sense, .objective_constant = constant} {}

  const Problem& problem() const override { return reduced_; }
  Point undo(const Point& point) const override { return point; }
  std::vector<double> undo_primal_ray(const std::vector<double>& ray) const override { return ray; }
  std::vector<double> undo_dual_ray(const std::vector<double>& ray) const override { return ray; }
  Point apply(const Point& point) const override { return point; }

 private:
  Problem reduced_;
};

}  // namespace

std::optional<int> find_root_rank(const World& world, const ProblemShare& share) {
  const Problem& part = share.part;
  const bool gives = part.variables.size() > 0 || part.rows.size() > 0;
  const bool matrices_match = part.constraints.rows == part.rows.size() &&
                              part.constraints.columns == part.variables.size() &&
                              (gives || part.quadratic == SparseMatrix{});
  if (world.sum<int>(gives) != 1 || !world.all(matrices_match)) return std::nullopt;
  return world.first_where(gives);
}

RootOriginal::RootOriginal(const World& world, int root_rank, Problem given)
    : root(root_rank),
      problem(std::move(given)),
      world_(world),
      has_quadratic_(world.any(problem.quadratic.nonzeros() > 0)),
      fingerprint_(world.gather(halcone::fingerprint(problem))[root]) {}

std::unique_ptr<Presolved> RootOriginal::presolve(Deadline deadline) const {
  std::unique_ptr<Presolved> presolved;
  if (world_.index() == root && !find_crossed_bounds(problem)) presolved = simplify(problem, deadline);
  if (!world_.any(presolved != nullptr)) return nullptr;
  const double constant = world_.gather(presolved ? presolved->problem().objective_constant : 0)[root];
  return presolved ? std::move(presolved) : std::make_unique<NothingGiven>(problem.sense, constant);
}

}  // namespace halcone::distributed
