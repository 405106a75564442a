// The Jacobian J of the projection onto a cone, for every cone but the semidefinite one.
//
// J is I inside the cone and 0 inside its polar. Elsewhere a point is the sum of its projection p and a
// normal n, and J is 0 along n and (I + C)⁻¹ across it, where C is the boundary's curvature times ‖n‖. Every
// cone here has C = diag(h) − ccᵀ for some h ≥ 0, and C·p = 0 then fixes c. So a shape gives only h, and J is
// kept as a factor R with J = RRᵀ, which leads to symmetric equations.
//
// A shape's header gives two functions, which every member of the team calls:
//   curve(team, shape, split, h)    writes h, and returns false on a flat face, where J is diagonal, 1/(1 +
//   h) depth(team, shape, split)       for a point inside the cone or its polar, or one that projects onto a
//   flat
//                                   face, roughly its distance from the nearest point where J jumps
#pragma once

#include <cmath>

#include "kernels/cones/euclidean_norm.hpp"

namespace halcone::kernels {

/// A point and its projection.
struct ConeSplit {
  const double* point;
  const double* projection;
  int size;
  const double* exponents;  ///< of a power cone's heads
  int heads;
  double projection_norm = 0;
  double normal_norm = 0;

  HALCONE_HOST_DEVICE double normal(int i) const { return point[i] - projection[i]; }
};

/// Gives all of a cone's entries this curvature, within the range that rounding leaves meaningful.
template <class Team>
HALCONE_HOST_DEVICE void curve_evenly(const Team& team, int size, double curvature, double* curvatures) {
  team.for_each(0, size, [&](int i) { curvatures[i] = std::fmin(std::fmax(curvature, 1e-16), 1e16); });
}

/// R = diag(diagonal)·(I − normal·normalᵀ + bend·bendᵀ), where `normal` is a unit vector or 0, and `bend` is
/// orthogonal to it.
struct JacobianFactor {
  double* diagonal;
  double* normal;
  double* bend;
  int size;

  /// Sets the factor at a point. Returns roughly the point's distance from the nearest one where J jumps.
  template <class Team, class Shape>
  HALCONE_HOST_DEVICE double linearise(const Team& team, Shape shape, ConeSplit split) const {
    team.for_each(0, size, [&](int i) { bend[i] = split.normal(i); });
    team.sync();
    split.projection_norm = euclidean_norm(team, split.projection, 0, size);
    split.normal_norm = euclidean_norm(team, bend, 0, size);
    const bool inside = split.projection_norm == 0 || split.normal_norm == 0;
    if (inside)
      team.for_each(0, size, [&](int i) { diagonal[i] = split.projection_norm == 0 ? HUGE_VAL : 0; });
    const bool curved = !inside && curve(team, shape, split, diagonal);
    team.sync();
    if (curved) {
      follow_curvature(team, split);
      return std::fmin(split.projection_norm, split.normal_norm);
    }
    team.for_each(0, size, [&](int i) {
      diagonal[i] = 1 / std::sqrt(1 + diagonal[i]);
      normal[i] = bend[i] = 0;
    });
    return depth(team, shape, split);
  }

  /// to = factor·R·from, or the same with Rᵀ. They may be one vector.
  template <class Team>
  HALCONE_HOST_DEVICE void apply(const Team& team, bool transposed, double factor, const double* from,
                                 double* to) const {
    const auto given = [&](int i) { return transposed ? diagonal[i] * from[i] : from[i]; };
    const double along_normal = team.sum(0, size, [&](int i) { return normal[i] * given(i); });
    const double along_bend = team.sum(0, size, [&](int i) { return bend[i] * given(i); });
    team.for_each(0, size, [&](int i) {
      const double moved = given(i) - along_normal * normal[i] + along_bend * bend[i];
      to[i] = factor * (transposed ? moved : diagonal[i] * moved);
    });
  }

 private:
  /// Takes h in `diagonal`. With d = (1 + h)^−½, the `normal` is along d·n, and `bend` is along the part of
  /// d·c that is orthogonal to it. `rest` is 1 less that part's square, written so that nothing cancels.
  template <class Team>
  HALCONE_HOST_DEVICE void follow_curvature(const Team& team, const ConeSplit& split) const {
    const auto ray = [&](int i) { return split.projection[i] / split.projection_norm; };
    const double bent = team.sum(0, size, [&](int i) { return diagonal[i] * square(ray(i)); });
    const double kept =
        team.sum(0, size, [&](int i) { return diagonal[i] / (1 + diagonal[i]) * square(ray(i)); });
    team.sync();
    team.for_each(0, size, [&](int i) {
      const double curvature = diagonal[i];
      diagonal[i] = 1 / std::sqrt(1 + curvature);
      normal[i] = diagonal[i] * split.normal(i) / split.normal_norm;
      bend[i] = bent > 0 ? diagonal[i] * curvature * ray(i) / std::sqrt(bent) : 0;
    });
    team.sync();
    const double length = euclidean_norm(team, normal, 0, size);
    const double overlap = team.sum(0, size, [&](int i) { return normal[i] / length * bend[i]; });
    const double root_of_rest = bent > 0 ? std::sqrt(kept / bent + square(overlap)) : 1;
    team.sync();
    team.for_each(0, size, [&](int i) {
      normal[i] /= length;
      bend[i] = (bend[i] - overlap * normal[i]) / std::sqrt(root_of_rest * (1 + root_of_rest));
    });
  }
};

}  // namespace halcone::kernels
