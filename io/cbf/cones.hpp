// CBF's cones, and the Domain that a list of them makes.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <halcone/problem.hpp>

namespace halcone::io::cbf {

enum class Sign : std::uint8_t { free, nonnegative, nonpositive, zero };

inline constexpr std::pair<std::string_view, Sign> signs[] = {
    {"F", Sign::free}, {"L+", Sign::nonnegative}, {"L-", Sign::nonpositive}, {"L=", Sign::zero}};

/// The power cones' names follow "@k:".
inline constexpr std::pair<std::string_view, ConeKind> cone_names[] = {
    {"Q", ConeKind::second_order},  {"QR", ConeKind::rotated_second_order},
    {"EXP", ConeKind::exponential}, {"EXP*", ConeKind::dual_exponential},
    {"POW", ConeKind::power},       {"POW*", ConeKind::dual_power}};

/// One line of VAR or CON.
struct ConeLine {
  std::optional<ConeKind> kind;
  Sign sign = Sign::nonnegative;  ///< A nonlinear cone's entries have these bounds too.
  std::int32_t size = 0;
  std::int32_t weights = -1;  ///< in the table for its kind
};

/// POWCONES and POW*CONES.
struct PowerTables {
  PowerWeights primal, dual;

  PowerWeights& of(ConeKind kind) { return kind == ConeKind::power ? primal : dual; }
  const PowerWeights& of(ConeKind kind) const { return kind == ConeKind::power ? primal : dual; }
};

/// The variables or the rows of a file: its scalars, and then its symmetric matrices, packed.
struct Structure {
  std::int32_t scalars = 0;
  std::vector<ConeLine> cones;
  std::vector<std::int32_t> orders;
  std::vector<std::int64_t> packed_starts{0};  ///< each matrix's place after the scalars, and their total

  std::int64_t size() const { return scalars + packed_starts.back(); }
  void add_matrix(std::int32_t order);
};

ConeLine parse_cone_line(std::string_view name, std::string_view size, const PowerTables& tables);

Domain make_domain(const Structure& structure, const PowerTables& tables, int threads);

}  // namespace halcone::io::cbf
