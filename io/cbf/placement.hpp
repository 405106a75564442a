#pragma once

#include <cstdint>
#include <vector>

#include <halcone/problem.hpp>

#include "io/model/semidefinite.hpp"

namespace halcone::io::cbf {

/// Where a domain's entries go in a file that numbers its scalars and its symmetric matrices apart.
class Placement {
 public:
  explicit Placement(const Domain& domain) : scalars_(domain.size()) {
    for (const Cone& cone : domain.cones) {
      if (cone.kind == ConeKind::semidefinite) matrices_.push_back(cone);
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

  bool is_scalar(std::int32_t i) const { return places_.empty() || places_[i] >= 0; }
  std::int32_t scalar(std::int32_t i) const { return places_.empty() ? i : places_[i]; }
  std::int32_t matrix(std::int32_t i) const { return ~places_[i]; }

  /// The matrix entry for a coefficient `value` at `i`.
  MatrixEntry entry(std::int32_t i, double value) const {
    const Cone& cone = matrices_[matrix(i)];
    return unpack(cone.size, i - cone.start, value);
  }

 private:
  std::int32_t scalars_;
  std::vector<Cone> matrices_;
  std::vector<std::int32_t> places_;  ///< A scalar's index or ~(a matrix's); empty if there is no matrix.
};

}  // namespace halcone::io::cbf
