// Eliminates a network's potentials along a spanning forest. A link outside the forest then says that the
// differences around one cycle add up to zero, which is Kirchhoff's voltage law. docs/presolve.md says why
// that saves iterations.
#pragma once

#include "solver/core/deadline.hpp"
#include "solver/transform/presolve/presolve.hpp"

namespace halcone {

/// Null if there are too few potentials, if their cycles are too long, or if `deadline` passes. The result
/// does not depend on `threads`.
std::unique_ptr<Presolved> cycle_form(const Problem& problem, Deadline deadline,
                                      const kernels::Poll& poll = kernels::never_stop, int threads = 1);

}  // namespace halcone
