#pragma once

#include <algorithm>
#include <cstdint>
#include <numbers>
#include <span>
#include <vector>

namespace halcone::instances {

/// SplitMix64, with distributions made of exactly rounded operations only: the standard library's, and its
/// logarithm, differ between platforms. Draw once per statement, since C++ leaves the order of operands open.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * (static_cast<double>(bits() >> 11) * 0x1p-53);
  }

  bool chance(double probability) { return uniform() < probability; }

  /// Close to normal, with mean 0 and variance 1: a sum of four uniforms.
  double bell() {
    double sum = -2;
    for (int i = 0; i < 4; ++i) sum += uniform();
    return sum * std::numbers::sqrt3;
  }

  std::int32_t below(std::int64_t bound) { return static_cast<std::int32_t>(bits() % bound); }

  /// `count` different numbers below `bound`, increasing, by Floyd's method. Valid until the next call.
  std::span<const std::int32_t> distinct(int count, std::int64_t bound) {
    chosen_.clear();
    for (std::int64_t top = bound - count; top < bound; ++top) {
      const std::int32_t pick = below(top + 1);
      const auto place = std::ranges::lower_bound(chosen_, pick);
      if (place != chosen_.end() && *place == pick) {
        chosen_.push_back(static_cast<std::int32_t>(top));
      } else {
        chosen_.insert(place, pick);
      }
    }
    return chosen_;
  }

 private:
  std::uint64_t bits() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  std::uint64_t state_;
  std::vector<std::int32_t> chosen_;
};

}  // namespace halcone::instances
