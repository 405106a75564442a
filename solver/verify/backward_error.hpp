// How far a vector is from a set, with each entry measured against its own terms.
#pragma once

#include <cstdint>
#include <vector>

#include "solver/core/host_algebra.hpp"

namespace halcone {

/// The share of their terms by which the entries must change, and the entry or cone that needs the most.
struct BackwardError {
  double share = 0;
  std::int32_t entry = -1;

  void merge(const BackwardError& other) {
    if (other.share > share || std::isnan(other.share)) *this = other;
  }
};

/// `excess` is `values` less its projection onto the set. Outside cones the share is |excess| / terms. In a
/// cone it is the least share that brings the entries to the plane that touches the cone at the projection.
/// If the cone's terms are of unlike size it is also measured after balancing them, so that the large hide
/// nothing.
BackwardError backward_error(const Domain& domain, Set set, const std::vector<double>& values,
                             const std::vector<double>& excess, const std::vector<double>& terms,
                             LargeMatrices large, int threads);

}  // namespace halcone
