#pragma once

#include <chrono>
#include <cstdint>

namespace halcone::presolving {

/// Counts work, and looks at the clock often enough to stop within milliseconds.
class Deadline {
 public:
  struct Passed {};

  explicit Deadline(std::chrono::steady_clock::time_point time) : time_(time) {}

  /// Throws Passed. The unit of `work` is one matrix entry visited.
  void spend(std::int64_t work) {
    if ((credit_ -= work + 1) >= 0) return;
    if (std::chrono::steady_clock::now() >= time_) throw Passed{};
    credit_ = 1 << 16;
  }

 private:
  std::chrono::steady_clock::time_point time_;
  std::int64_t credit_ = 0;
};

}  // namespace halcone::presolving
