#include "io/model/pages_ahead.hpp"

namespace halcone::io {

void PagesAhead::claim(char* storage, std::size_t used, std::size_t capacity) {
  constexpr std::size_t most_ahead = 8 * huge_page;
  std::unique_lock lock(mutex_);
  const bool moved = storage != storage_;
  const std::size_t page_end = used + bytes_to_huge_page(storage, used);
  storage_ = storage;
  next_ = moved ? page_end : std::max(next_, page_end);
  limit_ = std::min(capacity, used + std::min(used / 2, most_ahead));
  touched_.wait(lock, [&] { return being_touched_.empty() || (storage && *being_touched_.begin() >= used); });
}

void PagesAhead::touch_next() {
  std::unique_lock lock(mutex_);
  if (next_ + huge_page > limit_) return;
  const auto mine = being_touched_.insert(next_).first;
  char* const page = storage_ + next_;
  next_ += huge_page;
  lock.unlock();
  populate(page, huge_page, 1);
  lock.lock();
  being_touched_.erase(mine);
  touched_.notify_one();
}

}  // namespace halcone::io
