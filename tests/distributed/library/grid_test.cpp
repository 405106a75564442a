#include <cmath>

#include "distributed/shard.hpp"
#include "instances/generate.hpp"
#include "tests/distributed/library/support.hpp"

namespace halcone::test {
namespace {

using distributed::Shard;

Problem boxed(std::int32_t rows, std::int32_t columns, const std::vector<Triplet>& entries) {
  Problem problem{.objective = std::vector<double>(columns),
                  .constraints = SparseMatrix::from_triplets(rows, columns, entries)};
  problem.rows.add_bounded(0, 1, rows);
  problem.variables.add_bounded(0, 1, columns);
  return problem;
}

Problem banded(std::int32_t size) {
  std::vector<Triplet> entries;
  for (std::int32_t j = 0; j < size; ++j) {
    for (std::int32_t i = j; i < std::min(size, j + 8); ++i) entries.push_back({i, j, 1});
  }
  return boxed(size, size, entries);
}

/// Its first rows and its last columns are dense, and hold nearly everything.
Problem arrow(std::int32_t size) {
  std::vector<Triplet> entries;
  for (std::int32_t k = 0; k < size; ++k) {
    for (std::int32_t line = 0; line < 12; ++line)
      entries.insert(entries.end(), {{line, k, 1}, {k, size - 1 - line, 1}});
  }
  return boxed(size, size, entries);
}

std::unique_ptr<Shard> shard_of(const Problem& problem) { return Shard::make(world(), share_of(problem)); }

TEST_CASE("Blocks hold about equal numbers of nonzeros") {
  for (const Problem& problem :
       {banded(20'000), arrow(20'000), instances::generate("transport", 150).problem,
        instances::generate("portfolio", 10'000).problem, instances::generate("denoise", 100).problem}) {
    const std::int64_t mine = shard_of(problem)->owned.constraints.nonzeros();
    CAPTURE(problem.name, problem.rows.size());
    CHECK(world().sum(mine) == problem.constraints.nonzeros());
    // A rank that projects onto many cones gets fewer.
    CHECK(mine * world().count() <=
          (problem.rows.cones.size() > 100 ? 1.25 : 1.15) * problem.constraints.nonzeros());
  }
}

TEST_CASE("The grid leaves the longer vector where it is") {
  const int ranks = world().count();
  CHECK(shard_of(instances::generate("transport", 100).problem)->shape.columns == ranks);
  std::vector<Triplet> tall;
  for (std::int32_t i = 0; i < 5000; ++i) tall.insert(tall.end(), {{i, i % 50, 1}, {i, i % 47, 1}});
  CHECK(shard_of(boxed(5000, 50, tall))->shape.rows == ranks);
  const distributed::GridShape square = shard_of(banded(5000))->shape;
  int short_side = static_cast<int>(std::sqrt(ranks));
  while (ranks % short_side != 0) --short_side;
  CHECK(std::min(square.rows, square.columns) == short_side);
}

TEST_CASE("Only a second-order cone larger than a rank's share is cut") {
  for (const ConeKind kind : {ConeKind::second_order, ConeKind::rotated_second_order}) {
    Problem problem = banded(4000);
    problem.rows = {};
    problem.rows.add_cone(ConeKind::second_order, 500);
    problem.rows.add_cone(kind, 3500);
    const auto shard = shard_of(problem);
    const std::vector<distributed::Piece> pieces = shard->rows.pieces();
    const bool cut = kind == ConeKind::second_order && world().count() > 1;
    CHECK(pieces.size() == (cut ? 1 : 0));
    CHECK(world().sum(std::ssize(shard->owned.rows.cones)) == (cut ? 1 + world().count() : 2));
    if (cut) CHECK(shard->owned.rows.size() * world().count() <= 1.15 * 4000);
  }
}

TEST_CASE("Overlapping rectangles add up") {
  const Problem problem = banded(30);
  ProblemShare share = share_of(problem);
  share.part.constraints = problem.constraints;
  share.first_column = 0;
  const auto shard = Shard::make(world(), share);
  for (const double value : shard->owned.constraints.values) CHECK(value == world().count());
  CHECK(world().sum(shard->owned.constraints.nonzeros()) == problem.constraints.nonzeros());
}

}  // namespace
}  // namespace halcone::test
