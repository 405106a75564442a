#pragma once

/// Marks mathematics that is written once and compiled for both back ends.
#ifdef __CUDACC__
#define HALCONE_HOST_DEVICE __host__ __device__
#else
#define HALCONE_HOST_DEVICE
#endif

/// Marks code that tells an executor what to do. That runs on the host, except in the kernel that solves a
/// batch, whose source file defines this first.
#ifndef HALCONE_CONTROL
#define HALCONE_CONTROL
#endif

/// Keeps a large function that many places call from being compiled into each.
#define HALCONE_OUT_OF_LINE __attribute__((noinline))
