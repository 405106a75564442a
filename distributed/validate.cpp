#include "distributed/validate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solver/core/convexity.hpp"
#include "solver/core/lanczos.hpp"
#include "solver/core/refuse.hpp"
#include "solver/verify/tolerances.hpp"

namespace halcone::distributed {
namespace {

template <class T>
void require_agreement(const World& world, const char* what, const T& mine) {
  const std::vector<T> all = world.gather(mine);
  if (std::ranges::count(all, mine) != world.count())
    throw InvalidInput(fmt::format("the ranks disagree on {}", what));
}

std::int32_t total_size(const World& world, const char* what, const Domain& domain) {
  const auto total = world.sum<std::int64_t>(std::ssize(domain.lower));
  if (total > std::numeric_limits<std::int32_t>::max())
    throw InvalidInput(fmt::format("the ranks give {} {}, and the limit is 2147483647", total, what));
  return static_cast<std::int32_t>(total);
}

void require_within(const char* what, std::int64_t first, std::int64_t count, std::int32_t total) {
  if (first >= 0 && count >= 0 && first + count <= total) return;
  throw InvalidInput(fmt::format("the rectangle of A has {} {} from index {}, but the problem has {}", count,
                                 what, first, total));
}

void share_objective_terms(const World& world, Problem& part) {
  const int first = world.first_where(part.variables.size() > 0);
  const Sense sense = world.gather(part.sense)[first];
  const double constant = world.gather(part.objective_constant)[first];
  if (part.variables.size() > 0 && (part.sense != sense || part.objective_constant != constant))
    throw InvalidInput(fmt::format("the objective's sense or constant is not that of rank {}", first));
  part.sense = sense;
  part.objective_constant = constant;
}

/// Q alone, over just the variables that it involves.
Problem compressed_quadratic(std::vector<Triplet> entries, const Problem& first_part) {
  std::vector<std::int32_t> used;
  for (const Triplet& entry : entries) used.insert(used.end(), {entry.row, entry.column});
  std::ranges::sort(used);
  used.erase(std::unique(used.begin(), used.end()), used.end());
  for (Triplet& entry : entries) {
    for (std::int32_t* index : {&entry.row, &entry.column})
      *index = static_cast<std::int32_t>(std::ranges::lower_bound(used, *index) - used.begin());
  }
  const auto size = static_cast<std::int32_t>(used.size());
  Problem problem{.sense = first_part.sense,
                  .objective = std::vector<double>(size),
                  .quadratic = SparseMatrix::from_triplets(size, size, entries),
                  .constraints = SparseMatrix::from_triplets(0, size, {})};
  problem.variables.add_bounded(-infinity, infinity, size);
  const Problem unnamed;
  for (const std::int32_t j : used)
    problem.column_names.push_back((j < first_part.variables.size() ? first_part : unnamed).column_name(j));
  return problem;
}

}  // namespace

void validate_options(const World& world, const Options& options) {
  validate(options);
  if (options.products == Products::cusparse) refuse("ranks cannot take their products from cuSPARSE");
  const Tolerances tolerances = Tolerances::from(options);
  require_agreement(world, "the feasibility tolerance", tolerances.feasibility);
  require_agreement(world, "the gap tolerance", tolerances.gap);
  require_agreement(world, "the criterion", tolerances.criterion);
  require_agreement(world, "the norm", options.norm);
  require_agreement(world, "the iteration limit", options.iteration_limit);
  require_agreement(world, "the device", options.device);
  require_agreement(world, "presolve", options.presolve ? 1 : 0);
}

void validate_share(const World& world, ProblemShare& share) {
  Problem& part = share.part;
  const std::int32_t columns = total_size(world, "variables", part.variables);
  const std::int32_t rows = total_size(world, "rows", part.rows);
  validate_vectors(part);
  require_within("rows", share.first_row, part.constraints.rows, rows);
  require_within("columns", share.first_column, part.constraints.columns, columns);
  validate_entries("the rectangle of A", part.constraints, part.constraints.rows, part.constraints.columns);
  if (part.quadratic != SparseMatrix{}) validate_entries("Q", part.quadratic, columns, part.variables.size());
  share_objective_terms(world, part);
}

std::optional<Convexity> validate_small_quadratic(const World& world, const Problem& part) {
  const SparseMatrix& q = part.quadratic;
  if (world.sum(q.nonzeros()) > most_entries_to_factorize) return std::nullopt;
  const auto first = static_cast<std::int32_t>(world.sum_before(part.variables.size()));
  std::vector<std::vector<Triplet>> outgoing(world.count());
  for (std::int32_t j = 0; j < q.columns; ++j) {
    for (std::int64_t k = q.column_starts[j]; k < q.column_starts[j + 1]; ++k)
      outgoing[0].push_back({q.row_indices[k], first + j, q.values[k]});
  }
  const Problem whole = compressed_quadratic(World::joined(world.exchange(std::move(outgoing))), part);
  validate_structure(whole);
  return world.gather(validate_convexity(whole)).front();
}

Convexity validate_large_quadratic(const Shard& shard, const std::vector<double>& diagonal) {
  const ProblemView view(shard.given, 1, &shard);
  const Convexity convexity = validate_convexity(view, diagonal);

  // Tests symmetry by checking uᵀQv = vᵀQu for two pseudo-random vectors, scaled as if Q had a unit diagonal.
  std::vector<double> u(diagonal.size());
  std::vector<double> v(diagonal.size());
  for (std::size_t j = 0; j < diagonal.size(); ++j) {
    const double unit = diagonal[j] == 0 ? 1 : 1 / std::sqrt(std::fabs(diagonal[j]));
    const std::uint64_t index = shard.variables.first_given() + j;
    u[j] = unit * scattered_value(2 * index);
    v[j] = unit * scattered_value(2 * index + 1);
  }
  const std::vector<double> qu = view.multiply(Operand::quadratic, u);
  const std::vector<double> qv = view.multiply(Operand::quadratic, v);
  const std::vector<double> magnitudes = view.multiply(Operand::quadratic, v, Terms::magnitudes);
  double difference = 0;
  double size = 0;
  for (std::size_t j = 0; j < diagonal.size(); ++j) {
    difference += u[j] * qv[j] - v[j] * qu[j];
    size += std::fabs(u[j]) * magnitudes[j];
  }
  difference = shard.world.sum(difference);
  if (std::fabs(difference) > 1e-12 * shard.world.sum(size))
    throw InvalidInput("Q is not symmetric; give both triangles");
  return convexity;
}

}  // namespace halcone::distributed
