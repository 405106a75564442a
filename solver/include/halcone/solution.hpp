#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace halcone {

/// Stands for a figure that does not exist, such as the objective of an infeasible problem.
inline constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

enum class Status {
  optimal,            ///< `primal` and `dual` meet the tolerances on the problem as given.
  primal_infeasible,  ///< `dual` is a ray that proves it (zero if bounds cross); `primal` is empty.
  dual_infeasible,    ///< `primal` is an improving ray, so a feasible problem is unbounded; `dual` is empty.
  time_limit,         ///< Under this and the rest, the vectors hold the best iterate that was measured.
  iteration_limit,
  interrupted,
  numerical_error,
  stalled,  ///< Progress has stopped. `warnings` gives the likely cause.
};

/// The rule by which a point is optimal, and a ray a proof. docs/accuracy.md defines both.
enum class Criterion {
  componentwise,  ///< The ComponentwiseFigures must pass too, so the answer is right in any units.
  normwise,       ///< Only the three relative Figures must pass, as in other first-order solvers.
};

enum class Method {
  automatic,       ///< PDHG, which hands over to the interior-point method when that promises to be faster
  pdhg,            ///< PDHG alone, which never factorizes a matrix
  interior_point,  ///< The interior-point method from the start. If it fails, PDHG carries on.
  low_rank,        ///< The low-rank method for semidefinite programs first. If it fails, as `automatic`.
};

/// The enumerator's name, as it appears in JSON and in solution files.
const char* to_string(Status status);

/// Whether a solution with this status holds a ray, and not a point.
constexpr bool is_certificate(Status status) {
  return status == Status::primal_infeasible || status == Status::dual_infeasible;
}

/// How good a primal-dual pair is. The last three are relative; docs/accuracy.md defines them.
struct Figures {
  double primal_objective = no_value;
  double dual_objective = no_value;
  double primal_residual = no_value;
  double dual_residual = no_value;
  double gap = no_value;
};

/// How good a primal-dual pair is, in a way that does not depend on units.
struct ComponentwiseFigures {
  double primal_residual = no_value;  ///< the largest violation of a row or cone, relative to its own terms
  double dual_residual = no_value;    ///< likewise for the reduced costs
  double gap = no_value;              ///< `objective_error`, relative to the objective
  double objective_error = no_value;  ///< an estimate of the primal objective's distance from the optimum
};

/// Wall-clock time by phase.
struct Seconds {
  double presolve = 0;
  double setup = 0;
  double iterate = 0;
  double total = 0;
  double validate = 0;  ///< Checking a new problem's data, which its first solve reports.
  double verify = 0;    ///< Postsolving and testing points and rays, whether or not they pass.
};

/// A matrix R with `order` rows and `rank` columns, which stands for the semidefinite matrix RRᵀ.
struct MatrixFactor {
  std::int32_t order = 0;
  std::int32_t rank = 0;
  std::vector<double> entries;  ///< by rows

  /// An entry of RRᵀ. Both indices must be under `order`.
  double product(std::int32_t row, std::int32_t column) const;

  friend bool operator==(const MatrixFactor&, const MatrixFactor&) = default;
};

/// Objectives, duals and reduced costs are in the problem's own sense: reduced_costs = Qx + c − Aᵀ·dual.
/// Rays do not depend on the sense: a dual ray is positive on a row that is held up by its lower bound.
struct Solution : Figures {
  Status status = Status::numerical_error;
  std::vector<double> primal;
  std::vector<double> dual;
  std::vector<double> reduced_costs;  ///< −Aᵀ·dual for a dual ray; empty for a primal one.
  std::int64_t iterations = 0;
  std::string device;  ///< "cpu" or "cuda": where the solve ended
  Seconds seconds;
  Criterion criterion = Criterion::componentwise;  ///< the rule that the solve was under

  /// On a large problem these are `no_value` if the status does not rest on them.
  ComponentwiseFigures componentwise;
  std::vector<std::string> warnings;  ///< reasons to doubt the answer, each a sentence

  /// The method that gave the answer. A solution file does not record it, and is read as `automatic`.
  Method method = Method::pdhg;

  /// The largest absolute violation of a row's bounds or cone, and its row (−1 if none is violated). They are
  /// not set for a certificate, for a share of a problem on ranks, or by reading a file.
  double largest_violation = no_value;
  std::int32_t violated_row = -1;

  /// One for each sparse semidefinite cone, those on variables first. It gives the whole matrix of which
  /// `primal` (less the apex), or `dual` (negated in a maximisation), holds only a pattern. A certificate has
  /// those of its ray's side.
  std::vector<MatrixFactor> factors;
};

}  // namespace halcone
