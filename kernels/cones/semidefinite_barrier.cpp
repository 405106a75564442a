#include "kernels/cones/semidefinite_barrier.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/cones/semidefinite.hpp"
#include "kernels/dense/spectrum.hpp"

namespace halcone::kernels {

std::unique_ptr<Barrier> SemidefiniteCone::make_barrier(const BarrierRequest& request) {
  return std::make_unique<SemidefiniteBarrier>(request);
}

SemidefiniteBarrier::SemidefiniteBarrier(const BarrierRequest& request)
    : order_(SemidefiniteCone::order(request.size)),
      algebra_(request.algebra),
      scaling_point_(order_),
      root_(order_),
      inverse_root_(order_),
      lambda_(order_),
      point_step_(order_),
      dual_step_(order_),
      work_(order_),
      half_product_(order_),
      packed_(request.size) {}

void SemidefiniteBarrier::centre(ConePair pair, double mu) {
  // Shifting the difference makes it definite, and keeps its eigenvectors.
  double squares = 0;
  for (std::size_t i = 0; i < packed_.size(); ++i) {
    packed_[i] = pair.point[i] - pair.dual[i];
    squares += packed_[i] * packed_[i];
  }
  const double shift = 2 * std::sqrt(squares + mu);
  for (int j = 0; j < order_; ++j) packed_[SemidefiniteCone::position(order_, j, j)] += shift;
  decompose_definite(packed_.data(), lambda_, root_.view(), algebra_.threads());
  std::vector<double> values(order_);
  for (const auto& [sign, result] : {std::pair{1.0, pair.point}, std::pair{-1.0, pair.dual}}) {
    for (int j = 0; j < order_; ++j) values[j] = smoothed_positive_part(sign * (lambda_[j] - shift), mu);
    assign_product(root_.view(), root_.view().transposed(), work_, Part::lower, values.data());
    pack(work_, result);
  }
}

bool SemidefiniteBarrier::scale(ConePair pair) {
  pair_ = pair;
  SquareMatrix& factor = dual_step_;
  SquareMatrix& vectors = point_step_;
  unpack(pair.dual, factor);
  if (!replace_by_cholesky_factor(factor)) return false;
  unpack(pair.point, work_);
  transform(factor.view(), work_);
  pack(work_, packed_.data());
  if (!decompose_definite(packed_.data(), lambda_, vectors.view(), algebra_.threads())) return false;
  for (int j = 0; j < order_; ++j) {
    lambda_[j] = std::sqrt(lambda_[j]);
    const double weight = 1 / std::sqrt(lambda_[j]);
    for (int i = 0; i < order_; ++i) vectors(i, j) *= weight;
  }
  assign_product(factor.view(), vectors.view(), root_);
  assign_product(root_.view(), root_.view().transposed(), scaling_point_, Part::lower);
  mirror(scaling_point_);
  unpack(pair.point, work_);
  assign_product(work_.view(), root_.view(), inverse_root_);
  for (int j = 0; j < order_; ++j) {
    for (int i = 0; i < order_; ++i) inverse_root_(i, j) /= lambda_[j];
  }
  return true;
}

void SemidefiniteBarrier::multiply(const double* vector, double* product) {
  unpack(vector, work_);
  // Multiplying by P takes half the work, but its rounding errors swamp the small eigenvalues of the result.
  transform(root_.view(), work_);
  transform(root_.view().transposed(), work_);
  pack(work_, product);
}

void SemidefiniteBarrier::write_scaling(double* entries) {
  SquareMatrix& p = scaling_point_;
  for (int b = 0; b < order_; ++b) {
    for (int a = b; a < order_; ++a) {
      for (int d = b; d < order_; ++d) {
        for (int c = d == b ? a : d; c < order_; ++c) {
          *entries++ = 0.5 * SemidefiniteCone::packing(a, b) * SemidefiniteCone::packing(c, d) *
                       (p(c, a) * p(d, b) + p(c, b) * p(d, a));
        }
      }
    }
  }
}

void SemidefiniteBarrier::aim(ConePair /*predictor*/, double weight, double mu, double* target) {
  assign_product(point_step_.view(), dual_step_.view(), half_product_);
  for (int j = 0; j < order_; ++j) {
    for (int i = 0; i < order_; ++i)
      work_(i, j) = weight * (half_product_(i, j) + half_product_(j, i)) / (lambda_[i] + lambda_[j]);
    work_(j, j) -= mu / lambda_[j];
  }
  transform(root_.view().transposed(), work_);
  pack(work_, target);
  for (std::size_t i = 0; i < packed_.size(); ++i) target[i] += pair_.dual[i];
}

double SemidefiniteBarrier::longest_step(ConePair step, double limit) {
  const auto approach = [&](const double* change, SquareMatrix& by, SquareMatrix& scaled) {
    unpack(change, scaled);
    transform(by.view(), scaled);
    for (int j = 0; j < order_; ++j) {
      for (int i = j; i < order_; ++i) work_(i, j) = scaled(i, j) / std::sqrt(lambda_[i] * lambda_[j]);
    }
    pack(work_, packed_.data());
    return -least_eigenvalue(packed_.data(), order_, 1, algebra_.threads());
  };
  return 1 / std::max({1 / limit, approach(step.point, root_, point_step_),
                       approach(step.dual, inverse_root_, dual_step_)});
}

void SemidefiniteBarrier::unpack(const double* packed, SquareMatrix& matrix) const {
  for (int j = 0; j < order_; ++j) {
    for (int i = j; i < order_; ++i) matrix(i, j) = *packed++ * SemidefiniteCone::unpacking(i, j);
  }
  mirror(matrix);
}

void SemidefiniteBarrier::pack(SquareMatrix& lower, double* packed) const {
  for (int j = 0; j < order_; ++j) {
    for (int i = j; i < order_; ++i) *packed++ = lower(i, j) * SemidefiniteCone::packing(i, j);
  }
}

void SemidefiniteBarrier::mirror(SquareMatrix& lower) const {
  for (int j = 0; j < order_; ++j) {
    for (int i = 0; i < j; ++i) lower(i, j) = lower(j, i);
  }
}

void SemidefiniteBarrier::assign_product(MatrixView a, MatrixView b, SquareMatrix& product, Part part,
                                         const double* weights) {
  product.clear();
  algebra_.add_product(1, a, b, product.view(), part, weights);
}

void SemidefiniteBarrier::transform(MatrixView by, SquareMatrix& matrix) {
  assign_product(matrix.view(), by, half_product_);
  assign_product(by.transposed(), half_product_.view(), matrix, Part::lower);
  mirror(matrix);
}

bool SemidefiniteBarrier::replace_by_cholesky_factor(SquareMatrix& matrix) {
  std::vector<double> signs(order_, 1.0), pivots(order_), terms(order_);
  for (int j = 0; j < order_; ++j) terms[j] = matrix(j, j);
  if (!std::ranges::all_of(terms, [](double diagonal) { return diagonal > 0; })) return false;
  algebra_.factor(matrix.view(), {signs.data(), pivots.data(), terms.data()});
  for (int j = 0; j < order_; ++j) {
    const double root = std::sqrt(pivots[j]);
    for (int i = 0; i < order_; ++i) matrix(i, j) = i < j ? 0 : i == j ? root : root * matrix(i, j);
  }
  return true;
}

}  // namespace halcone::kernels
