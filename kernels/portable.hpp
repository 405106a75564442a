#pragma once

/// Marks mathematics that is written once and compiled for both back ends.
#ifdef __CUDACC__
#define HALCONE_HOST_DEVICE __host__ __device__
#else
#define HALCONE_HOST_DEVICE
#endif
