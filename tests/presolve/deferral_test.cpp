// Presolve that is put off until a solve on a GPU has gone on for long.
#include "instances/random.hpp"
#include "solver/transform/presolve_cache.hpp"
#include "tests/presolve/support.hpp"

namespace halcone::test {
namespace {

/// Too large to be presolved without a survey, which finds about a sixth of it to remove.
Problem with_some_redundant_rows() {
  constexpr int size = 500'000;
  instances::Random random(1);
  Builder model;
  for (int j = 0; j < size; ++j) model.column(random.uniform(1, 2), 0, 1);
  for (int j = 0; j < size; ++j) {
    const Builder::Terms terms{
        {j, 1}, {(j + 1) % size, random.uniform()}, {(j + 7) % size, random.uniform()}};
    model.row(0.5, terms);
    if (j % 3 == 0) model.row(-1, terms);
  }
  // A long chain of growth keeps the solve going.
  for (int j = 0, last = model.column(1, 1); j < 20'000; ++j) {
    const std::int32_t next = model.free_column(random.uniform(0, 1e-3));
    model.row(0, {{next, 1}, {std::exchange(last, next), -1.0001}});
  }
  return model.build();
}

TEST_CASE("A solve that is bound for a GPU puts off a presolve of little gain until it is long") {
  const Problem problem = with_some_redundant_rows();
  Formulation formulation{problem};
  PresolveCache cache(formulation);
  const auto refresh = [&](Occasion occasion) {
    return cache.refresh(occasion, {}, never, kernels::never_stop);
  };
  for (int solve = 0; solve < 2; ++solve) {
    refresh({.from_origin = true, .may_defer = true});
    CHECK(formulation.presolve_is_deferred);
    CHECK_FALSE(formulation.presolved);
    CHECK(refresh({.is_long = true, .may_defer = true}) == Reformulation::new_matrix);
    CHECK_FALSE(formulation.presolve_is_deferred);
    CHECK(formulation.reduced().rows.size() <= 520'000);
    CHECK(refresh({.is_long = true, .may_defer = true}) == Reformulation::untouched);
  }
}

TEST_CASE("A long solve on the GPU presolves late, and resumes as an unbroken one", "[gpu]") {
  SKIP_WITHOUT_GPU();
  const Problem problem = with_some_redundant_rows();
  std::string messages;
  const Options options{.tolerance = 1e-30,
                        .iteration_limit = 33'500,
                        .device = Device::cuda,
                        .on_message = [&](Severity, std::string_view text) { messages += text; },
                        .criterion = Criterion::normwise,
                        .method = Method::pdhg};
  const auto last_checkpoint = [&](std::int64_t iterations, const Checkpoint* start) {
    Checkpoint last;
    Options limited = options;
    limited.iteration_limit = iterations;
    limited.on_checkpoint = [&](const Checkpoint& checkpoint) { last = checkpoint; };
    Solver solver(problem, limited);
    if (start) solver.resume(*start);
    solver.solve();
    return last;
  };
  const Checkpoint whole = last_checkpoint(33'500, nullptr);
  CHECK_THAT(messages, ContainsSubstring("repay presolve") && ContainsSubstring("of 686667 rows"));
  const std::int64_t cut = GENERATE(32'768, 33'000);
  const Checkpoint broken = last_checkpoint(cut, nullptr);
  CHECK(last_checkpoint(33'500 - cut, &broken).state.at("x") == whole.state.at("x"));
}

}  // namespace
}  // namespace halcone::test
