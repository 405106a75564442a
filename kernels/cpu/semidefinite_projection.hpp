#pragma once

#include <memory>
#include <optional>

#include "kernels/cones/elementary.hpp"
#include "kernels/cpu/tridiagonal.hpp"

namespace halcone::kernels {

/// The scale that brings a block's largest entry near 1. Returns nothing if there is no more to do: the block
/// is 0, or it had an entry that is not finite and is now all NaN.
std::optional<UnitScale> scale_for_projection(double* packed, int order);

/// The projection of M is 0 + Π(M), and also M + Π(−M). This chooses the form that needs fewer eigenvectors,
/// and returns their number. It leaves the first term in `packed`, and the argument of Π in `tridiagonal`.
int keep_cheaper_side(Tridiagonal& tridiagonal, double* packed);

/// One thread's workspace for projecting semidefinite blocks. It reduces a block to tridiagonal form, and
/// then forms the eigenvectors of only the positive or only the negative eigenvalues, whichever are fewer.
class SemidefiniteProjection {
 public:
  SemidefiniteProjection();
  SemidefiniteProjection(SemidefiniteProjection&&) noexcept;
  ~SemidefiniteProjection();

  /// A block with an entry that is not finite becomes all NaN.
  void project(double* packed, int order);

 private:
  struct Work;
  std::unique_ptr<Work> work_;
};

}  // namespace halcone::kernels
