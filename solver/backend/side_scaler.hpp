// The scales of one side. Each pass starts from a positive weight for every entry of both sides, measures the rows
// of the matrix against the other side's weights, and divides.
//
// While scales are being chosen, a side's weights are in its `change` vector and its norms in `product`.
#pragma once

#include <halcone/kernels/norms.hpp>

#include "solver/backend/side.hpp"

namespace halcone {

/// The sums of the square roots of some magnitudes, of themselves, and of their squares.
struct Moments {
  double roots = 0;
  double plain = 0;
  double squares = 0;

  HALCONE_HOST_DEVICE void merge(const Moments& other) {
    roots += other.roots;
    plain += other.plain;
    squares += other.squares;
  }
  double mean(double power, double count) const {
    return power == 2 ? std::sqrt(squares / count) : power == 1 ? plain / count : roots / count * (roots / count);
  }
};

/// One value for each entry, where a cone's entries all see their cone's.
struct PooledView {
  const double* of_entries;
  const double* of_cones;
  const std::int32_t* cone_of;  ///< −1 outside the cones; null if there are none

  HALCONE_HOST_DEVICE double operator()(std::int64_t i) const {
    return cone_of && cone_of[i] >= 0 ? of_cones[cone_of[i]] : of_entries[i];
  }
};

template <class Executor>
struct SideScaler {
  SideScaler(Executor& on, Side<Executor>& scaled)
      : executor(on),
        side(scaled),
        weights(side.change.data()),
        norms(side.product.data()),
        cone_norms(executor.make_norms(segments())),
        cone_of(executor.template upload<std::int32_t>(cone_indices())),
        pooled(executor.template zeros<double>(side.domain.cones.size())),
        base(executor.template zeros<float>(side.size)),
        emphasis(executor.template zeros<float>(side.size)) {}

  std::vector<kernels::Segment> segments() const {
    std::vector<kernels::Segment> result;
    result.reserve(side.domain.cones.size());
    for (const Cone& cone : side.domain.cones) result.push_back({cone.start, cone.size});
    return result;
  }

  std::vector<std::int32_t> cone_indices() const {
    std::vector<std::int32_t> result(side.domain.cones.empty() ? 0 : side.size, -1);
    std::int32_t index = 0;
    for (const Cone& cone : side.domain.cones) std::fill_n(result.begin() + cone.start, cone.size, index++);
    return result;
  }

  /// A cone keeps its shape only if its entries share a scale, so they share one norm of their `norms`.
  PooledView pool(kernels::SegmentNorm norm) {
    if (side.domain.cones.empty()) return {norms};
    executor.norms(cone_norms, norm, norms, pooled.data());
    return {norms, pooled.data(), cone_of.data()};
  }

  template <class Reduction>
  void measure(const SideScaler& other) {
    executor.template reduce_rows<Reduction>(side.matrix, other.weights, norms);
  }

  HALCONE_HOST_DEVICE static double within_float(double scale) { return Interval{1e-30, 1e30}.clamp(scale); }

  /// Makes each weight the reciprocal of the geometric mean of its row's largest and smallest entries.
  void centre(const SideScaler& other) {
    double* reciprocals = side.work.data();
    double* means = norms;
    double* result = weights;
    measure<kernels::LargestMagnitude>(other);
    executor.template reduce_rows<kernels::LargestReciprocal>(side.matrix, other.weights, reciprocals);
    executor.for_each(side.size, [=] HALCONE_HOST_DEVICE(std::int64_t i) {
      if (means[i] > 0) means[i] = std::sqrt(means[i] / reciprocals[i]);
    });
    const PooledView mean = pool(kernels::SegmentNorm::root_mean_square);
    executor.for_each(side.size, [=] HALCONE_HOST_DEVICE(std::int64_t i) {
      if (mean(i) > 0) result[i] = within_float(1 / mean(i));
    });
  }

  /// Divides each weight by the square root of its scaled row's norm.
  void equalise() {
    const PooledView norm = pool(kernels::SegmentNorm::infinity);
    double* result = weights;
    executor.for_each(side.size, [=] HALCONE_HOST_DEVICE(std::int64_t i) {
      if (norm(i) > 0) result[i] = within_float(std::sqrt(result[i] / norm(i)));
    });
  }

  void keep_as_base() {
    copy_on(executor, side.size, weights, base.data());
    fill_on(executor, side.size, emphasis.data(), 1.0F);
  }

  /// Leaves in `norms` how far each entry has moved in this epoch, in units of its base weight.
  void measure_drift() {
    const SideView z = side.view();
    const float* unit = base.data();
    double* moved = norms;
    const auto add = [=] HALCONE_HOST_DEVICE(std::int64_t i, Moments & moments) {
      const double distance = moved[i] = std::fabs(z.next[i] - z.anchor[i]) / unit[i];
      moments.merge({std::sqrt(distance), distance, distance * distance});
    };
    executor.reduce(side.size, add, drift);
  }

  double typical_drift() const { return (*drift).mean(1, side.size); }

  /// Moves the weights towards the distances that `measure_drift` found. The floor lets an entry that has been at
  /// rest start moving again.
  void follow_drift() {
    const double typical = typical_drift();
    const double pace = std::isnormal(typical) ? 0.5 : 0;
    const double floor = 0.01 * (*drift).mean(0.5, side.size);
    const PooledView moved = pool(kernels::SegmentNorm::root_mean_square);
    const float* unit = base.data();
    float* share = emphasis.data();
    double* result = weights;
    executor.for_each(side.size, [=] HALCONE_HOST_DEVICE(std::int64_t i) {
      if (pace > 0) share[i] = static_cast<float>((1 - pace) * share[i] + pace * (moved(i) + floor) / typical);
      result[i] = static_cast<double>(unit[i]) * share[i];
    });
  }

  Executor& executor;
  Side<Executor>& side;
  double* weights;
  double* norms;
  typename Executor::Norms cone_norms;
  ArrayOn<Executor, std::int32_t> cone_of;
  ArrayOn<Executor> pooled;
  ArrayOn<Executor, float> base;      ///< the weights that equilibrate the matrix
  ArrayOn<Executor, float> emphasis;  ///< the factor on them that the iterates have taught
  typename Executor::template Mailbox<Moments> drift;
};

}  // namespace halcone
