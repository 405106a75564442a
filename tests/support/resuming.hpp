#pragma once

#include <string>

#include <halcone/solver.hpp>

#include "tests/support/test.hpp"

namespace halcone::test {

/// Stops a solve some iterations before the end of `whole`, at a checkpoint that must have `key`. A new
/// solver that resumes from there must reach the same point.
inline void check_resumes_as_unbroken(const Problem& problem, const Options& options, const Solution& whole,
                                      int iterations_left, const std::string& key) {
  Checkpoint last;
  Options broken = options;
  broken.iteration_limit = whole.iterations - iterations_left;
  broken.on_checkpoint = [&](const Checkpoint& checkpoint) { last = checkpoint; };
  Solver(problem, broken).solve();
  REQUIRE(last.state.contains(key));
  Solver resumed(problem, options);
  resumed.resume(last);
  CHECK(resumed.solve().primal == whole.primal);
}

}  // namespace halcone::test
