// Projects the cones of one tile. A tiny cone's cost is its square roots, divisions and unpredictable
// branches, so that part is done for all of a tile's cones at once, one to a vector lane.
#pragma once

#include <array>
#include <span>

#include "kernels/sparse/sweep.hpp"

namespace halcone::kernels {

template <class Shape, ConeKind Kind>
void project_tile_cones(std::span<const TileCone> cones, double* values) {
  std::array<TileCone, most_tile_rows> chosen;
  std::array<double, most_tile_rows> first, second, tail;
  int count = 0;
  for (const TileCone& cone : cones) {
    if (cone.kind != Kind) continue;
    const double* entries = values + cone.start;
    chosen[count] = cone;
    first[count] = entries[0];
    second[count] = entries[Shape::heads - 1];
    tail[count++] = euclidean_norm(SoloTeam{}, entries, Shape::heads, cone.size);
  }
  for (int k = 0; k < count; ++k) {
    const RadialStep step = Shape::step(first[k], second[k], tail[k]);
    first[k] = step.first;
    second[k] = step.second;
    tail[k] = step.shrink;
  }
  for (int k = 0; k < count; ++k) {
    double* entries = values + chosen[k].start;
    write_heads({first[k], second[k]}, Shape::heads, entries);
    for (int i = Shape::heads; i < chosen[k].size; ++i) entries[i] *= tail[k];
  }
}

inline void project_tile(std::span<const TileCone> cones, double* values) {
  project_tile_cones<SecondOrderCone, ConeKind::second_order>(cones, values);
  project_tile_cones<RotatedSecondOrderCone, ConeKind::rotated_second_order>(cones, values);
}

}  // namespace halcone::kernels
