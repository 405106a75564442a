// The Jacobian J of the projection onto a cone, for every cone but the semidefinite one.
//
// J is I inside the cone and 0 inside its polar. Elsewhere a point is the sum of its projection p and a
// normal n, and J is 0 along n and (I + C)⁻¹ across it, where C is the boundary's curvature times ‖n‖. Every
// cone here has C = diag(h) − ccᵀ for some h ≥ 0, and C·p = 0 then fixes c. So p, n and h describe J, and
// they still do if each entry is given a scale of its own. J is kept as a factor R with J = RRᵀ, which leads
// to symmetric equations.
//
// A shape's header gives two functions, which every member of the team calls:
//   curve(team, shape, contact)    writes h, and may write p and n more accurately than subtraction gave
//   them;
//                                  it returns false on a flat face, where J is diagonal, 1/(1 + h)
//   depth(team, shape, contact)    for a point inside the cone or its polar, or one that projects onto a flat
//                                  face, roughly its distance from the nearest point where J jumps
#pragma once

#include <cmath>

#include "kernels/cones/euclidean_norm.hpp"

namespace halcone::kernels {

/// How a point meets a cone.
struct Contact {
  const double* point;
  double* projection;
  double* normal;  ///< 0 unless the boundary curves there
  double* curvatures;
  int size;
  const double* exponents;  ///< of a power cone's heads
  int heads;
  double projection_norm = 0;
  double normal_norm = 0;

  /// Sets the normal and the curvatures from the point and its projection. Returns roughly the point's
  /// distance from the nearest one where J jumps.
  template <class Team, class Shape>
  HALCONE_HOST_DEVICE double measure(const Team& team, Shape shape) {
    team.for_each(0, size, [&](int i) { normal[i] = point[i] - projection[i]; });
    team.sync();
    projection_norm = euclidean_norm(team, projection, 0, size);
    normal_norm = euclidean_norm(team, normal, 0, size);
    team.sync();
    const bool inside = projection_norm == 0 || normal_norm == 0;
    if (inside) team.for_each(0, size, [&](int i) { curvatures[i] = projection_norm == 0 ? HUGE_VAL : 0; });
    if (!inside && curve(team, shape, *this)) return std::fmin(projection_norm, normal_norm);
    team.for_each(0, size, [&](int i) { normal[i] = 0; });
    return depth(team, shape, *this);
  }

  /// For the boundary on which the heads' product, with the powers `exponent(i)`, fixes the tail's norm.
  template <class Team, class Exponent>
  HALCONE_HOST_DEVICE void curve_as_product(const Team& team, int head_count, const Exponent& exponent,
                                            double tail_norm, double tail_curvature) const {
    team.for_each(0, size, [&](int i) {
      curvatures[i] = tail_curvature;
      if (i >= head_count) return;
      constexpr double largest_ratio = 1e60;
      const double ratio = std::fmin(tail_norm / projection[i], largest_ratio);
      projection[i] = tail_norm / ratio;
      curvatures[i] *= exponent(i) * square(ratio);
      normal[i] = -curvatures[i] * projection[i];
    });
  }
};

/// R = diag(diagonal)·(I − normal·normalᵀ + bend·bendᵀ), where `normal` is a unit vector or 0, and `bend` is
/// orthogonal to it.
struct JacobianFactor {
  double* diagonal;
  double* normal;
  double* bend;
  int size;

  /// Takes a Contact's curvatures in `diagonal`, its normal in `normal`, and its projection.
  ///
  /// With d = (1 + h)^−½, the `normal` is along d·n, and `bend` is along the part of d·c that is orthogonal
  /// to it. `rest` is 1 less that part's square, written so that nothing cancels.
  template <class Team>
  HALCONE_HOST_DEVICE void form(const Team& team, const double* projection) const {
    const bool curved = team.max(0, size, [&](int i) { return std::fabs(normal[i]); }) > 0;
    const double length_of_ray = curved ? euclidean_norm(team, projection, 0, size) : 1;
    const auto weight = [&](int i) {
      return curved ? diagonal[i] * square(projection[i] / length_of_ray) : 0;
    };
    const double bent = team.sum(0, size, weight);
    const double kept = team.sum(0, size, [&](int i) { return weight(i) / (1 + diagonal[i]); });
    team.sync();
    team.for_each(0, size, [&](int i) {
      const double curvature = diagonal[i];
      diagonal[i] = 1 / std::sqrt(1 + curvature);
      normal[i] *= diagonal[i];
      bend[i] = bent > 0 ? diagonal[i] * curvature * (projection[i] / length_of_ray) / std::sqrt(bent) : 0;
    });
    if (!curved) return;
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

  /// to = S·R·from, or the same with (SR)ᵀ, where S is the diagonal of `scales`. They may be one vector.
  template <class Team>
  HALCONE_HOST_DEVICE void apply(const Team& team, bool transposed, const double* scales, const double* from,
                                 double* to) const {
    const auto given = [&](int i) { return transposed ? scales[i] * diagonal[i] * from[i] : from[i]; };
    const double along_normal = team.sum(0, size, [&](int i) { return normal[i] * given(i); });
    const double along_bend = team.sum(0, size, [&](int i) { return bend[i] * given(i); });
    team.for_each(0, size, [&](int i) {
      const double moved = given(i) - along_normal * normal[i] + along_bend * bend[i];
      to[i] = transposed ? moved : scales[i] * diagonal[i] * moved;
    });
  }
};

}  // namespace halcone::kernels
