// The processes that share a solve; usually there is just one. Every member but `index` and `count` is
// collective: all ranks must make the same calls in the same order, and all get the same result.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <type_traits>
#include <vector>

namespace halcone {

class Ranks {
 public:
  virtual ~Ranks() = default;

  virtual int index() const { return 0; }
  virtual int count() const { return 1; }

  /// Fills `all` with each rank's bytes in turn. All give the same number.
  virtual void gather_bytes(std::span<const std::byte> mine, std::span<std::byte> all) const {
    std::copy(mine.begin(), mine.end(), all.begin());
  }

  template <class T>
  std::vector<T> gather(const T& mine) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all(count());
    gather_bytes(std::as_bytes(std::span(&mine, 1)), std::as_writable_bytes(std::span(all)));
    return all;
  }

  /// In the order of the ranks, so that all have the same bits and take the same decisions.
  template <class Totals>
  Totals merged(const Totals& mine) const {
    const std::vector<Totals> all = gather(mine);
    Totals totals = all.front();
    for (const Totals& view : std::span(all).subspan(1)) totals.merge(view);
    return totals;
  }

  std::int64_t least(std::int64_t mine) const { return std::ranges::min(gather(mine)); }
  bool any(bool mine) const { return least(!mine) == 0; }
  bool all(bool mine) const { return least(mine) != 0; }

  template <class Number>
  Number sum(Number mine) const {
    const std::vector<Number> all = gather(mine);
    return std::accumulate(all.begin(), all.end(), Number{});
  }

  /// The sum over the ranks before this one, which alone differs from rank to rank.
  std::int64_t sum_before(std::int64_t mine) const {
    const std::vector<std::int64_t> all = gather(mine);
    return std::accumulate(all.begin(), all.begin() + index(), std::int64_t{0});
  }
};

inline const Ranks& only_rank() {
  static const Ranks one{};
  return one;
}

/// The ranks over which an executor's vectors are spread.
template <class Executor>
const Ranks& ranks_of(const Executor& executor) {
  if constexpr (requires { executor.ranks(); }) {
    return executor.ranks();
  } else {
    return only_rank();
  }
}

}  // namespace halcone
