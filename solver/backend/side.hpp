// The variables or the rows of a problem, on a device.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "kernels/layout.hpp"
#include "kernels/sparse/rows.hpp"
#include "kernels/sparse/tiling.hpp"
#include "solver/backend/step.hpp"
#include "solver/ranks.hpp"

namespace halcone {

template <class Executor, class T = double>
using ArrayOn = typename Executor::template Array<T>;

template <class Executor, class From, class To>
void copy_on(Executor& executor, std::int64_t size, const From* from, To* to) {
  executor.for_each(size, [=] HALCONE_HOST_DEVICE(std::int64_t i) { to[i] = static_cast<To>(from[i]); });
}

template <class Executor, class T>
void fill_on(Executor& executor, std::int64_t size, T* to, T value) {
  executor.for_each(size, [=] HALCONE_HOST_DEVICE(std::int64_t i) { to[i] = value; });
}

/// Owns what a CompactView shows.
template <class Executor>
class Compact {
 public:
  Compact() = default;
  Compact(Executor& executor, std::span<const double> values)
      : uniform_(std::adjacent_find(values.begin(), values.end(), std::not_equal_to<>()) == values.end()),
        value_(values.empty() ? 0 : values.front()),
        array_(uniform_
                   ? executor.template upload<double>(std::vector<double>(kernels::most_tile_rows, value_))
                   : executor.template upload<double>(values)) {}

  kernels::CompactView view() const { return {array_.data(), uniform_ ? 0 : 1, value_}; }

 private:
  bool uniform_ = true;
  double value_ = 0;
  ArrayOn<Executor> array_;
};

template <class Executor>
struct Side {
  /// `entries` has a row for each of this side's entries. Its points are projected onto `cone_layout`.
  Side(Executor& executor, typename Executor::Matrix& entries, const Domain& side_domain,
       kernels::ConeLayout cone_layout)
      : domain(side_domain),
        layout(cone_layout),
        size(domain.size()),
        size_on_all_ranks(ranks_of(executor).sum(size)),
        cones_on_any_rank(ranks_of(executor).any(!domain.cones.empty())),
        matrix(entries),
        projector(executor.make_projector(layout)),
        state(executor.template zeros<double>(size)),
        anchor(executor.template zeros<double>(size)),
        next(executor.template zeros<double>(size)),
        change(executor.template zeros<double>(size)),
        best(executor.template zeros<double>(size)),
        product(executor.template zeros<double>(size)),
        work(executor.template zeros<double>(size)),
        scale(executor.template zeros<float>(size)) {}

  SideView view() {
    return {state.data(), anchor.data(),  next.data(),  change.data(), product.data(),
            work.data(),  matrix.roles(), scale.data(), lower.view(),  upper.view()};
  }

  const Domain& domain;
  kernels::ConeLayout layout;
  std::int32_t size;
  std::int32_t size_on_all_ranks;
  bool cones_on_any_rank;
  typename Executor::Matrix& matrix;
  typename Executor::Projector projector;
  ArrayOn<Executor> state, anchor, next, change, best, product, work;
  ArrayOn<Executor, float> scale;
  Compact<Executor> lower, upper;
};

inline std::vector<Cone> dual_cones(std::vector<Cone> cones) {
  for (Cone& cone : cones) cone.kind = kernels::dual_kind(cone.kind);
  return cones;
}

inline kernels::RowsView columns_as_rows(const SparseMatrix& matrix) {
  return {matrix.rows, matrix.column_starts, matrix.row_indices, matrix.values};
}

}  // namespace halcone
