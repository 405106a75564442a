#pragma once

#include <cstdint>
#include <vector>

#include <halcone/problem.hpp>

#include "io/model/semidefinite.hpp"
#include "solver/core/sparse_matrices.hpp"

namespace halcone::io::cbf {

/// Where a domain's entries go in a file that numbers its scalars and its symmetric matrices apart.
class Placement {
 public:
  explicit Placement(const Domain& domain) : domain_(domain), scalars_(domain.size()) {
    for (const Cone& cone : domain.cones) {
      if (order(cone) > 0) matrices_.push_back(cone);
    }
    if (matrices_.empty()) return;
    places_.resize(domain.size());
    for (std::int32_t k = 0; k < std::ssize(matrices_); ++k) {
      std::fill_n(places_.begin() + matrices_[k].start, matrices_[k].size, ~k);
    }
    scalars_ = 0;
    for (std::int32_t& place : places_) {
      if (place >= 0) place = scalars_++;
    }
  }

  std::int32_t scalars() const { return scalars_; }
  const std::vector<Cone>& matrices() const { return matrices_; }

  int order(const Cone& cone) const { return matrix_order(domain_, cone); }

  bool is_scalar(std::int32_t i) const { return places_.empty() || places_[i] >= 0; }

  /// Such an entry is written even if it is 0, so that reading gives the same pattern.
  bool is_on_pattern(std::int32_t i) const { return !is_scalar(i) && is_sparse_matrix(matrices_[matrix(i)]); }

  std::int32_t scalar(std::int32_t i) const { return places_.empty() ? i : places_[i]; }
  std::int32_t matrix(std::int32_t i) const { return ~places_[i]; }

  /// The matrix entry for a coefficient `value` at `i`.
  MatrixEntry entry(std::int32_t i, double value) const {
    const Cone& cone = matrices_[matrix(i)];
    if (is_sparse_matrix(cone)) {
      const MatrixPattern& pattern = domain_.patterns[cone.weights];
      return unpack(pattern.rows[i - cone.start], pattern.columns[i - cone.start], value);
    }
    const auto [row, column] = position_in(cone.size, i - cone.start);
    return unpack(row, column, value);
  }

 private:
  const Domain& domain_;
  std::int32_t scalars_;
  std::vector<Cone> matrices_;
  std::vector<std::int32_t> places_;  ///< A scalar's index or ~(a matrix's); empty if there is no matrix.
};

}  // namespace halcone::io::cbf
