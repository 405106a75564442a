#include "solver/interior_point/analysis.hpp"

#include <cmath>

#include "kernels/cones/semidefinite.hpp"
#include "solver/core/parameters.hpp"
#include "solver/core/work.hpp"
#include "solver/interior_point/schur_complement.hpp"

namespace halcone::interior {
namespace {

double nonzeros_of(const Problem& problem) {
  return static_cast<double>(problem.constraints.nonzeros() + problem.quadratic.nonzeros());
}

Layout layout_of(const Problem& problem, const Noise& noise) {
  const std::optional<Domain> rows = noise.meant(problem.rows);
  return {problem, rows ? *rows : problem.rows};
}

Diagonal diagonal_of(const Problem& problem, const Layout& layout, const std::vector<Coupling>& couplings) {
  Diagonal diagonal{layout.signs, std::vector<bool>(layout.unknowns())};
  const std::vector<double> curvatures = ProblemView(problem).quadratic_diagonal();
  for (std::int32_t e = 0; e < layout.entries(); ++e) {
    if (const std::int32_t k = layout.unknown_of[e]; k >= 0)
      diagonal.is_empty[k] = e >= layout.variables || curvatures[e] == 0;
  }
  for (const Pair& pair : layout.pairs) {
    if (const std::int32_t k = layout.unknown_of[pair.entry]; k >= 0) diagonal.is_empty[k] = false;
  }
  for (const Coupling& coupling : couplings) {
    for (const std::int32_t k : coupling.unknowns) diagonal.is_empty[k] = false;
  }
  return diagonal;
}

/// The side with the Schur complements is eliminated as one definite block. The other side goes before it,
/// except for the unknowns that have nothing on the diagonal until then.
std::vector<int> dense_stages(const Layout& layout, const std::vector<Coupling>& couplings) {
  double balance = 0;
  for (const Coupling& coupling : couplings)
    balance -= layout.cones[coupling.cone].sign() * coupling.matrix.columns;
  const double schur_sign = balance >= 0 ? 1 : -1;
  std::vector<int> stages(layout.unknowns());
  for (std::int32_t k = 0; k < layout.unknowns(); ++k) stages[k] = layout.signs[k] == schur_sign ? 1 : 2;
  for (const Pair& pair : layout.pairs) {
    if (const std::int32_t k = layout.unknown_of[pair.entry]; k >= 0 && stages[k] == 2) stages[k] = 0;
  }
  return stages;
}

double operation_time(double order, bool on_gpu) {
  return on_gpu && order >= kernels::least_gpu_product_order ? Parameters::dense_operation_time_on_gpu
                                                             : Parameters::dense_operation_time;
}

double barrier_work(const Cone& cone, bool on_gpu) {
  if (cone.kind == ConeKind::second_order || cone.kind == ConeKind::rotated_second_order)
    return 200 + 20.0 * cone.size;
  if (cone.kind != ConeKind::semidefinite)
    return 300.0 * cone.size * cone.size + 0.1 * std::pow(cone.size, 3);
  const double order = kernels::SemidefiniteCone::order(cone.size);
  return matrix_barrier_time(order, operation_time(order, on_gpu));
}

}  // namespace

Analysis::Analysis(const ProblemView& view, double most_bytes, bool on_gpu, const kernels::Poll& poll)
    : noise(Noise::find(view)), layout(layout_of(view.problem, noise)) {
  const Problem& problem = view.problem;
  const std::vector<Coupling> couplings = layout.couplings(problem.constraints);
  const double listed = nonzeros_of(problem) + layout.scaling_entries();

  double work = 20 * listed + 150.0 * layout.entries();
  double bytes = 80 * listed + 800.0 * layout.entries();
  for (const ConeBlock& block : layout.cones) work += barrier_work(block.cone, on_gpu);
  double schur_entries = 0;
  for (const Coupling& coupling : couplings) {
    work += SchurComplement(coupling).work();
    schur_entries += 0.5 * std::pow(coupling.matrix.columns, 2);
  }

  const bool dense = layout.is_mostly_dense(couplings);
  if (!dense) bytes += 40 * schur_entries;
  const double most_entries = (most_bytes - bytes) / 10;
  if (most_entries <= 0) return;
  if (dense) {
    factorization = make_dense_factorization(layout.signs, dense_stages(layout, couplings));
    if (factorization->size().entries > most_entries) factorization.reset();
  } else {
    std::vector<Position> pattern;
    layout.list_entries(problem.quadratic, problem.constraints, pattern, nullptr);
    for (const Coupling& coupling : couplings) {
      for (std::size_t j = 0; j < coupling.unknowns.size(); ++j) {
        for (std::size_t i = 0; i < j; ++i) pattern.push_back({coupling.unknowns[i], coupling.unknowns[j]});
      }
    }
    factorization = make_sparse_factorization(diagonal_of(problem, layout, couplings), std::move(pattern),
                                              most_entries, poll);
  }
  if (!factorization) return;
  const FactorSize size = factorization->size();
  step_work = work +
              size.operations * (dense ? operation_time(layout.unknowns(), on_gpu)
                                       : 1.5 * Parameters::dense_operation_time) +
              size.entries * (dense ? 4 : 10) + 100 * size.blocks;
}

}  // namespace halcone::interior
