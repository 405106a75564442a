// What an interior-point method needs of a cone. This runs on the host only.
//
// A barrier works on a pair: a `point` inside its cone and a `dual` inside the dual cone. Which of them is
// the slack and which the multiplier is the caller's choice. The *scaling* is a positive definite H with
// H·point = dual, and a step (Δpoint, Δdual) satisfies Δdual + H·Δpoint = −target.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>

#include <halcone/cone.hpp>

namespace halcone::kernels {

class DenseAlgebra;

/// One cone, and where its barrier does its dense algebra.
struct BarrierRequest {
  int size;
  std::span<const double> weights;  ///< a power cone's, in any unit
  DenseAlgebra& algebra;
};

/// The first entries of a pair, or of a step.
struct ConePair {
  double* point;
  double* dual;
};

/// The positive x with x·(x − value) = mu, which tends to max(value, 0) as `mu` does to 0.
inline double smoothed_positive_part(double value, double mu) {
  const double larger = 0.5 * (std::fabs(value) + std::sqrt(value * value + 4 * mu));
  return value < 0 ? mu / larger : larger;
}

/// How far the product of a slack and its multiplier is from the range around `mu` that counts as central. A
/// large product does little harm, so only part of its excess counts.
inline double stray_from_centre(double product, double mu) {
  return std::min(product - std::clamp(product, 0.1 * mu, 10 * mu), 10 * mu);
}

class Barrier {
 public:
  virtual ~Barrier() = default;

  /// On the central path, the pair's inner product is μ times this.
  virtual int degree() const = 0;

  /// Moves a pair that may be on the boundary to the central path at `mu`, keeping point − dual if it can.
  virtual void centre(ConePair pair, double mu) = 0;

  /// Finds the scaling. Returns false if rounding has put the pair on the boundary. The members below are
  /// about the pair that was last scaled, which must stay as it is.
  virtual bool scale(ConePair pair) = 0;

  virtual void multiply(const double* vector, double* product) = 0;

  /// Writes the lower triangle of H by columns. If `has_sparse_scaling` holds for the cone, it writes three
  /// vectors instead: d, u and v, where H = diag(d) + uuᵀ − vvᵀ.
  virtual void write_scaling(double* entries) = 0;

  /// For a cone that `has_scaling_axes`. Writes a square T by columns, and the diagonal matrix TᵀHT.
  virtual void write_axes(double* /*axes*/, double* /*diagonal*/) {}

  /// The target of a step towards the central path at `mu`. It includes `weight` times the second-order
  /// term of the `predictor`, which must be the step that `longest_step` saw last.
  virtual void aim(ConePair predictor, double weight, double mu, double* target) = 0;

  /// Adds to `target` what would bring the pair's products back near `mu`, after `length` times the `step`.
  /// A cone that has no such corrector leaves it as it is.
  virtual void correct_centrality(ConePair /*step*/, double /*length*/, double /*mu*/, double* /*target*/) {}

  /// The largest multiple of `step`, up to `limit`, that the pair can take.
  virtual double longest_step(ConePair step, double limit) = 0;
};

std::unique_ptr<Barrier> make_barrier(ConeKind kind, const BarrierRequest& request);

/// Whether the cone's scaling is written as a diagonal and two vectors.
bool has_sparse_scaling(const Cone& cone);

/// Whether the cone's barrier can write its scaling along its axes, of which there are at most `most_axes`.
bool has_scaling_axes(const Cone& cone);
inline constexpr int most_axes = 5;

}  // namespace halcone::kernels
