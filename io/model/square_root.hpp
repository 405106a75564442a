#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <halcone/problem.hpp>

namespace halcone::io {

/// A matrix F, whose rows are numbered from 0 and whose columns are those of Q.
struct SquareRoot {
  std::int32_t rows = 0;
  std::vector<Triplet> entries;
  double shift = 0;  ///< The fraction by which Q's diagonal had to grow.
};

/// A sparse F with FᵀF = Q to within the rounding of a file's digits, from Q's lower triangle by columns,
/// without zeros. Q may be singular. Nothing if Q is not positive semidefinite.
std::optional<SquareRoot> square_root(std::span<const Triplet> lower_triangle);

}  // namespace halcone::io
