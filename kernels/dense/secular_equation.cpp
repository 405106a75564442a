#include "kernels/dense/secular_equation.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/cpu/dispatch.hpp"

namespace halcone::kernels {

SecularEquation::SecularEquation(std::vector<double> poles, std::vector<double> z, DenseAlgebra& algebra)
    : poles_(std::move(poles)), z_(std::move(z)), roots_(poles_.size()) {
  constexpr double operations_per_term = 100;
  algebra.for_each(size(), operations_per_term * size(), [&](int j) { roots_[j] = find_root(j); });
  algebra.for_each(size(), operations_per_term * size(), [&](int i) { z_[i] = fitted_z(i); });
}

SecularEquation::Terms SecularEquation::add_terms(Root at, int begin, int end) const {
  const double* const poles = poles_.data();
  const double* const z = z_.data();
  Terms terms{};
  run_vectorised([&] {
    double value = 0;
    double slope = 0;
#pragma omp simd reduction(+ : value, slope)
    for (int i = begin; i < end; ++i) {
      const double ratio = z[i] / at.distance_to(poles[i]);
      value += ratio * z[i];
      slope += ratio * ratio;
    }
    terms = {value, slope};
  });
  return terms;
}

/// Each step replaces the terms on either side by a constant and one term at the nearest pole, and solves
/// that equation (Li 1993). Bisection takes over from steps that leave the bracket or are too many.
SecularEquation::Root SecularEquation::find_root(int j) const {
  constexpr int most_fitted_steps = 40;
  const bool is_last = j + 1 == size();
  const double width =
      is_last ? 2 * std::inner_product(z_.begin(), z_.end(), z_.begin(), 0.0) : poles_[j + 1] - poles_[j];
  Root root{poles_[j], 0.5 * width};
  double low = 0;
  double high = width;
  for (int step = 0;; ++step) {
    const Terms left = add_terms(root, 0, j + 1);
    const Terms right = add_terms(root, j + 1, size());
    const double value = 1 + left.value + right.value;
    if (!(std::fabs(value) > 0x1p-51 * (1 - left.value + right.value))) return root;
    if (step == 0 && value < 0 && !is_last) {
      root = {poles_[j + 1], -0.5 * width};
      high = 0;
    }
    (value < 0 ? low : high) = root.offset;

    const double left_pole = poles_[j] - root.pole;
    const double right_pole = is_last ? width : poles_[j + 1] - root.pole;
    const double to_left = left_pole - root.offset;
    const double to_right = right_pole - root.offset;
    const double left_weight = to_left * to_left * left.slope;
    const double right_weight = to_right * to_right * right.slope;
    const double constant = value - to_left * left.slope - to_right * right.slope;
    const double a = constant * (left_pole + right_pole) + left_weight + right_weight;
    const double b = left_weight * right_pole + right_weight * left_pole;
    const double radical = std::sqrt(std::fabs(a * a - 4 * b * constant));
    double next = a > 0 ? 2 * b / (a + radical) : (a - radical) / (2 * constant);
    if (std::fabs(next - root.offset) <= 0x1p-51 * std::fabs(root.offset)) return root;
    if (step >= most_fitted_steps || !(next > low && next < high)) next = 0.5 * (low + high);
    if (!(next > low && next < high)) return root;
    root.offset = next;
  }
}

/// Entry i of the z for which the roots that were found are exact. Eigenvectors that are formed from it are
/// orthogonal however close their eigenvalues are (Gu and Eisenstat 1995).
double SecularEquation::fitted_z(int i) const {
  const double pole = poles_[i];
  double square = roots_[i].distance_to(pole);
  for (int j = 0; j < size(); ++j) {
    if (j != i) square *= roots_[j].distance_to(pole) / (pole - poles_[j]);
  }
  return std::copysign(std::sqrt(std::fabs(square)), z_[i]);
}

void SecularEquation::write_eigenvector(int j, const int* places, double* vector) const {
  const Root root = roots_[j];
  const double per_length = 1 / std::sqrt(add_terms(root, 0, size()).slope);
  for (int i = 0; i < size(); ++i) vector[places[i]] = per_length * z_[i] / root.distance_to(poles_[i]);
}

}  // namespace halcone::kernels
