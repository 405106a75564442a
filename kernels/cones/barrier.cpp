#include "kernels/cones/barrier.hpp"

#include "kernels/cones/list.hpp"

namespace halcone::kernels {

std::unique_ptr<Barrier> make_barrier(ConeKind kind, const BarrierRequest& request) {
  std::unique_ptr<Barrier> barrier;
  for_each_cone_kind([&](auto shape, const ConeFacts& facts) {
    if (facts.kind == kind) barrier = decltype(shape)::make_barrier(request);
  });
  return barrier;
}

bool has_sparse_scaling(const Cone& cone) {
  bool sparse = false;
  for_each_cone_kind([&]<class Shape>(Shape, const ConeFacts& facts) {
    if constexpr (requires { Shape::has_sparse_scaling(cone.size); }) {
      if (facts.kind == cone.kind) sparse = Shape::has_sparse_scaling(cone.size);
    }
  });
  return sparse;
}

bool has_scaling_axes(const Cone& cone) {
  return (cone.kind == ConeKind::second_order || cone.kind == ConeKind::rotated_second_order) &&
         cone.size >= 2 && cone.size <= most_axes;
}

}  // namespace halcone::kernels
