#include "solver/backend/lanczos.hpp"

#include <Eigen/Eigenvalues>

namespace halcone {

double largest_tridiagonal_eigenvalue(std::span<const double> diagonal, std::span<const double> beside) {
  using Map = Eigen::Map<const Eigen::VectorXd>;
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  solver.computeFromTridiagonal(Map(diagonal.data(), std::ssize(diagonal)),
                                Map(beside.data(), std::ssize(beside)), Eigen::EigenvaluesOnly);
  return solver.eigenvalues().maxCoeff();
}

}  // namespace halcone
