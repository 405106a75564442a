// How a solution depends on its problem's data, by implicit differentiation. docs/derivatives.md is the
// guide.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <halcone/batch.hpp>
#include <halcone/options.hpp>
#include <halcone/problem.hpp>
#include <halcone/solution.hpp>

namespace halcone {

/// A number for each of a problem's data. In an argument, an empty vector stands for zeros.
struct DataVectors {
  std::vector<double> objective;
  std::vector<double> variable_lower;
  std::vector<double> variable_upper;
  std::vector<double> row_lower;
  std::vector<double> row_upper;
  std::vector<double> constraints;  ///< in the order of A's `values`
  std::vector<double> quadratic;    ///< in the order of Q's, and symmetric
};

/// A number for each entry of a solution. In an argument, an empty vector stands for zeros.
struct PointVectors {
  std::vector<double> primal;
  std::vector<double> dual;
};

/// How far a derivative can be trusted.
struct DerivativeReport {
  double residual = no_value;   ///< of the linear equations, relative to their right-hand side
  std::int64_t iterations = 0;  ///< of MINRES; a factorization needs none
  std::string device;           ///< "cpu" or "cuda"

  /// Reasons to doubt the result, each a sentence. Where the solution is found not to be differentiable, the
  /// result is one-sided, or fits the equations by least squares.
  std::vector<std::string> warnings;
};

struct Gradient : DataVectors, DerivativeReport {};
struct Derivative : PointVectors, DerivativeReport {};

/// Reverse mode: from a loss's gradient in the solution, its gradient in the problem's data. It is only as
/// accurate as the solution. A bound that does not hold the solution gets 0. Of two equal bounds, the one
/// that the multiplier presses on gets the gradient for moving both.
///
/// Of the options:
/// - The equations are solved to `tolerance`, or as accurately as the solution is known if that is tighter.
/// - `method` is `pdhg` for products alone, and `interior_point` for a factorization on the CPU.
/// - Device::automatic takes the GPU if the solution came from one.
/// - `time_limit`, `iteration_limit` and a false result of `on_progress` end the iteration with a warning.
///
/// Throws InvalidInput if the solution is a certificate or a vector does not fit, and DeviceError if the GPU
/// fails.
Gradient gradient(const Problem& problem, const Solution& solution, const PointVectors& loss,
                  const Options& options = {});

/// Forward mode: the rate at which the solution changes as the data move along `change`. Only the symmetric
/// part of Q's change counts. The rest is as for `gradient`.
Derivative derivative(const Problem& problem, const Solution& solution, const DataVectors& change,
                      const Options& options = {});

/// The same for the results of `solve_batch`, with a loss or a change for each scenario. A scenario that
/// ended with a certificate gets zeros and a warning.
std::vector<Gradient> gradient_batch(const Problem& problem, std::span<const Scenario> scenarios,
                                     std::span<const Solution> solutions,
                                     std::span<const PointVectors> losses, const Options& options = {});
std::vector<Derivative> derivative_batch(const Problem& problem, std::span<const Scenario> scenarios,
                                         std::span<const Solution> solutions,
                                         std::span<const DataVectors> changes, const Options& options = {});

}  // namespace halcone
