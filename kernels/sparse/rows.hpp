// A sparse matrix on the host, seen row by row.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/sparse/poll.hpp"

namespace halcone::kernels {

/// Compressed sparse rows that someone else owns. The columns of a matrix are the rows of its transpose.
struct RowsView {
  std::int32_t columns = 0;
  std::span<const std::int64_t> starts;
  std::span<const std::int32_t> indices;
  std::span<const double> values;

  std::int32_t rows() const { return static_cast<std::int32_t>(starts.size()) - 1; }
  std::int64_t length(std::int32_t row) const { return starts[row + 1] - starts[row]; }
};

struct OwnedRows {
  std::int32_t columns = 0;
  std::vector<std::int64_t> starts;
  std::vector<std::int32_t> indices;
  std::vector<double> values;

  RowsView view() const { return {columns, starts, indices, values}; }
};

OwnedRows transpose(const RowsView& matrix, const Poll& poll = never_stop);

}  // namespace halcone::kernels
