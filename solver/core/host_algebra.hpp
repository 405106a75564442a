// Plain products and projections on a problem's own data, for everything that checks or prepares an answer.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <halcone/problem.hpp>

#include "solver/core/residuals.hpp"

namespace halcone {

/// How the terms of a product are put together: summed, summed by absolute value, or by taking the largest.
enum class Terms { signed_values, magnitudes, largest };

inline double with_term(Terms terms, double total, double term) {
  if (terms == Terms::largest) return larger(total, std::fabs(term));
  return total + (terms == Terms::magnitudes ? std::fabs(term) : term);
}

/// An empty Q gives zeros. Each entry is one thread's, so the result does not depend on `threads`.
std::vector<double> multiply(const SparseMatrix& matrix, std::span<const double> x, std::size_t rows,
                             Terms terms = Terms::signed_values, int threads = 1);
std::vector<double> multiply_transposed(const SparseMatrix& matrix, std::span<const double> y,
                                        Terms terms = Terms::signed_values, int threads = 1);

/// The sets that a Domain gives rise to.
enum class Set {
  points,       ///< the domain itself
  directions,   ///< its recession cone
  multipliers,  ///< the dual of that
};

/// How a product such as Ax is brought into large semidefinite cones. Shifting the diagonal is far faster
/// than projecting, but may go further. Sparse cones are always shifted.
enum class LargeMatrices { projected, shifted };

/// Whether `DomainView::bring_inside` shifts this cone.
bool is_shifted(const Cone& cone, LargeMatrices large);

/// A Domain, with what is needed to work on it entry by entry.
class DomainView {
 public:
  DomainView(const Domain& domain, int threads);

  Interval bounds(std::int32_t i) const { return {domain_.lower[i], domain_.upper[i]}; }
  bool in_cone(std::int32_t i) const { return !in_cone_.empty() && in_cone_[i]; }

  /// It leaves sparse semidefinite cones as they are, so it is only for a vector that comes with factors, if
  /// there may be any of those.
  std::vector<double> project(Set set, std::vector<double> values) const;

  /// A point of the set that is near to a product. `terms` are the magnitudes of that product's terms, and
  /// are read only in cones that are shifted.
  std::vector<double> bring_inside(Set set, std::vector<double> product, const std::vector<double>& terms,
                                   LargeMatrices large) const;

  /// The first entry that is not a finite number, is out of its bounds, or starts a cone that misses its part
  /// of `values` by more than rounding; −1 if there is none.
  std::int32_t first_outside(Set set, const std::vector<double>& values) const;

 private:
  Interval box_of(Set set, std::int32_t i) const;

  /// Projects onto the bounds, and onto each cone for which `handles(cone, its values)` returns false.
  template <class Handles>
  std::vector<double> project_unless(Set set, std::vector<double> values, const Handles& handles) const;

  const Domain& domain_;
  int threads_;
  std::vector<bool> in_cone_;
};

inline std::vector<double> times(double factor, std::vector<double> values) {
  // Adding zero turns −0 into 0.
  for (double& value : values) value = factor * value + 0.0;
  return values;
}

}  // namespace halcone
