#pragma once

#include <memory>

namespace halcone::kernels {

/// One thread's room for projecting semidefinite blocks up to a given order.
class SemidefiniteProjection {
 public:
  explicit SemidefiniteProjection(int greatest_order);
  SemidefiniteProjection(SemidefiniteProjection&&) noexcept;
  ~SemidefiniteProjection();

  /// A block with an entry that is not finite becomes all NaN.
  void project(double* packed, int order);

 private:
  struct Work;
  std::unique_ptr<Work> work_;
};

}  // namespace halcone::kernels
