// Each rank builds the same whole problem, gives its share of it, and checks the whole answer. Use CHECK, not
// REQUIRE: a rank that left a test early would leave the others waiting.
#pragma once

#include <halcone/distributed.hpp>

#include "distributed/world.hpp"
#include "tests/support/test.hpp"

namespace halcone::test {

/// MPI_COMM_WORLD, started on first use.
const distributed::World& world();

bool on_last_rank();

enum class Division { by_columns, by_rows, all_on_last_rank };

ProblemShare share_of(const Problem& problem, Division division = Division::by_columns);

/// With every rank's vectors.
Solution gathered(Solution solution);

/// Checks the ranks' answer against `verify` and against one process, and returns it.
Solution check_against_one_process(const Problem& problem, const Options& options,
                                   Division division = Division::by_columns);

}  // namespace halcone::test

/// A test of both devices, whose body has a parameter `device`.
#define TEST_ON_EACH_DEVICE(function, name)           \
  void function(halcone::Device device);              \
  TEST_CASE(name) { function(halcone::Device::cpu); } \
  TEST_CASE(name ", on the GPU", "[gpu]") {           \
    halcone::test::world();                           \
    SKIP_WITHOUT_GPU();                               \
    function(halcone::Device::cuda);                  \
  }                                                   \
  void function(halcone::Device device)
