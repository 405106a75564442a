#include "io/model/restate.hpp"

#include <algorithm>

#include "io/model/coordinates.hpp"
#include "io/model/name_index.hpp"

namespace halcone::io {

bool is_centred(const Domain& domain, const Cone& cone) {
  return std::count(domain.lower.begin() + cone.start, domain.lower.begin() + cone.start + cone.size, 0.0) ==
         cone.size;
}

void move_cones_to_rows(Problem& problem, const std::vector<bool>& moves) {
  const std::string prefix = unused_prefix(problem);
  const bool named = !problem.row_names.empty();
  Domain& variables = problem.variables;
  std::vector<Cone> staying;
  std::vector<Triplet> entries;
  for (std::size_t k = 0; k < moves.size(); ++k) {
    const Cone& cone = variables.cones[k];
    if (!moves[k]) {
      staying.push_back(cone);
      continue;
    }
    const std::vector<double> none;
    std::int32_t row = problem.rows.add_cone(cone.kind, cone.size,
                                             cone.weights < 0 ? none : variables.power_weights[cone.weights]);
    for (std::int32_t j = cone.start; j < cone.start + cone.size; ++j, ++row) {
      entries.push_back({row, j, 1});
      problem.rows.lower[row] = std::exchange(variables.lower[j], -infinity);
      if (named) problem.row_names.push_back(prefix + "cone:" + problem.column_name(j));
    }
  }
  variables.cones = std::move(staying);
  extend(problem.constraints, problem.rows.size(), variables.size(), entries);
}

}  // namespace halcone::io
