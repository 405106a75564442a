// CBF's cones, and the Domain that a list of them makes.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <halcone/problem.hpp>
#include "io/model/sparse_blocks.hpp"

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
  std::int32_t sparse_order = std::numeric_limits<std::int32_t>::max();
  std::int64_t left_out = 0;  ///< the entries of sparse matrices that are off their diagonals

  std::int64_t least_stored() const { return size() - left_out; }
  SparseBlocks blocks() const { return {scalars, orders, sparse_order}; }
  void add_matrix(std::int32_t order);
};

ConeLine parse_cone_line(std::string_view name, std::string_view size, const PowerTables& tables);

Domain make_domain(const Structure& structure, const SparseBlocks& blocks, const PowerTables& tables,
                   int threads);

}  // namespace halcone::io::cbf
