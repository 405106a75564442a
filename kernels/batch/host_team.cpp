#include "kernels/batch/host_team.hpp"

#include "kernels/cones/semidefinite_jacobian.hpp"
#include "kernels/dense/algebra.hpp"
#include "kernels/dense/spectrum.hpp"

namespace halcone::kernels {

void HostTeam::run_pieces(int pieces, ShareWork work) const {
  if (threads_ == 1 || pieces <= 1) return SoloTeam{}.for_each(0, pieces, work);
  for_each_in_runs(pieces, threads_, [&](std::int64_t piece) { work(static_cast<int>(piece)); });
}

void multiply_squares(const HostPart& part, int order, SquareFactor left, SquareFactor right,
                      double* product) {
  constexpr int least_blocked_order = 12;
  if (order < least_blocked_order) return multiply_squares(SoloTeam{}, order, left, right, product);
  const auto view = [&](SquareFactor factor) {
    const MatrixView stored{factor.entries, order, order, order};
    return factor.transposed ? stored.transposed() : stored;
  };
  std::fill_n(product, order * order, 0.0);
  DenseAlgebra(part.threads, never_stop).add_product(1, view(left), view(right), view({product}));
}

void decompose_symmetric(const HostPart& /*part*/, int order, double* matrix, double* values,
                         double* vectors) {
  // A shift past the norm makes the matrix definite, and leaves its eigenvectors as they are.
  const double shift = 2 * euclidean_norm(SoloTeam{}, matrix, 0, order * order);
  std::vector<double> packed(SemidefiniteCone::size(order));
  pack_symmetric(SoloTeam{}, order, matrix, [&](int place, double entry) { packed[place] = entry; });
  for (int i = 0; i < order; ++i) packed[SemidefiniteCone::position(order, i, i)] += shift;
  if (!decompose_definite(packed.data(), {values, values + order}, {vectors, order, order, order}))
    return decompose_symmetric(SoloTeam{}, order, matrix, values, vectors);
  for (int i = 0; i < order; ++i) values[i] -= shift;
}

}  // namespace halcone::kernels
