// Where the low-rank method keeps its vectors and makes its passes.
#pragma once

#include <cstddef>
#include <memory>

#include <halcone/kernels/cuda.hpp>

#include "solver/low_rank/passes.hpp"

namespace halcone::low_rank {

class Processor {
 public:
  virtual ~Processor() = default;

  /// Memory that lasts until `release`.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release() = 0;

  /// Either address may be the host's.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;

  /// Makes a pass over `count` indices. `work` is roughly its nanoseconds on one core. The sums are added in
  /// an order that does not depend on the threads.
  virtual Sums run(Pass pass, const Operands& operands, int count, double work) = 0;
};

std::unique_ptr<Processor> make_cpu_processor(int threads);

/// On the calling thread's current GPU.
std::unique_ptr<Processor> make_cuda_processor(kernels::Stream stream);

}  // namespace halcone::low_rank
