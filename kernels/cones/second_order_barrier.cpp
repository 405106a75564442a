// The barrier of both second-order cones, with Nesterov and Todd's scaling.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "kernels/cones/barrier.hpp"
#include "kernels/cones/rotated_second_order.hpp"
#include "kernels/cones/second_order.hpp"

namespace halcone::kernels {
namespace {

/// All the work is done in the plain cone. A rotated pair is first stretched so that its scaling has equal
/// heads, or turning it would lose the smaller head.
template <bool Rotated>
class SecondOrderBarrier final : public Barrier {
 public:
  explicit SecondOrderBarrier(int size) : size_(size), storage_(std::size_t{vector_count} * size) {}

  int degree() const override { return 1; }

  void centre(ConePair pair, double mu) override {
    stretch_ = 1;
    double* const difference = vector(first_scratch);
    for (int i = 0; i < size_; ++i) difference[i] = pair.point[i] - pair.dual[i];
    to_plain(difference, 1, difference);
    const double radius = std::sqrt(tail_product(difference, difference));
    for (const auto& [sign, result] : {std::pair{1.0, pair.point}, std::pair{-1.0, pair.dual}}) {
      const double large = smoothed_positive_part(sign * difference[0] + radius, mu);
      const double small = smoothed_positive_part(sign * difference[0] - radius, mu);
      result[0] = 0.5 * (large + small);
      for (int i = 1; i < size_; ++i)
        result[i] = radius > 0 ? 0.5 * (large - small) * sign * difference[i] / radius : 0;
      from_plain(result, 1);
    }
  }

  bool scale(ConePair pair) override {
    point_norm_ = lorentz_norm(pair.point);
    dual_norm_ = lorentz_norm(pair.dual);
    if (!(point_norm_ > 0 && dual_norm_ > 0 && pair.point[0] > 0 && pair.dual[0] > 0)) return false;
    if (Rotated) {
      stretch_ = std::sqrt((pair.dual[0] / dual_norm_ + pair.point[1] / point_norm_) /
                           (pair.dual[1] / dual_norm_ + pair.point[0] / point_norm_));
    }
    double* const a = vector(unit_point);
    double* const b = vector(unit_dual);
    to_plain(pair.point, stretch_, a, 1 / point_norm_);
    to_plain(pair.dual, 1 / stretch_, b, 1 / dual_norm_);
    const double gamma = std::sqrt(0.5 * (1 + std::max(1.0, a[0] * b[0] + tail_product(a, b))));
    double* const w = vector(scaling_point);
    double* const lambda = vector(scaled_pair);
    for (int i = 1; i < size_; ++i) {
      w[i] = (b[i] - a[i]) / (2 * gamma);
      lambda[i] = ((gamma + a[0]) * b[i] + (gamma + b[0]) * a[i]) / (a[0] + b[0] + 2 * gamma);
    }
    w[0] = std::sqrt(1 + tail_product(w, w));
    lambda[0] = gamma;
    return true;
  }

  void multiply(const double* given, double* product) override {
    const double* const w = vector(scaling_point);
    to_plain(given, stretch_, product, dual_norm_ / point_norm_);
    const double along = 2 * (w[0] * product[0] + tail_product(w, product));
    product[0] = -product[0];
    for (int i = 0; i < size_; ++i) product[i] += along * w[i];
    from_plain(product, stretch_);
  }

  void write_scaling(double* entries) override {
    const double beta = dual_norm_ / point_norm_;
    if (SecondOrderCone::has_sparse_scaling(size_)) return write_sparse_scaling(beta, entries);
    double* const w = vector(first_scratch);
    std::copy_n(vector(scaling_point), size_, w);
    from_plain(w, stretch_);
    for (int j = 0; j < size_; ++j) {
      for (int i = j; i < size_; ++i) *entries++ = beta * (2 * w[i] * w[j] - lorentz_form(i, j));
    }
  }

