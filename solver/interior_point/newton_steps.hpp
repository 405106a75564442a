// Newton's directions at one iterate.
#pragma once

#include "solver/interior_point/iterate.hpp"

namespace halcone::interior {

struct Step : Iterate {
  double tau = 0;
};

/// What a step aims for.
struct Aim {
  double reduction;             ///< the share of the residuals to remove
  std::vector<double> targets;  ///< for each pair, as in barrier.hpp; for a bound, Δs + (s/y)·Δy = −target
  double kappa_target;          ///< Δκ + κ·Δτ = −kappa_target
};

class NewtonSteps {
 public:
  /// Factors the matrix. The barriers must have been scaled at `iterate`, and the arguments must outlive it.
  NewtonSteps(const Layout& layout, const Barriers& barriers, NewtonMatrix& matrix, Iterate& iterate,
              const Residuals& residuals, double mu);

  Step step_for(const Aim& aim);

  /// The aim of reaching a solution at once.
  Aim predictor() const { return {1, duals_, iterate_.kappa}; }

 private:
  void factor(double mu, double least_regularisation);
  Iterate solve(double reduction, const std::vector<double>& targets);
  std::vector<double> right_side(double reduction, const std::vector<double>& targets,
                                 std::vector<double>& offsets) const;
  void recover_bounds(double reduction, const std::vector<double>& targets,
                      const std::vector<double>& offsets, const std::vector<double>& solution,
                      Iterate& step) const;
  void recover_cones(double reduction, const std::vector<double>& offsets,
                     const std::vector<double>& solution, Iterate& step) const;
  double along_residuals(const Iterate& step) const;

  const Layout& layout_;
  const Barriers& barriers_;
  NewtonMatrix& matrix_;
  const Iterate& iterate_;
  const Residuals& residuals_;
  std::vector<double> points_,
      duals_;                      ///< for each pair, the member that is its barrier's point, and the other
  std::vector<double> stiffness_;  ///< for each entry, the sum of y/s over its bounds
  std::vector<double>
      scaled_residuals_;  ///< for a cone's pairs, the change in the dual that removes a residual
  Iterate per_tau_;
  double complementarity_;
  double tau_divisor_;
};

}  // namespace halcone::interior
