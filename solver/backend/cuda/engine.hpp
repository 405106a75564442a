#pragma once

#include "solver/backend/backend.hpp"

namespace halcone {

std::unique_ptr<Backend> make_cuda_engine(const Problem& problem, kernels::ProductPath path,
                                          kernels::Stream stream, int threads);

}  // namespace halcone
