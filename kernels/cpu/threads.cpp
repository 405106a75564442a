#include "kernels/cpu/threads.hpp"

#include <omp.h>
#include <pthread.h>

#include <chrono>
#include <condition_variable>
#include <exception>
#include <limits>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "kernels/cpu/machine.hpp"

namespace halcone::kernels {
namespace {

thread_local bool in_parallel_loop = false;

/// Where one thread waits for a condition that another makes true.
class WaitingRoom {
 public:
  /// A waiter that `yields` lets other programs use its core. It may then not get it back for milliseconds.
  explicit WaitingRoom(bool yields) : yields_(yields) {}

  template <class Condition>
  void wait_until(const Condition& holds) {
    // Waking a thread takes about this long, so a shorter wait is spent awake.
    constexpr std::chrono::microseconds patience(200);
    constexpr int looks_between_clocks = 64;
    const auto bedtime = std::chrono::steady_clock::now() + patience;
    do {
      for (int look = 0; look < looks_between_clocks; ++look) {
        if (holds()) return;
#if defined(__x86_64__)
        __builtin_ia32_pause();
#endif
      }
      if (yields_) std::this_thread::yield();
    } while (std::chrono::steady_clock::now() < bedtime);
    std::unique_lock lock(mutex_);
    asleep_ = true;
    bell_.wait(lock, holds);
    asleep_ = false;
  }

  /// Call this after making the condition true.
  void wake() {
    if (!asleep_) return;
    mutex_.lock();  // The sleeper now either waits for the bell, or has yet to look at its condition.
    mutex_.unlock();
    bell_.notify_one();
  }

 private:
  bool yields_;
  std::atomic<bool> asleep_ = false;
  std::mutex mutex_;
  std::condition_variable bell_;
};

/// The shares of a loop that fall to one of its threads: `first`, and then every `stride`-th.
struct Assignment {
  const ShareWork* work = nullptr;
  int first = 0;
  int stride = 1;
  int shares = 0;

  std::exception_ptr carry_out() const noexcept {
    try {
      for (int share = first; share < shares; share += stride) (*work)(share);
      return nullptr;
    } catch (...) {
      return std::current_exception();
    }
  }
};

/// A thread that takes assignments from one owner. It has its own cache lines, since it polls them.
class alignas(128) Worker {
 public:
  Worker() : cores_(allowed_cores()), thread_([this] { serve(); }) {}

  ~Worker() {
    state_ = State::dismissed;
    for_offer_.wake();
    thread_.join();
  }

  void offer(const Assignment& assignment) {
    assignment_ = assignment;
    state_ = State::offered;
    for_offer_.wake();
  }

  /// Carries the assignment out on the calling thread, unless the worker has begun it.
  void stand_in_if_late() {
    if (claim(State::idle)) failure_ = assignment_.carry_out();
  }

  /// Waits for the assignment to end, and returns what it threw.
  std::exception_ptr collect() {
    if (state_ != State::idle) for_end_.wait_until([&] { return state_ == State::idle; });
    return std::exchange(failure_, nullptr);
  }

 private:
  enum class State { idle, offered, working, dismissed };

  bool claim(State next) {
    State expected = State::offered;
    return state_ == expected && state_.compare_exchange_strong(expected, next);
  }

  void serve() {
    in_parallel_loop = true;
    sched_setaffinity(0, sizeof cores_, &cores_);  // OpenMP may have bound our parent to one core.
    while (state_ != State::dismissed) {
      for_offer_.wait_until([&] { return state_ != State::idle; });
      if (!claim(State::working)) continue;
      failure_ = assignment_.carry_out();
      state_ = State::idle;
      for_end_.wake();
    }
  }

  std::atomic<State> state_ = State::idle;
  Assignment assignment_;
  std::exception_ptr failure_;
  WaitingRoom for_offer_{true};  // Nobody waits for a worker that has not begun.
  WaitingRoom for_end_{false};
  cpu_set_t cores_;
  std::thread thread_;
};

/// The workers of one calling thread. They are created when first needed, and end with that thread.
class ThreadPool {
 public:
  ThreadPool() {
    // A child of fork() would have the pool without its threads, so they are dismissed first.
    [[maybe_unused]] static const int registered = pthread_atfork(dismiss_own, nullptr, nullptr);
    own = this;
  }

  ~ThreadPool() {
    own = nullptr;
    // If a callback calls exit() inside a loop, the workers are left to end with the process.
    if (in_parallel_loop) std::ranges::for_each(workers_, [](auto& worker) { (void)worker.release(); });
    in_parallel_loop = true;  // Loops in later destructors then run without the pool.
  }

  std::exception_ptr run(int shares, const ShareWork& work) {
    const int helpers = hire(shares - 1);
    in_parallel_loop = true;
    for (int i = 0; i < helpers; ++i) workers_[i]->offer({&work, i + 1, helpers + 1, shares});
    std::exception_ptr failure = Assignment{&work, 0, helpers + 1, shares}.carry_out();
    for (int i = helpers - 1; i >= 0; --i) workers_[i]->stand_in_if_late();
    for (int i = 0; i < helpers; ++i) {
      if (const std::exception_ptr thrown = workers_[i]->collect(); !failure) failure = thrown;
    }
    in_parallel_loop = false;
    return failure;
  }

 private:
  static void dismiss_own() {
    if (own && !in_parallel_loop) own->workers_.clear();
  }

  /// Returns how many of the `wanted` workers there are.
  int hire(int wanted) {
    try {
      while (std::ssize(workers_) < std::min(wanted, most_workers_))
        workers_.push_back(std::make_unique<Worker>());
    } catch (const std::exception&) {
      // The process is out of threads or of address space. We give some back, since the program needs them
      // too.
      most_workers_ = std::min(static_cast<int>(workers_.size()) / 2, usable_cores() - 1);
      workers_.resize(most_workers_);
    }
    return std::min(wanted, most_workers_);
  }

  static inline thread_local ThreadPool* own = nullptr;
  std::vector<std::unique_ptr<Worker>> workers_;
  int most_workers_ = std::numeric_limits<int>::max();
};

}  // namespace

int resolve_threads(int threads) { return threads > 0 ? threads : usable_cores(); }

void run_shares(int shares, ShareWork work) {
  if (shares <= 1 || in_parallel_loop || omp_in_parallel()) {
    for (int share = 0; share < shares; ++share) work(share);
    return;
  }
  thread_local ThreadPool pool;
  if (const std::exception_ptr failure = pool.run(shares, work)) std::rethrow_exception(failure);
}

}  // namespace halcone::kernels
