// Lets a solve end a projection or a factorization that would outlast its time limit. These are many calls
// deep, behind public interfaces that take no poll, so the poll belongs to the thread.
#pragma once

#include <utility>

#include "kernels/sparse/poll.hpp"

namespace halcone::kernels {

/// What a solve's poll throws when a limit or the caller will wait no longer.
struct WorkAbandoned {};

/// Until the end of its scope, long work on this thread calls `poll`, which may end that work by throwing.
/// What the work was writing is then undefined.
class PollScope {
 public:
  /// `poll` must outlive it. Null turns polling off.
  explicit PollScope(const Poll* poll) : outer_(std::exchange(current, poll)) {}
  PollScope(const PollScope&) = delete;
  ~PollScope() { current = outer_; }

 private:
  friend void poll_long_work();
  static inline thread_local const Poll* current = nullptr;
  const Poll* outer_;
};

/// Work that takes over a tenth of a second calls this about that often, and shorter work never does.
inline void poll_long_work() {
  if (PollScope::current) (*PollScope::current)();
}

}  // namespace halcone::kernels
