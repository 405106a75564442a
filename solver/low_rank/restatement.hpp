// A problem as the low-rank method needs it, and whether that method is worth trying.
#pragma once

#include <memory>

#include <halcone/options.hpp>

#include "solver/core/deadline.hpp"
#include "solver/low_rank/factored_form.hpp"
#include "solver/transform/formulation.hpp"

namespace halcone::low_rank {

struct Restatement {
  /// Null if the method does not apply, or if the options leave the choice and the interior-point method is
  /// cheap.
  static std::unique_ptr<Restatement> of(const Problem& problem, const Options& options, Deadline deadline,
                                         const kernels::Poll& poll);

  /// Its working problem has only sparse semidefinite cones.
  Formulation formulation;
  std::unique_ptr<FactoredForm> form;
  double budget = infinity;   ///< the modelled nanoseconds that the method may take
  bool is_presolved = false;  ///< If not, a point stays inside its cones when it is restated.
};

}  // namespace halcone::low_rank
