// Models that fit parameters to noisy data.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "instances/families.hpp"

namespace halcone::instances {
namespace {

/// Observations of a sparse linear model, made as its features are added. Sample i has the row
/// first_row + stride·i.
class Samples {
 public:
  Samples(std::int64_t count, std::int32_t first_row, int stride, double noise, Random& random)
      : observed_(count), first_row_(first_row), stride_(stride), random_(random) {
    for (double& value : observed_) value = noise * random.bell();
  }

  std::int64_t row(std::int64_t sample) const { return first_row_ + stride_ * sample; }
  double observed(std::int64_t sample) const { return observed_[sample]; }

  /// Puts a feature that `count` samples have into the open column. Its true weight is 0 unless it `matters`.
  void add_feature(Builder& builder, int count, bool matters) {
    const double weight = matters ? random_.bell() : 0;
    for (const std::int32_t sample : random_.distinct(count, std::ssize(observed_))) {
      const double value = random_.bell();
      builder.entry(row(sample), value);
      observed_[sample] += value * weight;
    }
  }

  /// Makes each sample's row measure its residual.
  void subtract_observations(Domain& rows) const {
    for (std::int64_t i = 0; i < std::ssize(observed_); ++i) rows.lower[row(i)] = observed_[i];
  }

 private:
  std::vector<double> observed_;
  std::int32_t first_row_;
  int stride_;
  Random& random_;
};

/// Adds free weights w that cost ‖w‖₁: each has a second column s, and the rows s − w ≥ 0 and s + w ≥ 0.
void add_penalised_features(Builder& builder, Samples& samples, std::int64_t features, int per_feature,
                            double share_that_matter, Random& random) {
  for (std::int64_t feature = 0; feature < features; ++feature) {
    builder.problem.variables.add_bounded(-infinity, infinity, 2);
    const std::int32_t row = builder.problem.rows.add_bounded(0, infinity, 2);
    samples.add_feature(builder, per_feature, random.chance(share_that_matter));
    builder.entry(row, -1);
    builder.entry(row + 1, 1);
    builder.end_column(0);
    builder.entry(row, 1);
    builder.entry(row + 1, 1);
    builder.end_column(1);
  }
}

}  // namespace

// Minimise ‖Aw − b‖ + λ Σ ‖w_group‖.
Instance group_lasso(std::int64_t groups, Random& random) {
  constexpr int smallest_group = 5, largest_group = 50, per_feature = 10, above_mean_group = 28;
  Builder builder((1 + above_mean_group) * groups, per_feature * above_mean_group * groups);
  Problem& problem = builder.problem;
  const std::int64_t count = 5 * groups;
  const std::int32_t residual = problem.rows.add_cone(ConeKind::second_order, 1 + count);
  Samples samples(count, residual + 1, 1, 0.1, random);

  problem.variables.add_bounded(-infinity, infinity);
  builder.entry(residual, 1);
  builder.end_column(1);
  for (std::int64_t group = 0; group < groups; ++group) {
    const int features = smallest_group + random.below(largest_group - smallest_group + 1);
    const bool matters = random.chance(0.02);
    problem.variables.add_cone(ConeKind::second_order, 1 + features);
    builder.end_column(8 / std::sqrt(count));
    for (int feature = 0; feature < features; ++feature) {
      samples.add_feature(builder, per_feature, matters);
      builder.end_column(0);
    }
  }
  samples.subtract_observations(problem.rows);
  return {builder.finish()};
}

// Minimise the sum of the gradient's lengths, within the noise's distance of a noisy chessboard that wraps.
Instance denoise(std::int64_t side, Random& random) {
  constexpr double noise = 0.1;
  const std::int64_t pixels = side * side;
  Builder builder(2 * pixels, 6 * pixels);
  Domain& rows = builder.problem.rows;
  for (std::int64_t pixel = 0; pixel < pixels; ++pixel) rows.add_cone(ConeKind::second_order, 3);
  const std::int32_t fit = rows.add_cone(ConeKind::second_order, 1 + pixels);
  rows.lower[fit] = -noise * side;
  builder.problem.variables.add_bounded(-infinity, infinity, 2 * pixels);

  for (std::int64_t pixel = 0; pixel < pixels; ++pixel) {
    const std::int64_t x = pixel % side, y = pixel / side;
    const std::int64_t left = y * side + (x + side - 1) % side, above = (pixel + pixels - side) % pixels;
    builder.entry(3 * above + 2, 1);
    builder.entry(3 * left + 1, 1);
    builder.entry(3 * pixel + 1, -1);
    builder.entry(3 * pixel + 2, -1);
    builder.entry(fit + 1 + pixel, 1);
    builder.end_column(0);
    const std::int64_t shade = (8 * x / side + 8 * y / side) % 2;
    rows.lower[fit + 1 + pixel] = shade + noise * random.bell();
  }
  for (std::int64_t pixel = 0; pixel < pixels; ++pixel) {
    builder.entry(3 * pixel, 1);
    builder.end_column(1);
  }
  return {builder.finish()};
}

// Minimise Σ t + ‖w‖₁ with t ≥ log(1 + exp(−label·aᵀw)), which holds when some u has exp(−t) ≤ u and
// exp(−label·aᵀw − t) ≤ 1 − u: two cones, or six rows, for each sample.
Instance logistic(std::int64_t count, Random& random) {
  constexpr int per_feature = 50, stride = 6;
  const std::int64_t features = count / 5;
  Builder builder(2 * (features + count), (per_feature + 4) * features + 4 * count);
  Problem& problem = builder.problem;
  for (std::int64_t cone = 0; cone < 2 * count; ++cone) {
    const std::int32_t row = problem.rows.add_cone(ConeKind::exponential, 3);
    problem.rows.lower[row] = cone % 2 ? -1 : 0;
    problem.rows.lower[row + 1] = -1;
  }
  Samples samples(count, stride - 1, stride, 0.5, random);
  add_penalised_features(builder, samples, features, per_feature, 0.3, random);

  // A label is the sign of its observation, so it is known only now.
  SparseMatrix& matrix = problem.constraints;
  for (std::int64_t k = 0; k < matrix.nonzeros(); ++k) {
    const std::int64_t sample = matrix.row_indices[k] / stride;
    if (sample < count && samples.observed(sample) > 0) matrix.values[k] = -matrix.values[k];
  }
  problem.variables.add_bounded(-infinity, infinity, 2 * count);
  for (std::int64_t row = 0; row < stride * count; row += stride) {
    builder.entry(row, 1);
    builder.entry(row + 3, -1);
    builder.end_column(0);
    builder.entry(row + 2, -1);
    builder.entry(row + 5, -1);
    builder.end_column(1);
  }
  return {builder.finish()};
}

// Minimise Σ t with |aᵀw − b| ≤ t^(2/3) · 1^(1/3).
Instance pnorm(std::int64_t count, Random& random) {
  constexpr int per_feature = 50;
  const std::int64_t features = count / 5;
  Builder builder(count + features, count + per_feature * features);
  Problem& problem = builder.problem;
  problem.variables.add_bounded(-infinity, infinity, count + features);

  const std::vector<double> weights{2, 1};
  for (std::int64_t sample = 0; sample < count; ++sample) {
    const std::int32_t row = problem.rows.add_cone(ConeKind::power, 3, weights);
    problem.rows.lower[row + 1] = -1;
    builder.entry(row, 1);
    builder.end_column(1);
  }
  Samples samples(count, 2, 3, 1, random);
  for (std::int64_t feature = 0; feature < features; ++feature) {
    samples.add_feature(builder, per_feature, true);
    builder.end_column(0);
  }
  samples.subtract_observations(problem.rows);
  return {builder.finish()};
}

// Minimise ½‖r‖² + ‖w‖₁ with Aw − r = b. The residuals r are the first columns.
Instance lasso(std::int64_t count, Random& random) {
  constexpr int per_feature = 10;
  const std::int64_t features = 2 * count;
  Builder builder(count + 2 * features, count + (per_feature + 4) * features);
  Problem& problem = builder.problem;
  problem.rows.add_bounded(0, 0, count);
  problem.variables.add_bounded(-infinity, infinity, count);
  for (std::int64_t sample = 0; sample < count; ++sample) {
    builder.entry(sample, -1);
    builder.end_column(0);
  }
  Samples samples(count, 0, 1, 0.1, random);
  add_penalised_features(builder, samples, features, per_feature, 0.1, random);
  samples.subtract_observations(problem.rows);
  std::copy_n(problem.rows.lower.begin(), count, problem.rows.upper.begin());

  const std::int32_t columns = problem.variables.size();
  SparseMatrix& quadratic = problem.quadratic;
  quadratic = {columns, columns, std::vector<std::int64_t>(columns + 1, count),
               std::vector<std::int32_t>(count), std::vector<double>(count, 1.0)};
  std::iota(quadratic.column_starts.begin(), quadratic.column_starts.begin() + count, 0);
  std::iota(quadratic.row_indices.begin(), quadratic.row_indices.end(), 0);
  return {builder.finish()};
}

}  // namespace halcone::instances
