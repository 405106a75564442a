#include "solver/transform/cone_rescaling.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "solver/core/cone_maps.hpp"
#include "solver/core/host_algebra.hpp"
#include "solver/core/triple_product.hpp"

namespace halcone {
namespace {

std::vector<double> mapped_by(const SparseMatrix& map, const std::vector<double>& values) {
  return multiply(map, values, values.size());
}

/// The orthogonal map that makes (t ± w)/√2 the heads of a rotated cone, where w is entry `paired`.
std::vector<Triplet> rotation(const Cone& cone, std::int32_t paired, double sign) {
  constexpr double half = std::numbers::sqrt2 / 2;
  const std::int32_t t = cone.start;
  std::vector<Triplet> map{
      {t, t, half}, {t, paired, sign * half}, {t + 1, t, half}, {t + 1, paired, -sign * half}};
  for (std::int32_t i = t + 2; i < t + cone.size; ++i) map.push_back({i, i == paired ? t + 1 : i, 1});
  return map;
}

}  // namespace

bool ConeSizes::fits(const Problem& problem) const {
  const auto suits = [](const std::vector<double>& sizes, const Domain& domain) {
    return std::ssize(sizes) == domain.size() &&
           std::ranges::all_of(sizes, [](double size) { return std::fabs(size) <= 100; });
  };
  return sheared || (suits(variables, problem.variables) && suits(rows, problem.rows));
}

ConeRescaling::Map ConeRescaling::make_map(const Domain& source, const std::vector<double>& sizes,
                                           Domain& rescaled) {
  rescaled = source;
  std::vector<Triplet> forward, inverse;
  forward.reserve(source.size() + source.cones.size());
  inverse.reserve(forward.capacity());
  const DomainView view(source, 1);
  for (std::int32_t i = 0; i < source.size(); ++i) {
    if (!view.in_cone(i)) forward.push_back(inverse.emplace_back(Triplet{i, i, 1}));
  }
  for (Cone& cone : rescaled.cones) {
    const auto end = sizes.begin() + cone.start + cone.size;
    const auto paired =
        std::find_if(sizes.begin() + cone.start + 1, end, [](double size) { return size != 0; });
    if (cone.kind == ConeKind::second_order && paired != end) {
      for (const Triplet entry :
           rotation(cone, static_cast<std::int32_t>(paired - sizes.begin()), std::copysign(1.0, *paired))) {
        forward.push_back(entry);
        inverse.push_back({entry.column, entry.row, entry.value});
      }
      cone.kind = ConeKind::rotated_second_order;
      continue;
    }
    for (const double power : {1, -1}) {
      std::vector<double> head_sizes;
      for (const std::int32_t head : cone_heads(cone, source.power_weights))
        head_sizes.push_back(std::exp(power * sizes[head]));
      add_balancing_map(cone, source.power_weights, head_sizes, power > 0 ? forward : inverse);
    }
  }
  return {SparseMatrix::from_triplets(source.size(), source.size(), forward),
          SparseMatrix::from_triplets(source.size(), source.size(), inverse)};
}

ConeRescaling::ConeRescaling(const Problem& source, ConeSizes chosen, int threads)
    : ConeTransform(std::move(chosen)),
      source_(source),
      problem_{.sense = source.sense},
      of_variables_(make_map(source.variables, sizes().variables, problem_.variables)),
      of_rows_(make_map(source.rows, sizes().rows, problem_.rows)) {
  const SparseMatrix& substitution = of_variables_.inverse;
  problem_.constraints = triple_product(of_rows_.forward, source.constraints, substitution, threads);
  if (source.quadratic.nonzeros() > 0) {
    const SparseMatrix transposed =
        SparseMatrix::from_csr(substitution.columns, substitution.rows, std::span(substitution.column_starts),
                               std::span(substitution.row_indices), substitution.values);
    problem_.quadratic = triple_product(transposed, source.quadratic, substitution, threads);
  }
  ConeRescaling::take_new_data();
}

/// Outside the cones the maps are the identity, and inside them the upper bounds are all infinite.
void ConeRescaling::take_new_data() {
  problem_.objective = multiply_transposed(of_variables_.inverse, source_.objective);
  problem_.objective_constant = source_.objective_constant;
  problem_.variables.lower = mapped_by(of_variables_.forward, source_.variables.lower);
  problem_.variables.upper = source_.variables.upper;
  problem_.rows.lower = mapped_by(of_rows_.forward, source_.rows.lower);
  problem_.rows.upper = source_.rows.upper;
}

Point ConeRescaling::apply(const Point& point) const {
  return {mapped_by(of_variables_.forward, point.primal), multiply_transposed(of_rows_.inverse, point.dual)};
}

Point ConeRescaling::undo(const Point& point) const {
  return {undo_primal_ray(point.primal), undo_dual_ray(point.dual)};
}

std::vector<double> ConeRescaling::undo_primal_ray(const std::vector<double>& ray) const {
  return mapped_by(of_variables_.inverse, ray);
}

std::vector<double> ConeRescaling::undo_dual_ray(const std::vector<double>& ray) const {
  return multiply_transposed(of_rows_.forward, ray);
}

}  // namespace halcone
