#pragma once

#include <cstdint>
#include <string_view>

#include <halcone/cone.hpp>

#include "io/fault.hpp"

namespace halcone::io {

inline bool is_power(ConeKind kind) { return kind == ConeKind::power || kind == ConeKind::dual_power; }

/// Fails unless a cone, which the file calls `name`, can have `size` entries. Only power cones use `weights`.
inline void require_cone_size(std::int64_t line, std::string_view name, ConeKind kind, std::int64_t size,
                              std::int64_t weights) {
  const bool exact = kind == ConeKind::exponential || kind == ConeKind::dual_exponential;
  const std::int64_t least = exact                                    ? 3
                             : is_power(kind)                         ? weights
                             : kind == ConeKind::rotated_second_order ? 2
                                                                      : 1;
  if (exact ? size == least : size >= least) return;
  fail_at(line, "cone {} has {} entries, and needs {} {}", quote(name), size, exact ? "exactly" : "at least",
          least);
}

}  // namespace halcone::io
