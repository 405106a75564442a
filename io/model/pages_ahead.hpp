#pragma once

#include <condition_variable>
#include <mutex>
#include <set>

#include "io/model/memory.hpp"

namespace halcone::io {

/// Lets other threads fault in the pages just ahead of the one thread that appends to an array.
class PagesAhead {
 public:
  /// For the appending thread: like io::make_room, and the `count` items are then its own to write.
  template <class Array>
  void make_room(Array& array, std::size_t count, double growth) {
    if (array.size() + count > array.capacity()) claim(nullptr, 0, 0);
    io::make_room(array, count, growth);
    // One item more, for a string's terminator.
    constexpr std::size_t item = sizeof(*array.data());
    claim(reinterpret_cast<char*>(array.data()), (array.size() + count + 1) * item, array.capacity() * item);
  }

  /// For any other thread, while the array lives.
  void touch_next();

 private:
  /// Waits until no other thread is in the first `used` bytes of `storage`, nor in any former storage.
  void claim(char* storage, std::size_t used, std::size_t capacity);

  std::mutex mutex_;
  std::condition_variable touched_;
  char* storage_ = nullptr;
  std::size_t next_ = 0;  ///< The bytes from here to `limit_` are free to be touched.
  std::size_t limit_ = 0;
  std::set<std::size_t> being_touched_;
};

}  // namespace halcone::io
