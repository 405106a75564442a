// The problem that a back end iterates on, and the way between its points and the user's.
#pragma once

#include <memory>
#include <string>

#include <halcone/options.hpp>
#include <halcone/problem.hpp>

#include "solver/core/large_matrices.hpp"
#include "solver/core/parameters.hpp"
#include "solver/core/problem_view.hpp"
#include "solver/transform/cone_rescaling.hpp"
#include "solver/transform/presolve/presolve.hpp"
#include "solver/verify/floors.hpp"

namespace halcone {

struct Formulation {
  const Problem& original;
  std::unique_ptr<Presolved> presolved;  ///< null if presolve leaves the problem as it is
  int threads = 0;

  // These are set if the problems are one rank's shares.
  const DistributedOperators* shared_original = nullptr;
  const DistributedOperators* shared_working = nullptr;

  std::unique_ptr<ConeTransform> rescaled;  ///< of the reduced problem; usually null

  bool in_batch = false;

  /// Presolve would remove more, but that is put off until the solve has run for long.
  bool presolve_is_deferred = false;

  mutable FloorsCache original_floors;
  mutable FloorsCache transformed_floors;  ///< the working problem's, if that is not the original

  const Problem& reduced() const { return presolved ? presolved->problem() : original; }
  const Problem& working() const { return rescaled ? rescaled->problem() : reduced(); }
  bool late_presolve_is_due(std::int64_t iterations) const {
    return presolve_is_deferred && iterations >= Parameters::late_presolve;
  }
  ProblemView original_view() const { return {original, threads, shared_original}; }
  ProblemView working_view() const { return {working(), threads, shared_working}; }
  const Ranks& ranks() const { return original_view().ranks(); }
  bool is_transformed() const { return presolved || rescaled; }
  bool is_sheared() const { return rescaled && rescaled->sizes().sheared; }
  bool can_drop_transforms() const { return is_transformed() && !has_sparse_matrices(original); }
  bool is_slow_to_judge() const { return has_large_matrices(original) || has_sparse_matrices(original); }
  FloorsCache& working_floors() const { return is_transformed() ? transformed_floors : original_floors; }

  /// The transforms, from the working problem back to the original.
  std::vector<const Transform*> transforms() const;

  /// From a back end's point, whose duals are a minimisation's, to the user's, inside its bounds and cones.
  Point to_original(Point point) const;
  Point to_working(Point point) const;

  /// As `to_original`, but not tidied.
  Point undo_transforms(Point point) const;

  /// The nearest point of the original that is inside its bounds and cones, duals included.
  Point tidy(Point point) const;

  /// A point of the original as a Solution, with its figures and reduced costs. The status is `optimal` if
  /// the point earns that, and `otherwise` if not.
  Solution judge(Point point, const Options& options, Status otherwise) const;

  /// The same for the last point of a solve that must end within `seconds`. It tidies the point. If its large
  /// matrices would take longer, the point is returned as it is, with no figure but its objective.
  Solution judge_in_haste(Point point, const Options& options, Status otherwise, double seconds) const;

  /// False if `judge_in_haste` would not even try.
  bool may_judge_within(double seconds) const;

  std::string describe_presolve() const;
};

}  // namespace halcone
