#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <halcone/problem.hpp>

namespace halcone::io {

/// Finds a name's position in a list, which must stay as it is while the index is used.
class NameIndex {
 public:
  static constexpr std::int32_t absent = -1;

  /// Indexes `names`, and returns the position of the first that repeats an earlier one.
  std::optional<std::int32_t> build(const Names& names, int threads);

  /// The first position of `name`, or `absent`.
  std::int32_t find(std::string_view name) const;

  /// Several times faster than `find` on a long list, because the cache misses overlap.
  void find_all(std::span<const std::string_view> names, std::span<std::int32_t> positions) const;

 private:
  std::size_t home(std::uint32_t hash) const { return hash * std::uint64_t{slots_.size()} >> 32; }
  std::size_t after(std::size_t slot) const { return slot + 1 == slots_.size() ? 0 : slot + 1; }
  std::int32_t probe(std::uint32_t hash, std::size_t& slot) const;
  std::int32_t insert(std::uint32_t hash, std::int32_t position);

  const Names* names_ = nullptr;
  std::vector<std::uint64_t> slots_{
      0};  ///< A hash in the upper half and position + 1 in the lower; 0 is free.
};

/// A prefix that begins none of the problem's names, for the rows and columns that we add: "~" if possible.
std::string unused_prefix(const Problem& problem);

/// Keeps the first `count` names.
void truncate(Names& names, std::size_t count);

}  // namespace halcone::io
