#pragma once

#include <halcone/problem.hpp>

namespace halcone {

/// left·middle·right, without entries that cancel. It suits outer factors with short columns, and does not
/// depend on `threads`.
SparseMatrix triple_product(const SparseMatrix& left, const SparseMatrix& middle, const SparseMatrix& right,
                            int threads);

}  // namespace halcone
