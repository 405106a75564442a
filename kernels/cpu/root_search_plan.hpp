#pragma once

#include <cstdint>
#include <vector>

#include "kernels/routes.hpp"

namespace halcone::kernels {

/// Projects a layout's root-search cones, each from its root of the last call.
class CpuRootSearchPlan {
 public:
  CpuRootSearchPlan(const ConeRoutes& routes, int threads);

  void project(double* values);
  void forget();

 private:
  /// A few cones of one kind: the unit of a thread's work.
  struct Shard {
    void (*project)(const SoloCone* cones, int count, double* values, const double* exponents, double* roots);
    std::int32_t begin;
    std::int32_t count;
  };

  std::vector<SoloCone> cones_;
  std::vector<double> exponents_;
  std::vector<double> roots_;
  std::vector<Shard> shards_;
  int threads_;
};

}  // namespace halcone::kernels
