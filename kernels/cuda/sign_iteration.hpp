// Projects semidefinite blocks by matrix products alone, as ½(I + sign M)·M.
#pragma once

#include "kernels/cuda/block_batch.hpp"

namespace halcone::kernels {

/// The products cannot resolve the sign of an eigenvalue below this share of the matrix's norm. The same
/// share of the identity should be added to their result, which keeps even a tiny result inside the cone.
inline constexpr double sign_resolution = 1e-13;

/// Above this order the host waits for the products, and calls poll_long_work.
inline constexpr int greatest_unpolled_gpu_order = 2048;

/// `room` holds four times the batch's entries. The first part is the unpacked blocks, and stays. The second
/// gets their projections. The more a block's measures say that it has changed, the fewer products it gets.
void project_by_signs(const BlockBatch& batch, double* room, cudaStream_t stream);

}  // namespace halcone::kernels
