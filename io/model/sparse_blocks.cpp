#include "io/model/sparse_blocks.hpp"

#include <algorithm>
#include <utility>

#include "io/model/semidefinite.hpp"

namespace halcone::io {

SparseBlocks::SparseBlocks(std::int32_t scalars, const std::vector<std::int32_t>& orders,
                           std::int32_t sparse_order)
    : scalars_(scalars) {
  std::int64_t start = scalars;
  for (const std::int32_t order : orders) {
    matrices_.push_back({order, std::exchange(start, start + packed_size(order))});
    for (std::int32_t j = 0; order >= sparse_order && j < order; ++j)
      matrices_.back().kept.push_back(packed_index(order, j, j));
  }
  place_matrices();
}

std::int64_t SparseBlocks::Matrix::size() const {
  return kept.empty() ? packed_size(order) : std::ssize(kept);
}

std::int64_t SparseBlocks::size() const {
  return matrices_.empty() ? scalars_ : matrices_.back().start + matrices_.back().size();
}

void SparseBlocks::place_matrices() {
  std::int64_t start = scalars_;
  for (Matrix& matrix : matrices_) matrix.start = std::exchange(start, start + matrix.size());
}

SparseBlocks::Matrix* SparseBlocks::matrix_at(std::int32_t whole_index) {
  const auto after = std::ranges::upper_bound(matrices_, whole_index, {}, &Matrix::whole_start);
  return after == matrices_.begin() ? nullptr : &*(after - 1);
}

void SparseBlocks::renumber(std::initializer_list<Indices> all) {
  if (std::ranges::all_of(matrices_, [](const Matrix& matrix) { return matrix.kept.empty(); })) return;
  const auto for_each_index = [&](const auto& visit) {
    for (const auto& [coordinates, member] : all) {
      for (CoordinateBatch& batch : coordinates) {
        const std::int32_t offset = member == &Triplet::row ? batch.row_offset : batch.column_offset;
        for (Triplet& entry : batch.entries.items) {
          if (Matrix* matrix = matrix_at(entry.*member + offset))
            visit(*matrix, static_cast<std::int32_t>(entry.*member + offset - matrix->whole_start),
                  entry.*member);
        }
        if (batch.entries.items.empty()) continue;
        const auto [first, last] = std::ranges::minmax(batch.entries.items, {}, &Triplet::column);
        batch.first_column = first.column;
        batch.last_column = last.column;
      }
    }
  };
  for_each_index([](Matrix& matrix, std::int32_t in_triangle, std::int32_t&) {
    if (!matrix.kept.empty()) matrix.kept.push_back(in_triangle);
  });
  for (Matrix& matrix : matrices_) {
    std::ranges::sort(matrix.kept);
    matrix.kept.erase(std::unique(matrix.kept.begin(), matrix.kept.end()), matrix.kept.end());
  }
  place_matrices();
  for_each_index([](const Matrix& matrix, std::int32_t in_triangle, std::int32_t& index) {
    const std::int64_t place = matrix.kept.empty()
                                   ? in_triangle
                                   : std::ranges::lower_bound(matrix.kept, in_triangle) - matrix.kept.begin();
    index += static_cast<std::int32_t>(matrix.start + place - matrix.whole_start - in_triangle);
  });
}

void SparseBlocks::add_cones(Domain& domain) const {
  for (const Matrix& matrix : matrices_) {
    Cone cone{ConeKind::semidefinite, static_cast<std::int32_t>(matrix.start),
              static_cast<std::int32_t>(matrix.size())};
    if (!matrix.kept.empty()) {
      cone.kind = ConeKind::sparse_semidefinite;
      cone.weights = static_cast<std::int32_t>(domain.patterns.size());
      MatrixPattern& pattern = domain.patterns.emplace_back(MatrixPattern{matrix.order});
      for (const std::int32_t index : matrix.kept) {
        const auto [row, column] = position_in(static_cast<std::int32_t>(packed_size(matrix.order)), index);
        pattern.rows.push_back(row);
        pattern.columns.push_back(column);
      }
    }
    domain.cones.push_back(cone);
  }
}

}  // namespace halcone::io
