#pragma once

#include <memory>

#include "kernels/batch/memory.hpp"

namespace halcone::tables {

/// Device memory that is kept from call to call, and is allocated again only when it must grow.
template <class T>
class GrowingArray {
 public:
  /// `make_memory` gives a new kernels::Memory. The contents do not survive growth.
  template <class MakeMemory>
  T* reserve(std::size_t count, const MakeMemory& make_memory) {
    if (count <= array_.size()) return array_.data();
    array_ = {};
    memory_.reset();
    memory_ = make_memory();
    array_ = memory_->zeros<T>(count);
    return array_.data();
  }

 private:
  std::unique_ptr<kernels::Memory> memory_;
  std::span<T> array_;
};

}  // namespace halcone::tables
