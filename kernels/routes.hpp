// A layout sorted by how its cones are projected, which is the same on both back ends.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <halcone/cone.hpp>

#include "kernels/cones/root_search.hpp"

namespace halcone::kernels {

/// A cone that one thread projects, with its part of ConeRoutes::exponents.
struct alignas(16) SoloCone {
  std::int32_t start;
  std::int32_t size;
  std::int32_t first_exponent;
  std::int32_t exponent_count;

  template <RootSearchCone Shape>
  HALCONE_HOST_DEVICE void project(double* values, const double* exponents, double& root) const {
    Shape::project({values + start, size}, {exponents + first_exponent, exponent_count}, root);
  }
};

/// The root-search cones of one kind, as a range of ConeRoutes::solo.
struct SoloBatch {
  ConeKind kind;
  std::int32_t begin;
  std::int32_t end;
};

struct SemidefiniteBlock {
  std::int32_t start;
  std::int32_t order;
};

struct ConeRoutes {
  std::vector<Cone> second_order;
  std::vector<SoloCone> solo;
  std::vector<SoloBatch> solo_batches;  ///< None is empty.
  std::vector<double> exponents;
  std::vector<SemidefiniteBlock> semidefinite;  ///< By decreasing order.
};

/// Throws InvalidInput as validate_cones does.
ConeRoutes route_cones(std::span<const Cone> cones, const PowerWeights& weights);

}  // namespace halcone::kernels
