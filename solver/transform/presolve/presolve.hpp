// Makes a problem smaller, and maps points and rays of the smaller problem back exactly.
#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include <halcone/problem.hpp>

#include "kernels/sparse/poll.hpp"
#include "solver/transform/transform.hpp"

namespace halcone {

/// A reduced problem.
class Presolved : public Transform {
 public:
  /// Copies the original's current costs, provided that no reduction depended on the old ones. Returns
  /// whether it did.
  virtual bool take_new_costs() { return false; }

  /// The same for its costs and its bounds.
  virtual bool take_new_data() { return false; }

  /// `newer` is a presolve of the same original with other costs or bounds. If its matrices and cones equal
  /// this one's, this takes over its contents while the reduced problem keeps its address, so that a back end
  /// can be reused. Returns whether it did.
  virtual bool absorb(Presolved& /*newer*/) { return false; }

  /// Whether it splits semidefinite cones into cliques, which gains too much to be given up for a re-solve.
  virtual bool splits_matrices() const { return false; }
};

/// Lets presolve leave a large problem alone unless much of it can be removed. That suits a solve that is
/// starting on a GPU, where presolving takes as long as thousands of iterations.
struct Deferral {
  bool is_taken = false;  ///< It is set if presolve would have gone ahead without this.
};

/// Returns null if too little can be removed to repay a copy, or if `deadline` passes. The problem is valid
/// and has no crossed bounds. Infeasibility is never claimed here: the contradiction stays in the reduced
/// problem, where the iteration finds its ray. The result does not depend on `threads`, nor on timing unless
/// it is null.
std::unique_ptr<Presolved> presolve(const Problem& problem, std::chrono::steady_clock::time_point deadline,
                                    const kernels::Poll& poll = kernels::never_stop, int threads = 1,
                                    Deferral* deferral = nullptr);

}  // namespace halcone
