// A restatement of a problem that is easier to iterate on: presolve's reduction, or a rescaling of its cones.
#pragma once

#include <vector>

#include <halcone/problem.hpp>

#include "solver/core/point.hpp"

namespace halcone {

/// The new problem has its source's sense and optimal value. The source must outlive the transform. Points
/// are in the problem's own sense and rays in none, as in a Solution.
class Transform {
 public:
  virtual ~Transform() = default;

  /// It has no names, and no crossed bounds. It may have no rows or no columns.
  virtual const Problem& problem() const = 0;

  /// A point of the new problem that is near to the source's `point`, for a warm start.
  virtual Point apply(const Point& point) const = 0;

  /// The source's point, or certificate, that matches one of the new problem.
  virtual Point undo(const Point& point) const = 0;
  virtual std::vector<double> undo_primal_ray(const std::vector<double>& ray) const = 0;
  virtual std::vector<double> undo_dual_ray(const std::vector<double>& ray) const = 0;

  /// The same for a ray that proves `claim`, in a point whose other vector is empty. It keeps factors too.
  virtual Point undo_ray(Status claim, const Point& ray) const {
    if (claim == Status::dual_infeasible) return {undo_primal_ray(ray.primal)};
    return {{}, undo_dual_ray(ray.dual)};
  }
};

}  // namespace halcone
