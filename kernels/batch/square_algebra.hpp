// Products and eigenvectors of square matrices, by any team. Matrices are stored by columns. The CPU's teams
// have faster forms of both, in host_team.hpp.
#pragma once

#include <cmath>

#include "kernels/cones/euclidean_norm.hpp"

namespace halcone::kernels {

/// A square matrix or its transpose, as a factor of a product.
struct SquareFactor {
  double* entries;
  bool transposed = false;
};

/// product = left · right. The team is in sync on return.
template <class Team>
HALCONE_HOST_DEVICE void multiply_squares(const Team& team, int order, SquareFactor left, SquareFactor right,
                                          double* product) {
  team.for_each(0, order * order, [&](int entry) {
    const int row = entry % order;
    const int column = entry / order;
    const double* a = left.entries + (left.transposed ? row * order : row);
    const double* b = right.entries + (right.transposed ? column : column * order);
    const int a_stride = left.transposed ? 1 : order;
    const int b_stride = right.transposed ? order : 1;
    double sum = 0;
    for (int k = 0; k < order; ++k) sum += a[k * a_stride] * b[k * b_stride];
    product[entry] = sum;
  });
  team.sync();
}

/// One round of Jacobi's method, which rotates disjoint pairs of rows and columns. The pairs follow a
/// round-robin tournament, in which an odd order leaves one index without a partner.
struct JacobiRound {
  int order;
  int number;
  double* rotations;  ///< a cosine and a sine for each pair

  HALCONE_HOST_DEVICE int pairs() const { return (order + 1) / 2; }
  HALCONE_HOST_DEVICE int rounds() const { return 2 * pairs() - 1; }
  HALCONE_HOST_DEVICE int first(int pair) const { return (number + pair) % rounds(); }
  HALCONE_HOST_DEVICE int second(int pair) const {
    return pair == 0 ? rounds() : (number + rounds() - pair) % rounds();
  }

  HALCONE_HOST_DEVICE void choose(int pair, const double* matrix) const {
    const int p = first(pair);
    const int q = second(pair);
    if (q == order) return;
    const double off = matrix[p + q * order];
    const double half = 0.5 * (matrix[q + q * order] - matrix[p + p * order]);
    const double tangent = off == 0 ? 0 : off / (half + std::copysign(std::hypot(half, off), half));
    rotations[2 * pair] = 1 / std::sqrt(1 + tangent * tangent);
    rotations[2 * pair + 1] = tangent * rotations[2 * pair];
  }

  /// Rotates the pair's two entries of a line whose entries are `stride` apart.
  HALCONE_HOST_DEVICE void rotate(int pair, double* line, int stride) const {
    if (second(pair) == order) return;
    const double a = line[first(pair) * stride];
    const double b = line[second(pair) * stride];
    line[first(pair) * stride] = rotations[2 * pair] * a - rotations[2 * pair + 1] * b;
    line[second(pair) * stride] = rotations[2 * pair + 1] * a + rotations[2 * pair] * b;
  }
};

/// Finds the eigenvalues and orthonormal eigenvectors of a symmetric `matrix`, which it overwrites. The team
/// must be in sync, and is on return.
template <class Team>
HALCONE_HOST_DEVICE void decompose_symmetric(const Team& team, int order, double* matrix, double* values,
                                             double* vectors) {
  constexpr int most_sweeps = 40;
  constexpr double rounding = 1e-15;
  const auto on_diagonal = [&](int entry) { return entry % (order + 1) == 0; };
  team.for_each(0, order * order, [&](int entry) { vectors[entry] = on_diagonal(entry) ? 1 : 0; });
  const double size = team.max(0, order * order, [&](int entry) { return std::fabs(matrix[entry]); });
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    const double off = team.max(0, order * order,
                                [&](int entry) { return on_diagonal(entry) ? 0 : std::fabs(matrix[entry]); });
    team.sync();
    if (!(off > rounding * size)) break;
    // The rotations borrow the eigenvalues' memory. The pair that has no rotation comes first.
    for (JacobiRound step{order, 0, values - 2 * (order % 2)}; step.number < step.rounds(); ++step.number) {
      team.for_each(0, step.pairs(), [&](int pair) { step.choose(pair, matrix); });
      team.sync();
      team.for_each(0, step.pairs() * order, [&](int k) {
        step.rotate(k / order, matrix + k % order, order);
        step.rotate(k / order, vectors + k % order, order);
      });
      team.sync();
      team.for_each(0, step.pairs() * order,
                    [&](int k) { step.rotate(k % step.pairs(), matrix + k / step.pairs() * order, 1); });
      team.sync();
    }
  }
  team.for_each(0, order, [&](int i) { values[i] = matrix[i + i * order]; });
  team.sync();
}

}  // namespace halcone::kernels
