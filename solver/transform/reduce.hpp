// Chooses the transforms that make a problem smaller in one process: the cycle form, presolve and chordal
// decomposition.
#pragma once

#include <halcone/options.hpp>

#include "solver/core/deadline.hpp"
#include "solver/transform/presolve/presolve.hpp"

namespace halcone {

/// Two transforms, of which the second restates the first one's problem. Either may be null.
std::unique_ptr<Presolved> chain(std::unique_ptr<Presolved> first, std::unique_ptr<Presolved> second);

/// `cycle_form`, and then `presolve`.
std::unique_ptr<Presolved> simplify(const Problem& problem, Deadline deadline,
                                    const kernels::Poll& poll = kernels::never_stop, int threads = 1,
                                    Deferral* deferral = nullptr);

/// As `simplify`. Sparse semidefinite cones are decomposed even if the options turn presolve off, since no
/// back end takes them.
std::unique_ptr<Presolved> reduce_problem(const Problem& problem, const Options& options, Deadline deadline,
                                          const kernels::Poll& poll, Deferral* deferral = nullptr);

}  // namespace halcone
