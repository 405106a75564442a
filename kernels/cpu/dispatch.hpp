// One binary for every x86-64: a loop is compiled for several instruction sets and chosen at run time.
#pragma once

namespace halcone::kernels {

#if defined(__x86_64__)

inline bool has_avx512() { return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq"); }

template <class Work>
[[gnu::target("avx512f,avx512vl,avx512dq,avx512bw,fma"), gnu::flatten]] void run_avx512(const Work& work) {
  work();
}

template <class Work>
[[gnu::target("avx2,fma"), gnu::flatten]] void run_avx2(const Work& work) {
  work();
}

/// Calls `work`, inlined whole into code for this processor's widest vectors. A parallel loop inside `work`
/// would be compiled for the baseline, so start the loop first and call this from within it.
template <class Work>
void run_vectorised(const Work& work) {
#ifndef __SANITIZE_ADDRESS__  // One more inlined copy of each loop would take long to instrument.
  if (has_avx512()) return run_avx512(work);
#endif
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return run_avx2(work);
  work();
}

#else

inline bool has_avx512() { return false; }

template <class Work>
void run_vectorised(const Work& work) {
  work();
}

#endif

}  // namespace halcone::kernels
