#pragma once

#include <cstring>
#include <limits>

#include "kernels/batch/memory.hpp"

namespace halcone::kernels {

/// The host's memory, for plans that either device may run.
class HostMemory final : public Memory {
 public:
  std::size_t free_bytes() const override { return std::numeric_limits<std::size_t>::max(); }

 private:
  void* allocate_zeros(std::size_t bytes) override { return arrays_.emplace_back(bytes).data(); }
  void copy_bytes(const void* from, std::size_t bytes, void* to) override { std::memcpy(to, from, bytes); }

  std::vector<std::vector<std::byte>> arrays_;
};

}  // namespace halcone::kernels
