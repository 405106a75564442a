// The floors of the componentwise rule, found from a problem's data.
//
// Each row and variable gets the size that best fits the data, by least squares on logarithms: a row's size
// is near each of its entries times that variable's size, and near its bounds. This is Curtis and Reid's
// scaling, tied down by the bounds. The sizes follow any change of units. Costs give the reduced costs' sizes
// likewise.
#pragma once

#include <chrono>
#include <future>
#include <optional>
#include <stop_token>

#include "kernels/sparse/poll.hpp"
#include "solver/core/componentwise.hpp"
#include "solver/core/problem_view.hpp"

namespace halcone {

/// Collective.
Floors find_floors(const ProblemView& view, const kernels::Poll& poll = kernels::never_stop);

/// Whether the floors take long enough to find that a solve puts them off for as long as it can. Collective.
bool floors_are_costly(const ProblemView& view);

/// One problem's floors, found when they are first needed.
class FloorsCache {
 public:
  const Floors& get(const ProblemView& view);

  /// Whether `get` has ever been called, even before the problem last changed.
  bool has_been_needed() const { return has_been_needed_; }

  /// Finds them on another thread, so that `get` has less to wait for. The view must be of a whole problem,
  /// which must not change until the search is stopped or its result is taken.
  void start_search(const ProblemView& view);

  bool is_searching() const {
    return search_.valid() && search_.wait_for(std::chrono::seconds(0)) == std::future_status::timeout;
  }

  /// Ends any search, and keeps its result if it has one.
  void stop_search() noexcept;

  /// For when the problem changes. It stops any search, so during one it must come before the change.
  void forget();

 private:
  std::optional<Floors> floors_;
  bool has_been_needed_ = false;
  std::stop_source stop_{std::nostopstate};
  std::future<Floors> search_;
};

}  // namespace halcone
