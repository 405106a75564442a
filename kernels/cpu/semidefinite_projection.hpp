#pragma once

#include <memory>

namespace halcone::kernels {

/// One thread's room for projecting semidefinite blocks. A block is reduced to tridiagonal form, and only
/// the eigenvectors of whichever sign has fewer are then formed.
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
