// What the transforms of semidefinite cones share: their points and rays carry factors.
#pragma once

#include <array>
#include <span>

#include "solver/core/residuals.hpp"
#include "solver/transform/chordal/renumbering.hpp"
#include "solver/transform/presolve/presolve.hpp"

namespace halcone::chordal {

/// A transform whose `undo_ray` does the work.
class FactorKeeping : public Presolved {
 public:
  std::vector<double> undo_primal_ray(const std::vector<double>& ray) const final {
    return undo_ray(Status::dual_infeasible, {ray}).primal;
  }
  std::vector<double> undo_dual_ray(const std::vector<double>& ray) const final {
    return undo_ray(Status::primal_infeasible, {{}, ray}).dual;
  }
};

/// One side of a point or ray. Its entries in a semidefinite cone are origin + sign·M, for a matrix M in the
/// cone.
struct HeldVector {
  bool in_rows;
  const std::vector<double>& values;
  bool from_apex;  ///< The origin is otherwise 0.
  double sign;

  double origin(const Domain& domain, std::int32_t i) const { return from_apex ? domain.lower[i] : 0; }
  double matrix_entry(const Domain& domain, std::int32_t i) const {
    return sign * (values[i] - origin(domain, i));
  }
};

/// Reads a point's factors in turn. Those that it lacks are empty.
class FactorReader {
 public:
  explicit FactorReader(const Point& point) : factors_(point.factors) {}

  const MatrixFactor& next() { return read_ < factors_.size() ? factors_[read_++] : missing_; }

 private:
  std::span<const MatrixFactor> factors_;
  std::size_t read_ = 0;
  MatrixFactor missing_;
};

/// Replaces some cones, and maps points one side at a time.
class MatrixTransform : public FactorKeeping {
 public:
  const Problem& problem() const final { return problem_; }

  Point undo(const Point& point) const final {
    FactorReader factors(point);
    Point undone;
    undone.primal = undo_side(primal_of(point), factors, undone.factors);
    undone.dual = undo_side(dual_of(point), factors, undone.factors);
    return undone;
  }

  Point undo_ray(Status claim, const Point& ray) const final {
    const bool in_rows = claim == Status::primal_infeasible;
    const auto side = in_rows ? &Point::dual : &Point::primal;
    FactorReader factors(ray);
    Point undone;
    undone.*side = undo_side({in_rows, ray.*side, false, 1}, factors, undone.factors);
    return undone;
  }

 protected:
  explicit MatrixTransform(const Problem& source) : source_(source) {}

  /// Appends to `made` a factor for each of the source's sparse cones on that side.
  virtual std::vector<double> undo_side(const HeldVector& held, FactorReader& factors,
                                        std::vector<MatrixFactor>& made) const = 0;

  static HeldVector primal_of(const Point& point) { return {false, point.primal, true, 1}; }
  HeldVector dual_of(const Point& point) const { return {true, point.dual, false, minimising_sign(source_)}; }

  template <class AnyProblem>
  static auto& side_of(AnyProblem& problem, bool in_rows) {
    return in_rows ? problem.rows : problem.variables;
  }

  const Problem& source_;
  Problem problem_;
  std::array<Renumbering, 2> sides_;  ///< the variables' and then the rows'
};

}  // namespace halcone::chordal