  /// The first two axes are (1, ±u), where u is the direction of w's tail. A reflection that takes the tail's
  /// first unit vector to ∓u gives the others.
  void write_axes(double* axes, double* diagonal) override {
    const double* const w = vector(scaling_point);
    const double radius = std::sqrt(tail_product(w, w));
    double* const u = vector(first_scratch);
    for (int i = 1; i < size_; ++i) u[i] = radius > 0 ? w[i] / radius : i == 1;
    for (int j = 0; j < size_; ++j) {
      double* const axis = axes + std::ptrdiff_t{j} * size_;
      axis[0] = j < 2 ? root_half : 0;
      for (int i = 1; i < size_; ++i) {
        const double normal = u[i] + (i == 1 ? std::copysign(1.0, u[1]) : 0);
        axis[i] = j < 2 ? (j == 0 ? root_half : -root_half) * u[i]
                        : (i == j) - normal * u[j] / (1 + std::fabs(u[1]));
      }
      from_plain(axis, 1 / stretch_);
    }
    const double largest = (w[0] + radius) * (w[0] + radius);
    std::fill_n(diagonal, size_, dual_norm_ / point_norm_);
    diagonal[0] *= largest;
    diagonal[1] /= largest;
  }

  void aim(ConePair predictor, double weight, double mu, double* target) override {
    scaled_product(0, predictor, 1, target);
    for (int i = 0; i < size_; ++i) target[i] *= weight;
    target[0] -= mu / (point_norm_ * dual_norm_);
    product_to_target(1, target);
  }

  void correct_centrality(ConePair step, double length, double mu, double* target) override {
    double* const product = vector(third_scratch);
    scaled_product(1, step, length, product);
    const double radius = std::sqrt(tail_product(product, product));
    const double large = stray_from_centre(product[0] + radius, mu / (point_norm_ * dual_norm_));
    const double small = stray_from_centre(product[0] - radius, mu / (point_norm_ * dual_norm_));
    if (large == 0 && small == 0) return;
    product[0] = 0.5 * (large + small);
    for (int i = 1; i < size_; ++i) product[i] *= radius > 0 ? 0.5 * (large - small) / radius : 0;
    product_to_target(0, product);
    for (int i = 0; i < size_; ++i) target[i] += product[i];
  }

  double longest_step(ConePair step, double limit) override {
    double* const change = vector(first_scratch);
    const auto approach = [&](const double* unit) {
      const double head = unit[0] * change[0] - tail_product(unit, change);
      const double shift = (head + change[0]) / (unit[0] + 1);
      for (int i = 1; i < size_; ++i) change[i] -= shift * unit[i];
      return std::sqrt(tail_product(change, change)) - head;
    };
    to_plain(step.point, stretch_, change, 1 / point_norm_);
    const double of_point = approach(vector(unit_point));
    to_plain(step.dual, 1 / stretch_, change, 1 / dual_norm_);
    return 1 / std::max({1 / limit, of_point, approach(vector(unit_dual))});
  }

 private:
  enum Vector {
    unit_point,
    unit_dual,
    scaling_point,
    scaled_pair,
    first_scratch,
    second_scratch,
    third_scratch,
    vector_count
  };

  double* vector(Vector which) { return storage_.data() + std::ptrdiff_t{which} * size_; }

  double tail_product(const double* a, const double* b) const {
    return std::inner_product(a + 1, a + size_, b + 1, 0.0);
  }

  /// The Jordan product of the two scaled members of `of_pair` times the pair plus `of_step` times the step.
  /// It is divided by the scaled pair's squared Lorentz norm, so that λ's is 1.
  void scaled_product(double of_pair, ConePair step, double of_step, double* product) {
    double* const p = vector(first_scratch);
    double* const q = vector(second_scratch);
    to_plain(step.point, stretch_, p, of_step / point_norm_);
    to_plain(step.dual, 1 / stretch_, q, of_step / dual_norm_);
    boost(1, p);
    boost(-1, q);
    for (int i = 0; i < size_; ++i) {
      p[i] += of_pair * vector(scaled_pair)[i];
      q[i] += of_pair * vector(scaled_pair)[i];
    }
    product[0] = p[0] * q[0] + tail_product(p, q);
    for (int i = 1; i < size_; ++i) product[i] = p[0] * q[i] + q[0] * p[i];
  }

