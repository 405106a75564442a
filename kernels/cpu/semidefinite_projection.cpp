#include "kernels/cpu/semidefinite_projection.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <limits>

#include "kernels/cones/semidefinite.hpp"

namespace halcone::kernels {

struct SemidefiniteProjection::Work {
  Eigen::MatrixXd matrix;
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
};

SemidefiniteProjection::SemidefiniteProjection(int /*greatest_order*/) : work_(std::make_unique<Work>()) {}
SemidefiniteProjection::SemidefiniteProjection(SemidefiniteProjection&&) noexcept = default;
SemidefiniteProjection::~SemidefiniteProjection() = default;

void SemidefiniteProjection::project(double* packed, int order) {
  Eigen::Map<Eigen::VectorXd> entries(packed, SemidefiniteCone::size(order));
  if (!entries.allFinite()) {
    entries.setConstant(std::numeric_limits<double>::quiet_NaN());
    return;
  }
  auto& [matrix, solver] = *work_;
  matrix.resize(order, order);
  const double* in = packed;
  for (int j = 0; j < order; ++j) {
    for (int i = j; i < order; ++i) matrix(i, j) = *in++ * SemidefiniteCone::unpacking(i, j);
  }
  solver.compute(matrix);
  matrix.setZero();
  for (int k = 0; k < order; ++k) {
    const double value = solver.eigenvalues()[k];
    if (value > 0.0) matrix.selfadjointView<Eigen::Lower>().rankUpdate(solver.eigenvectors().col(k), value);
  }
  for (int j = 0; j < order; ++j) {
    for (int i = j; i < order; ++i) *packed++ = matrix(i, j) * SemidefiniteCone::packing(i, j);
  }
}

}  // namespace halcone::kernels
