#include "solver/tables/structure.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/cones/semidefinite_jacobian.hpp"
#include "kernels/layout.hpp"
#include "kernels/routes.hpp"
#include "solver/core/residuals.hpp"

namespace halcone::tables {
namespace {

void place_lines(const Problem& problem, Structure& structure, kernels::Memory& memory) {
  const SparseMatrix& a = problem.constraints;
  const SparseMatrix& q = problem.quadratic;
  const std::int32_t variables = structure.variables;
  std::vector<std::int64_t> lengths(structure.size);
  for (std::int32_t j = 0; j < q.columns; ++j) lengths[j] = q.column_starts[j + 1] - q.column_starts[j];
  for (std::int32_t j = 0; j < variables; ++j) lengths[j] += a.column_starts[j + 1] - a.column_starts[j];
  for (const std::int32_t row : a.row_indices) ++lengths[variables + row];
  std::vector<std::int32_t> starts(structure.size + 1);
  std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);

  std::vector<std::int32_t> next = starts, indices(structure.entries()), sources(structure.entries());
  std::vector<double> values(structure.entries());
  const auto add = [&](std::int32_t line, std::int32_t index, std::int64_t source, double value) {
    const std::int32_t place = next[line]++;
    indices[place] = index;
    sources[place] = static_cast<std::int32_t>(source);
    values[place] = value;
  };
  for (std::int32_t j = 0; j < q.columns; ++j) {
    for (std::int64_t k = q.column_starts[j]; k < q.column_starts[j + 1]; ++k)
      add(j, q.row_indices[k], a.nonzeros() + k, structure.sign * q.values[k]);
  }
  for (std::int32_t j = 0; j < variables; ++j) {
    for (std::int64_t k = a.column_starts[j]; k < a.column_starts[j + 1]; ++k) {
      add(j, variables + a.row_indices[k], k, a.values[k]);
      add(variables + a.row_indices[k], j, k, a.values[k]);
    }
  }
  structure.starts = memory.place(starts).data();
  structure.indices = memory.place(indices).data();
  structure.sources = memory.place(sources).data();
  structure.values = memory.place(values).data();
  structure.lines = kernels::place_tiers(lengths, memory);
}

std::vector<std::int32_t> find_mirrors(const SparseMatrix& q) {
  std::vector<std::int32_t> mirrors(q.nonzeros());
  const auto rows = q.row_indices.begin();
  for (std::int32_t j = 0; j < q.columns; ++j) {
    for (std::int64_t k = q.column_starts[j]; k < q.column_starts[j + 1]; ++k) {
      const auto end = rows + q.column_starts[rows[k] + 1];
      const auto found = std::lower_bound(rows + q.column_starts[rows[k]], end, j);
      mirrors[k] = found != end && *found == j ? static_cast<std::int32_t>(found - rows) : -1;
    }
  }
  return mirrors;
}

void place_cones(const Problem& problem, Structure& structure, kernels::Memory& memory) {
  std::vector<PlacedCone> cones;
  std::vector<std::int64_t> work;
  std::vector<std::int32_t> cone_of(structure.size, -1);
  std::vector<double> exponents;
  for (const bool of_rows : {false, true}) {
    const Domain& domain = of_rows ? problem.rows : problem.variables;
    const std::int32_t first = of_rows ? structure.variables : 0;
    for (const Cone& cone : domain.cones) {
      std::fill_n(cone_of.begin() + first + cone.start, cone.size, static_cast<std::int32_t>(cones.size()));
      const ConeKind kind = of_rows ? kernels::dual_kind(cone.kind) : cone.kind;
      const std::int32_t order =
          kind == ConeKind::semidefinite ? kernels::SemidefiniteCone::order(cone.size) : 0;
      cones.push_back(
          {kind, kernels::dual_kind(kind), first + cone.start, cone.size, order, 0, structure.spectrum_room});
      structure.spectrum_room += kernels::SemidefiniteSpectrum::room_size(order);
      work.push_back(order > 0 ? std::int64_t{order} * order * order : cone.size);
      structure.work += work.back();
    }
    const kernels::ConeRoutes routes = kernels::route_cones(domain.cones, domain.power_weights);
    for (const kernels::SoloCone& solo : routes.solo) {
      PlacedCone& cone = cones[cone_of[first + solo.start]];
      cone.heads = solo.heads;
      cone.first_exponent = static_cast<std::int32_t>(exponents.size()) + solo.first_exponent;
    }
    exponents.insert(exponents.end(), routes.exponents.begin(), routes.exponents.end());
  }
  structure.cones = memory.place(cones).data();
  structure.cone_of = memory.place(cone_of).data();
  structure.exponents = memory.place(exponents).data();
  structure.cones_by_size = kernels::place_tiers(work, memory);
}

}  // namespace

bool fits_in_structure(const Problem& problem) {
  return 2 * problem.constraints.nonzeros() + problem.quadratic.nonzeros() +
             2 * (std::int64_t{problem.variables.size()} + problem.rows.size()) <
         2'000'000'000;
}

Structure place_structure(const Problem& problem, kernels::Memory& memory) {
  Structure structure{.variables = problem.variables.size(),
                      .size = problem.variables.size() + problem.rows.size(),
                      .constraint_entries = static_cast<std::int32_t>(problem.constraints.nonzeros()),
                      .quadratic_entries = static_cast<std::int32_t>(problem.quadratic.nonzeros()),
                      .sign = minimising_sign(problem),
                      .constant = problem.objective_constant};
  structure.work = structure.entries() + structure.size;
  place_lines(problem, structure, memory);
  structure.mirrors = memory.place(find_mirrors(problem.quadratic)).data();
  place_cones(problem, structure, memory);
  for (const Field field : batch::all_fields) {
    if (!batch::is_point(field))
      structure.shared[field] = memory.place(*batch::data_of(problem)[field]).data();
  }
  return structure;
}

}  // namespace halcone::tables
