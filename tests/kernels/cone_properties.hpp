// Seeded properties that a projector must have, on either back end.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include <halcone/cone.hpp>

namespace halcone::test {

struct ConeLayout {
  std::vector<Cone> cones;
  PowerWeights weights;
  int length = 0;

  /// Appends `count` cones, each after a gap of one entry.
  void add(ConeKind kind, int size, int count, const std::vector<double>& cone_weights = {});
  void add_semidefinite(int order, int count) { add(ConeKind::semidefinite, order * (order + 1) / 2, count); }
};

/// A projector of vectors in host memory.
struct AnyProjector {
  std::function<std::vector<double>(std::vector<double>)> project;
  std::function<void()> forget;
};

using MakeProjector = std::function<AnyProjector(const ConeLayout&)>;

/// `count` cones of each of several shapes.
ConeLayout exponential_layout(int count);
ConeLayout power_layout(int count);

/// Some cones of every kind.
ConeLayout mixed_layout(int count);

/// Normal entries.
std::vector<double> random_point(const ConeLayout& layout, unsigned seed);

/// Moreau's conditions, for entries from 1e-12 to 1e12, on and near the boundaries of the cone and its polar,
/// inside each, and at the apex.
void check_moreau(const MakeProjector& make, const ConeLayout& layout);

/// Scaling a point by 2^±900 scales its projection.
void check_extreme_scales(const MakeProjector& make, const ConeLayout& layout);

/// Over `steps` points that draw together, earlier calls change results only by rounding, and not at all
/// after `forget`.
void check_warm_starts(const MakeProjector& make, const ConeLayout& layout, int steps);

/// A NaN or an infinity touches neither another cone nor a later call.
void check_non_finite(const MakeProjector& make, const ConeLayout& layout);

/// Two calls, the second warm, give what a CpuProjector does.
void check_against_cpu(const MakeProjector& make, const ConeLayout& layout);

/// The examples of docs/cones.md.
void check_known_projections(const MakeProjector& make);

}  // namespace halcone::test
