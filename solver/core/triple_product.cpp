#include "solver/core/triple_product.hpp"

#include "solver/core/column_assembly.hpp"
#include "solver/core/matrix_entry.hpp"

namespace halcone {

SparseMatrix triple_product(const SparseMatrix& left, const SparseMatrix& middle, const SparseMatrix& right,
                            int threads) {
  const auto fill = [&](std::int32_t j, ColumnEntries& column) {
    for_each_in_column(right, j, [&](std::int32_t k, double of_right) {
      for_each_in_column(middle, k, [&](std::int32_t i, double of_middle) {
        for_each_in_column(left, i, [&](std::int32_t row, double of_left) {
          column.emplace_back(row, of_left * of_middle * of_right);
        });
      });
    });
  };
  return assemble_columns(left.rows, right.columns, {4 * middle.nonzeros(), threads}, fill);
}

}  // namespace halcone
