#pragma once

#include <halcone/problem.hpp>

#include "solver/core/host_loops.hpp"

namespace halcone::network {

/// The rows, or the columns, that remain.
class KeptLines {
 public:
  explicit KeptLines(const std::vector<std::uint8_t>& removed) : places_(removed.size(), -1) {
    lines_.reserve(std::ranges::count(removed, 0));
    for (std::int32_t i = 0; i < std::ssize(removed); ++i) {
      if (removed[i]) continue;
      places_[i] = count();
      lines_.push_back(i);
    }
  }

  std::int32_t count() const { return static_cast<std::int32_t>(lines_.size()); }
  std::int32_t line_at(std::int64_t place) const { return lines_[place]; }
  std::int32_t place_of(std::int32_t line) const { return places_[line]; }  ///< −1 if it was removed

  /// `kept` keeps its address.
  void pick(const std::vector<double>& all, std::vector<double>& kept, int threads) const {
    kept.resize(count());
    for_each_index(count(), threads, [&](std::int64_t k) { kept[k] = all[lines_[k]]; });
  }

  /// With zeros for the removed lines.
  std::vector<double> spread(const std::vector<double>& kept, int threads) const {
    std::vector<double> all(places_.size());
    for_each_index(count(), threads, [&](std::int64_t k) { all[lines_[k]] = kept[k]; });
    return all;
  }

  /// No line of a cone is removed.
  Domain cones_of(const Domain& domain) const {
    Domain kept{.cones = domain.cones, .power_weights = domain.power_weights, .patterns = domain.patterns};
    for (Cone& cone : kept.cones) cone.start = places_[cone.start];
    return kept;
  }

  friend bool operator==(const KeptLines&, const KeptLines&) = default;

 private:
  std::vector<std::int32_t> places_, lines_;
};

}  // namespace halcone::network
