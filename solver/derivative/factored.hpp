// Solves a Linearisation's equations on the host, with the interior-point method's sparse factorization.
//
// In a cone R is a diagonal times a matrix B of the form I + rank two, so K is BᵀNB for a sparse N that has
// two more unknowns for that cone. N is made quasi-definite by a small regularisation, and refinement against
// K itself then removes the bias.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "kernels/batch/host_team.hpp"
#include "solver/derivative/linearisation.hpp"
#include "solver/interior_point/linear/factorization.hpp"

namespace halcone::implicit {

class FactoredEquations {
 public:
  using Equations = Linearisation<kernels::HostTeam>;

  /// Orders the matrix. The arguments must outlive it.
  FactoredEquations(const Equations& equations, int threads, const kernels::Poll& poll);

  /// The floating-point operations that factoring would take; infinite if it would need too much memory.
  double operations() const;

  /// Writes a solution whose residual's norm is at most `aim`, or else one by least squares, and returns
  /// whether the matrix is singular. If rounding prevents that, it writes and returns nothing.
  std::optional<bool> solve(const double* right, double aim, double* solution);

 private:
  using Vector = std::vector<double>;

  void add(std::int32_t row, std::int32_t column, double value);
  std::int32_t add_unknown(double sign);
  void list_plain_entries();
  void list_cone(const tables::PlacedCone& cone);
  void list_semidefinite_block(const tables::PlacedCone& cone);
  void factor();
  void undo_bends(Vector& vector) const;
  Vector solve_roughly(Vector right) const;
  double refine(const Vector& right, Vector& solution, Vector& residual) const;
  bool has_null_space() const;

  const Equations& equations_;
  const tables::Structure& structure_;
  int threads_;
  const kernels::Poll& poll_;
  std::vector<std::int32_t> unknown_of_;  ///< −1 for an entry that cannot move
  interior::Diagonal diagonal_;
  std::vector<interior::Position> positions_;
  Vector values_;
  std::unique_ptr<interior::Factorization> factorization_;
};

}  // namespace halcone::implicit
