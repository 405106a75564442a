// Before 3.14, Python ends a daemon thread that wants the GIL during shutdown by unwinding its stack. That
// aborts the process if it passes through nanobind's guards, so ours leave the thread asleep instead.
#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

namespace halcone::python {

/// Calls a function of Python's C interface that may take the GIL.
template <class Function, class... Arguments>
auto call_or_sleep(Function function, Arguments... arguments) noexcept {
  try {
    return function(arguments...);
  } catch (...) {
    while (true) pause();
  }
}

/// Releases the GIL for its scope.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  ~WithoutGil() { call_or_sleep(PyEval_RestoreThread, state_); }

  /// Takes the GIL back for a scope, on the thread that released it.
  class Pause {
   public:
    explicit Pause(const WithoutGil& released) { call_or_sleep(PyEval_RestoreThread, released.state_); }
    Pause(const Pause&) = delete;
    ~Pause() { PyEval_SaveThread(); }
  };

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

}  // namespace halcone::python
