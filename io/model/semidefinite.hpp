// Between a symmetric matrix's entries, as files give them, and the packed vector of a semidefinite cone.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <utility>

#include "io/text/text_writer.hpp"

namespace halcone::io {

/// The largest order whose packed vector can be indexed.
inline constexpr std::int64_t largest_order = 65535;

inline std::int64_t packed_size(std::int64_t order) { return order * (order + 1) / 2; }

inline std::int32_t order_of(std::int64_t packed_size) {
  return static_cast<std::int32_t>((std::sqrt(8.0 * packed_size + 1) - 1) / 2);
}

/// Where entry (r, c), of either triangle, lies in the packed vector.
inline std::int32_t packed_index(std::int64_t order, std::int64_t r, std::int64_t c) {
  if (r < c) std::swap(r, c);
  return packed_size(order) - packed_size(order - c) + r - c;
}

/// An entry of the lower triangle.
struct MatrixEntry {
  std::int32_t row = 0;
  std::int32_t column = 0;
  Extended value;
};

/// The packed value of a matrix entry that a file gives as `word`.
double parse_packed(std::string_view word, bool on_diagonal);

/// The row and column of the entry at `index` in a packed vector of length `size`.
std::pair<std::int32_t, std::int32_t> position_in(std::int32_t size, std::int32_t index);

/// The entry that a file must give for `parse_packed` to return exactly `value`.
MatrixEntry unpack(std::int32_t row, std::int32_t column, double value);

}  // namespace halcone::io
