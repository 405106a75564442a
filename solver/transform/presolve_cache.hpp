// Keeps a formulation's reduction true to a problem whose costs and bounds change.
#pragma once

#include "solver/core/deadline.hpp"
#include "solver/transform/formulation.hpp"

namespace halcone {

/// What became of the working problem. A back end must read new data, and cannot outlive a new matrix.
enum class Reformulation { untouched, new_data, new_matrix, out_of_time };

struct Occasion {
  bool from_origin = false;  ///< The solve must go as a new solver's would.
  bool on_gpu = false;       ///< The working problem is already on a GPU.
  bool is_long = false;      ///< The solve has gone on for long enough to repay any presolve.
  bool may_defer = false;    ///< It is bound for a GPU.
};

class PresolveCache {
 public:
  explicit PresolveCache(Formulation& formulation) : formulation_(formulation) {}

  void note_new_costs();
  void note_new_bounds();

  /// For when presolve is turned on or off.
  void forget() {
    seen_ = Seen::nothing;
    formulation_.presolve_is_deferred = was_late_ = false;
  }

  /// Presolves if that is due, and tells `on_message` if so.
  Reformulation refresh(Occasion occasion, const Options& options, Deadline deadline,
                        const kernels::Poll& poll);

 private:
  enum class Seen { nothing, other_bounds, other_costs, present_data };

  Formulation& formulation_;
  Seen seen_ = Seen::nothing;
  bool was_late_ = false;  ///< The last presolve came in the middle of a long solve.
};

}  // namespace halcone
