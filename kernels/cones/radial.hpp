// What the second-order cones share: a few leading entries (the heads) bound the 2-norm of the rest (the
// tail), and projection replaces the heads and shrinks the tail by one factor.
#pragma once

#include "kernels/cones/euclidean_norm.hpp"
#include "kernels/cones/team.hpp"

namespace halcone::kernels {

/// How to move a point to its projection.
struct RadialStep {
  double first;   ///< The new first entry.
  double second;  ///< The new second entry, if that is a head.
  double shrink;  ///< The factor on the tail.
  bool inside;    ///< The point is its own projection, so nothing need be written.
};

template <class Vector>
HALCONE_HOST_DEVICE void write_heads(const RadialStep& step, int heads, Vector v) {
  v[0] = step.first;
  if (heads == 2) v[1] = step.second;
}

/// Projects `v` onto a cone whose `shape` gives `heads` and `step(first, second, tail_norm)`, and says
/// whether it moved. The team's earlier writes to `v` must be synchronised; on return every member may read
/// or write any entry.
template <class Shape, class Team, class Vector>
HALCONE_HOST_DEVICE bool project_radially(const Team& team, Vector v, Shape shape = {}) {
  const int size = static_cast<int>(v.size());
  const double tail_norm = euclidean_norm(team, v, shape.heads, size);
  const RadialStep step = shape.step(v[0], v[shape.heads - 1], tail_norm);
  team.sync();
  if (step.inside) return false;

  team.for_each(shape.heads, size, [&](int i) { v[i] = step.shrink * v[i]; });
  team.for_each(0, 1, [&](int) { write_heads(step, shape.heads, v); });
  team.sync();
  return true;
}

}  // namespace halcone::kernels
