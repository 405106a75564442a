#pragma once

#include <memory>

#include <halcone/kernels/cuda.hpp>

#include "kernels/batch/memory.hpp"

namespace halcone::kernels {

/// A GPU's memory, whose clearing and copying go to a stream.
class StreamMemory : public Memory {
 public:
  /// A null stream stands for the thread's own. Work on the last one must have ended.
  virtual void use(Stream stream) = 0;
  virtual void wait() = 0;
};

/// On the calling thread's current GPU.
std::unique_ptr<StreamMemory> make_cuda_memory(Stream stream);

}  // namespace halcone::kernels
