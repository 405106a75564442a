#pragma once

#include <functional>

#include "apps/bench/kernels/batch.hpp"
#include "kernels/cuda/runtime.hpp"

namespace halcone::bench {

/// Times work on `stream()`, between two events.
class Stopwatch {
 public:
  explicit Stopwatch(int repeats) : repeats_(repeats) {}

  static cudaStream_t stream() { return cudaStreamPerThread; }

  template <class T>
  static void copy(T* target, const T* source, std::size_t count) {
    check(cudaMemcpyAsync(target, source, count * sizeof(T), cudaMemcpyDefault, stream()));
  }

  static void wait() { check(cudaStreamSynchronize(stream())); }

  /// The median microseconds for one of `work(0)`, …, `work(calls − 1)`, which follow an untimed `reset`.
  double microseconds(int calls, const std::function<void()>& reset,
                      const std::function<void(int)>& work) const {
    check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeGlobal));
    for (int call = 0; call < calls; ++call) work(call);
    const auto graph =
        own(cudaGraphDestroy, [](cudaGraph_t* made) { return cudaStreamEndCapture(stream(), made); });
    const auto replay = own(cudaGraphExecDestroy, [&](cudaGraphExec_t* made) {
      return cudaGraphInstantiate(made, graph.get(), 0);
    });
    const auto start = own(cudaEventDestroy, cudaEventCreate);
    const auto stop = own(cudaEventDestroy, cudaEventCreate);

    const double seconds = median_seconds(repeats_, [&] {
      reset();
      check(cudaEventRecord(start.get(), stream()));
      // A graph hides the cost of many launches, but would give a large copy to a slower engine.
      calls == 1 ? work(0) : check(cudaGraphLaunch(replay.get(), stream()));
      check(cudaEventRecord(stop.get(), stream()));
      wait();
      float milliseconds = 0;
      check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()));
      return 1e-3 * milliseconds;
    });
    return 1e6 * seconds / calls;
  }

 private:
  static void check(cudaError_t status) { kernels::check(status, "timing kernels"); }

  template <class Handle, class Make>
  static std::unique_ptr<Handle, cudaError_t (*)(Handle*)> own(cudaError_t (*destroy)(Handle*),
                                                               const Make& make) {
    Handle* handle = nullptr;
    check(make(&handle));
    return {handle, destroy};
  }

  int repeats_;
};

}  // namespace halcone::bench
