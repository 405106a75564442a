#include "solver/backend/objective.hpp"

namespace halcone {

SplitQuadratic split_quadratic(const Problem& problem, std::int32_t first_variable) {
  const SparseMatrix& quadratic = problem.quadratic;
  SplitQuadratic split;
  if (quadratic.nonzeros() == 0) return split;

  std::vector<bool> in_cone(quadratic.columns);
  for (const Cone& cone : problem.variables.cones) std::fill_n(in_cone.begin() + cone.start, cone.size, true);

  const double sign = minimising_sign(problem);
  SparseMatrix& coupled = split.coupled;
  coupled.rows = quadratic.rows;
  coupled.columns = quadratic.columns;
  for (std::int32_t j = 0; j < quadratic.columns; ++j) {
    const std::int64_t begin = quadratic.column_starts[j];
    const std::int64_t end = quadratic.column_starts[j + 1];
    if (end - begin == 1 && quadratic.row_indices[begin] == first_variable + j && !in_cone[j]) {
      split.separable.resize(quadratic.columns);
      split.separable[j] = sign * quadratic.values[begin];
    } else {
      for (std::int64_t k = begin; k < end; ++k) {
        coupled.row_indices.push_back(quadratic.row_indices[k]);
        coupled.values.push_back(sign * quadratic.values[k]);
      }
    }
    coupled.column_starts.push_back(coupled.nonzeros());
  }
  return split;
}

}  // namespace halcone