  /// Turns such a product into the target that removes it, and adds `of_dual` times the pair's dual.
  void product_to_target(double of_dual, double* v) {
    const double* const lambda = vector(scaled_pair);
    v[0] = lambda[0] * v[0] - tail_product(lambda, v);
    for (int i = 1; i < size_; ++i) v[i] = (v[i] - v[0] * lambda[i]) / lambda[0];
    boost(1, v);
    for (int i = 0; i < size_; ++i) v[i] = dual_norm_ * (v[i] + of_dual * vector(unit_dual)[i]);
    from_plain(v, stretch_);
  }

  /// The entry of J, where vᵀJv ≥ 0 in the cone.
  static double lorentz_form(int i, int j) {
    if (Rotated && i < 2 && j < 2) return i == j ? 0 : 1;
    return i != j ? 0 : i == 0 ? 1 : -1;
  }

  /// √(vᵀJv), which is NaN outside the cone.
  double lorentz_norm(const double* v) const {
    if (Rotated) return std::sqrt(2 * v[0] * v[1] - std::inner_product(v + 2, v + size_, v + 2, 0.0));
    const double radius = std::sqrt(tail_product(v, v));
    return std::sqrt((v[0] - radius) * (v[0] + radius));
  }

  void to_plain(const double* v, double stretch, double* plain, double factor = 1) const {
    for (int i = 0; i < size_; ++i) plain[i] = factor * v[i];
    if (!Rotated) return;
    const double first = root_half * plain[0] * stretch;
    const double second = root_half * plain[1] / stretch;
    plain[0] = first + second;
    plain[1] = first - second;
  }

  /// The transpose of `to_plain`.
  static void from_plain(double* v, double stretch) {
    if (!Rotated) return;
    const double sum = v[0] + v[1];
    v[1] = root_half * (v[0] - v[1]) / stretch;
    v[0] = root_half * sum * stretch;
  }

  /// Multiplies by the square root of 2wwᵀ − J, or with a `direction` of −1 by its inverse.
  void boost(double direction, double* v) {
    const double* const w = vector(scaling_point);
    const double along = tail_product(w, v);
    const double shift = direction * v[0] + along / (1 + w[0]);
    v[0] = w[0] * v[0] + direction * along;
    for (int i = 1; i < size_; ++i) v[i] += shift * w[i];
  }

  /// 2wwᵀ − J is the identity but for two eigenvalues, which are each other's reciprocals.
  void write_sparse_scaling(double beta, double* diagonal) {
    const double* const w = vector(scaling_point);
    const double radius = std::sqrt(tail_product(w, w));
    double* const u = diagonal + size_;
    double* const v = u + size_;
    u[0] = std::sqrt(beta * radius * (w[0] + radius));
    v[0] = std::sqrt(beta * radius / (w[0] + radius));
    for (int i = 1; i < size_; ++i) {
      u[i] = radius > 0 ? u[0] * w[i] / radius : 0;
      v[i] = radius > 0 ? -v[0] * w[i] / radius : 0;
    }
    from_plain(u, stretch_);
    from_plain(v, stretch_);
    std::fill_n(diagonal, size_, beta);
    diagonal[0] *= stretch_ * stretch_;
    diagonal[1] /= stretch_ * stretch_;
  }

  static constexpr double root_half = 0.5 * std::numbers::sqrt2;

  int size_;
  double stretch_ = 1;
  double point_norm_ = 1;
  double dual_norm_ = 1;
  std::vector<double> storage_;
};

}  // namespace

std::unique_ptr<Barrier> SecondOrderCone::make_barrier(const BarrierRequest& request) {
  return std::make_unique<SecondOrderBarrier<false>>(request.size);
}

std::unique_ptr<Barrier> RotatedSecondOrderCone::make_barrier(const BarrierRequest& request) {
  return std::make_unique<SecondOrderBarrier<true>>(request.size);
}

}  // namespace halcone::kernels
