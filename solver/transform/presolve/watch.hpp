#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <utility>

#include "kernels/cpu/threads.hpp"
#include "kernels/sparse/poll.hpp"

namespace halcone::presolving {

/// Counts work, and looks at the clock often enough to stop within milliseconds. It also runs presolve's
/// parallel loops, which it looks in on between waves.
class Watch {
 public:
  struct Expired {};

  /// `threads` is as in Options.
  Watch(std::chrono::steady_clock::time_point time, kernels::Poll poll, int threads = 1)
      : time_(time), poll_(std::move(poll)), threads_(threads) {}

  /// Counts `work`, in matrix entries visited. Throws Expired after the deadline, and passes on what the poll
  /// throws.
  void spend(std::int64_t work) {
    if (in_wave_ || (credit_ -= work + 1) >= 0) return;
    if (std::chrono::steady_clock::now() >= time_) throw Expired{};
    poll_();
    credit_ = 1 << 16;
  }

  /// How many threads would each get enough of this work to repay starting it.
  int threads_for(std::int64_t work) const {
    const std::int64_t most = work >> 17;
    return most <= 1 ? 1 : static_cast<int>(std::min<std::int64_t>(most, kernels::resolve_threads(threads_)));
  }

  /// Divides the indices below `size`, which have `work` in all, into waves. For one wave after another, it
  /// calls body(begin, end, share) for all the shares at once.
  void in_waves(std::int64_t size, std::int64_t work, int shares, const auto& body) {
    const std::int64_t waves = (work >> 19) / shares + 1;
    for (std::int64_t wave = 0; wave < waves; ++wave) {
      in_wave_ = true;
      kernels::for_each_share(
          shares, [&](int share) { body(size * wave / waves, size * (wave + 1) / waves, share); });
      in_wave_ = false;
      spend(work / waves);
    }
  }

  /// Calls body(index) for each index below `size`, in any order.
  void for_each(std::int64_t size, std::int64_t work, const auto& body) {
    const int shares = threads_for(work);
    in_waves(size, work, shares, [&](std::int64_t begin, std::int64_t end, int share) {
      const std::int64_t last = begin + (end - begin) * (share + 1) / shares;
      for (std::int64_t index = begin + (end - begin) * share / shares; index < last; ++index) body(index);
    });
  }

 private:
  std::chrono::steady_clock::time_point time_;
  kernels::Poll poll_;
  int threads_;
  std::int64_t credit_ = 0;
  bool in_wave_ = false;
};

}  // namespace halcone::presolving
