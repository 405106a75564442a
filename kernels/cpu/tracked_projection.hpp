#pragma once

#include <functional>
#include <vector>

#include "kernels/dense/subspace_tracker.hpp"

namespace halcone::kernels {

/// Below this order a direct projection is too quick for tracking to pay.
inline constexpr int least_cpu_tracked_order = 200;

/// A SubspaceTracker, with what the CPU holds and does for it.
class TrackedProjection final : private TrackedBlock {
 public:
  explicit TrackedProjection(int order);

  /// `directly` must project `packed` exactly.
  void project(double* packed, bool inside, DenseAlgebra& algebra, const std::function<void()>& directly);
  void forget();

 private:
  Unpacked unpack() override;
  void project_directly() override { (*directly_)(); }
  MatrixView project_and_unpack() override;
  void write_outer_product(MatrixView factor, bool adds) override;
  void multiply(double factor, MatrixView a, MatrixView b, MatrixView c, bool adds) override;
  double* lasting_room(std::size_t size) override;
  void upload(const double* from, double* to, std::size_t size) override;
  void download(const double* from, double* to, std::size_t size) override { upload(from, to, size); }

  Unpacked unpack_over(std::vector<double>& entries);

  int order_;
  SubspaceTracker tracker_;
  double unit_ = 0;  ///< It is chosen at the first call after `forget`.
  std::vector<double> matrix_, projection_, room_;

  // These are the present call's.
  double* packed_ = nullptr;
  DenseAlgebra* algebra_ = nullptr;
  const std::function<void()>* directly_ = nullptr;
};

}  // namespace halcone::kernels
