#include "apps/bench/planted_lp.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <halcone/error.hpp>

#include "instances/random.hpp"
#include "io/model/memory.hpp"

namespace halcone::bench {

PlantedLp::PlantedLp(std::int64_t nonzeros, int per_column, int share, int shares)
    : bands_(per_column > 0 ? per_column : std::min(1000, static_cast<int>(std::sqrt(nonzeros) / 8))) {
  const std::int64_t columns = (nonzeros + bands_ - 1) / bands_;
  if (columns < 2 * bands_ || columns >= std::numeric_limits<std::int32_t>::max())
    throw InvalidInput("the columns must number at least twice their entries, and fewer than 2^31");
  all_columns = static_cast<std::int32_t>(columns);
  first_column = static_cast<std::int32_t>(columns * share / shares);
  const std::int64_t end = columns * (share + 1) / shares;

  instances::Random random(0);
  std::vector<double> y(columns / 2 / bands_ * bands_);
  for (double& multiplier : y) multiplier = random.bell();
  std::vector<double> x(end - first_column);
  for (std::int64_t j = 0; j < end; ++j) {
    const double value = random.chance(0.1) ? random.uniform(1, 2) : 0;
    if (j >= first_column) x[j - first_column] = value;
  }
  fill_columns(x, y);
  fill_right_side(x);
  problem.variables.add_bounded(0, infinity, problem.constraints.columns);
  optimum = std::inner_product(x.begin(), x.end(), problem.objective.begin(), 0.0);
}

void PlantedLp::fill_columns(const std::vector<double>& x, const std::vector<double>& y) {
  const auto columns = static_cast<std::int32_t>(x.size());
  const auto band_rows = static_cast<std::int32_t>(y.size()) / bands_;
  const std::int64_t entries = std::int64_t{columns} * bands_;
  io::require_memory_for_coefficients(entries);
  SparseMatrix& matrix = problem.constraints;
  matrix = {band_rows * bands_, columns, std::vector<std::int64_t>(columns + 1)};
  io::assign_large(matrix.row_indices, entries, 0, 0);
  io::assign_large(matrix.values, entries, 0, 0);
  problem.objective.resize(columns);
#pragma omp parallel for schedule(static)
  for (std::int32_t j = 0; j < columns; ++j) {
    instances::Random random(first_column + j + 1);
    double cost = x[j] == 0 ? random.uniform(1, 2) : 0;
    std::int64_t k = std::int64_t{j} * bands_;
    for (int band = 0; band < bands_; ++band, ++k) {
      matrix.row_indices[k] = band * band_rows + random.below(band_rows);
      matrix.values[k] = random.uniform(-1, 1) / std::sqrt(bands_);
      cost += matrix.values[k] * y[matrix.row_indices[k]];
    }
    matrix.column_starts[j + 1] = k;
    problem.objective[j] = cost;
  }
}

/// A band's rows belong to one thread, so the sums do not depend on the number of threads.
void PlantedLp::fill_right_side(const std::vector<double>& x) {
  constexpr int bands_at_once = 32;
  const SparseMatrix& matrix = problem.constraints;
  right_side.resize(matrix.rows);
#pragma omp parallel for schedule(dynamic)
  for (int first = 0; first < bands_; first += bands_at_once) {
    for (std::int32_t j = 0; j < matrix.columns; ++j) {
      if (x[j] == 0) continue;
      for (int band = first; band < std::min(first + bands_at_once, bands_); ++band) {
        const std::int64_t k = matrix.column_starts[j] + band;
        right_side[matrix.row_indices[k]] += matrix.values[k] * x[j];
      }
    }
  }
}

}  // namespace halcone::bench
