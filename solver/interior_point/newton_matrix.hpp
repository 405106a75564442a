// The matrix of the Newton equations, which layout.hpp describes, and accurate solutions with it.
#pragma once

#include "kernels/cones/barrier.hpp"
#include "solver/interior_point/cone_axes.hpp"
#include "solver/interior_point/scaled_problem.hpp"
#include "solver/interior_point/schur_complement.hpp"

namespace halcone::interior {

using Barriers = std::vector<std::unique_ptr<kernels::Barrier>>;

class NewtonMatrix {
 public:
  /// The arguments must outlive it.
  NewtonMatrix(const ScaledProblem& problem, Analysis& analysis, const Barriers& barriers,
               kernels::DenseAlgebra& algebra);

  /// Takes the cones' scalings from their barriers. For each unknown, `diagonal` is the magnitude of what its
  /// bounds add to the diagonal, and `allowed` the error that its equation may be left with, which is
  /// overwritten.
  void factor(std::span<const double> diagonal, std::span<const double> regularisation,
              std::span<double> allowed);

  /// Returns the unknowns, followed by H·B·unknowns for the scaling H and coupling B of each eliminated cone.
  /// The factors are those of a perturbed matrix, so they serve as a preconditioner.
  std::vector<double> solve(std::vector<double> right_side);

  /// A solution's product with Q and A alone.
  std::vector<double> multiply_by_data(const std::vector<double>& solution) const;

  const std::vector<SchurComplement>& complements() const { return complements_; }

  /// The largest errors that solutions since `factor` have had, as multiples of those allowed.
  struct Errors {
    double primal = 0, dual = 0;
  };
  Errors errors_left() const { return errors_left_; }

 private:
  /// Fills in the eliminated cones' part of `solution`, and returns the weighted product with the matrix.
  std::vector<double> multiply(std::vector<double>& solution) const;
  std::vector<double> multiply_by_data(const std::vector<double>& values,
                                       const std::vector<double>& solution) const;
  void add_products(const std::vector<double>& values, std::size_t first, std::size_t end,
                    const std::vector<double>& solution, std::vector<double>& sums) const;

  const Layout& layout_;
  Factorization& factorization_;
  const Barriers& barriers_;
  kernels::DenseAlgebra& algebra_;
  std::vector<Position> positions_;
  std::vector<double> values_;
  std::vector<double> unturned_;  ///< the same before any cone is turned; empty if none is
  ConeAxes axes_;
  std::vector<std::int64_t> slots_;
  std::vector<SchurComplement> complements_;
  std::size_t first_scaling_;  ///< among the entries
  std::size_t solution_size_;
  Errors errors_left_;
  std::vector<double> weights_;  ///< the reciprocals of the allowed errors
};

}  // namespace halcone::interior
