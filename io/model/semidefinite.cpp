#include "io/model/semidefinite.hpp"

#include <numbers>

#include "io/text/fields.hpp"

namespace halcone::io {
namespace {

constexpr double root_two = std::numbers::sqrt2;

}  // namespace

double parse_packed(std::string_view word, bool on_diagonal) {
  const double value = parse_finite(word);
  if (on_diagonal) return value;
  const double packed = std::fma(value, root_two, extra_precision(word, value) * root_two);
  if (!std::isfinite(packed))
    fail_expected("a number that stays finite when multiplied by the root of 2", word);
  return packed;
}

std::pair<std::int32_t, std::int32_t> position_in(std::int32_t size, std::int32_t index) {
  const std::int32_t order = order_of(size);
  const std::int32_t column = order - 1 - order_of(size - 1 - index);
  return {column + (index - packed_index(order, column, column)), column};
}

MatrixEntry unpack(std::int32_t row, std::int32_t column, double value) {
  if (row == column) return {row, column, {value}};
  const double nearest = value / root_two;
  return {row, column, {nearest * root_two == value ? nearest : static_cast<long double>(value) / root_two}};
}

}  // namespace halcone::io
