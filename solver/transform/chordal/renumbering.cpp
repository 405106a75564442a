#include "solver/transform/chordal/renumbering.hpp"

#include <numeric>

namespace halcone::chordal {
namespace {

SparseMatrix renumbered(const SparseMatrix& matrix, const Renumbering& rows, std::int32_t height,
                        const Renumbering& columns, std::int32_t width, std::vector<Triplet> entries) {
  entries.reserve(entries.size() + matrix.nonzeros());
  for (std::int32_t j = 0; j < matrix.columns; ++j) {
    for (std::int64_t k = matrix.column_starts[j]; k < matrix.column_starts[j + 1]; ++k)
      entries.push_back({rows.places[matrix.row_indices[k]], columns.places[j], matrix.values[k]});
  }
  return SparseMatrix::from_triplets(height, width, entries);
}

}  // namespace

Renumbering::Renumbering(const Domain& source, Domain& copy, const Replace& replace)
    : places(source.size(), -1) {
  copy.power_weights = source.power_weights;
  std::int32_t done = 0;
  const auto keep_until = [&](std::int32_t end) {
    std::iota(places.begin() + done, places.begin() + end, copy.add_bounded(0, infinity, end - done));
    done = end;
  };
  for (Cone cone : source.cones) {
    keep_until(cone.start);
    if (replace(cone, copy, std::span(places).subspan(cone.start, cone.size))) {
      done += cone.size;
      continue;
    }
    cone.start = copy.size();
    copy.cones.push_back(cone);
    keep_until(done + cone.size);
  }
  keep_until(source.size());
  for (std::int32_t i = 0; i < source.size(); ++i) {
    if (places[i] < 0) continue;
    copy.lower[places[i]] = source.lower[i];
    copy.upper[places[i]] = source.upper[i];
  }
}

std::vector<double> Renumbering::to_copy(const std::vector<double>& values, std::int32_t size) const {
  std::vector<double> moved(size);
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (places[i] >= 0) moved[places[i]] = values[i];
  }
  return moved;
}

std::vector<double> Renumbering::to_source(const std::vector<double>& values) const {
  std::vector<double> moved(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (places[i] >= 0) moved[i] = values[places[i]];
  }
  return moved;
}

void copy_data(const Problem& source, const Renumbering& variables, const Renumbering& rows,
               std::vector<Triplet> added, Problem& copy) {
  const std::int32_t width = copy.variables.size();
  copy.sense = source.sense;
  copy.objective_constant = source.objective_constant;
  copy.objective = variables.to_copy(source.objective, width);
  copy.constraints =
      renumbered(source.constraints, rows, copy.rows.size(), variables, width, std::move(added));
  if (source.quadratic.nonzeros() > 0)
    copy.quadratic = renumbered(source.quadratic, variables, width, variables, width, {});
}

}  // namespace halcone::chordal
