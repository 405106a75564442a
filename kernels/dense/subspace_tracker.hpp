// Projects a semidefinite block that changes little between calls, and has few eigenvalues of one sign. It
// keeps their eigenvectors and some spare ones, and improves them by LOBPCG (Knyazev 2001), as Rontsis,
// Goulart and Nakatsukasa (2022) do. It is written once: the host decides, and a device holds all that is
// large.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/dense/rayleigh_ritz.hpp"

namespace halcone::kernels {

/// What a device does for the block at hand. Every view is of the device's memory.
class TrackedBlock {
 public:
  /// The block in full, in a unit that keeps squares of its entries in range.
  struct Unpacked {
    MatrixView matrix;
    double norm;
    double change;  ///< Its distance from the block that was unpacked before.
  };

  virtual ~TrackedBlock() = default;

  virtual Unpacked unpack() = 0;

  /// Projects the block without the tracker.
  virtual void project_directly() = 0;

  /// After `unpack`, projects the block exactly. Returns the result in full, and leaves the unpacked matrix.
  virtual MatrixView project_and_unpack() = 0;

  /// Replaces the block by FFᵀ, or adds that to it. F is in the unit of `unpack`.
  virtual void write_outer_product(MatrixView factor, bool adds) = 0;

  /// Sets C to factor·A·B, or adds that to it.
  virtual void multiply(double factor, MatrixView a, MatrixView b, MatrixView c, bool adds) = 0;

  /// Memory that keeps its contents between projections. The size is always the same.
  virtual double* lasting_room(std::size_t size) = 0;

  virtual void upload(const double* from, double* to, std::size_t size) = 0;
  virtual void download(const double* from, double* to, std::size_t size) = 0;
};

/// An iterate's projection may be wrong by this share of the distance from the last iterate. The errors then
/// fall as fast as the iteration converges.
inline constexpr double error_per_change = 0.3;

class SubspaceTracker {
 public:
  /// With `most_vectors`, tracking should take about as long as a direct projection.
  SubspaceTracker(int order, int most_vectors) : order_(order), most_vectors_(most_vectors) {}

  /// Does what CpuProjector::project_iterate says. The first call is exact. Once tracking has failed or has
  /// cost too much, calls are direct until `forget`.
  void project(TrackedBlock& block, bool inside);

  void forget() { state_ = State::fresh; }

 private:
  enum class State : std::uint8_t { fresh, tracking, abandoned };

  // The basis is the vectors, then their last moves, then their residuals. Each is stored above its image,
  // which is its product with `sign_` times the matrix.
  MatrixView with_images(double* room, int first, int count) const;
  MatrixView columns(int first, int count) const;
  MatrixView images(int first, int count) const;

  MatrixView uploaded(Combinations& small);
  Combinations overlaps(MatrixView left, MatrixView right);

  bool start(const TrackedBlock::Unpacked& input);
  bool start_on_side(const TrackedBlock::Unpacked& input, MatrixView projection);
  bool follow(const TrackedBlock::Unpacked& input);
  bool extract_vectors(int basis_size);
  void form_residuals();
  double estimate_error();
  bool take_step(MatrixView matrix);
  void write_result();

  int order_;
  int most_vectors_;
  State state_ = State::fresh;
  double sign_ = 1;  ///< Of the eigenvalues that are tracked.
  int vectors_ = 0;
  int moves_ = 0;
  int wanted_ = 0;              ///< The vectors that are not spare, which come first.
  int credit_ = 0;              ///< The products with a vector that may still be spent.
  std::vector<double> values_;  ///< The vectors' Ritz values, times `sign_`.

  TrackedBlock* block_ = nullptr;  ///< Of the present call.
  double* basis_ = nullptr;
  double* next_basis_ = nullptr;
  double* small_ = nullptr;
  std::unique_ptr<DenseAlgebra> host_ = std::make_unique<DenseAlgebra>(1, never_stop);
};

}  // namespace halcone::kernels
