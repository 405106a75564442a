#include "solver/verify/size_fit.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "solver/core/entries_by_row.hpp"
#include "solver/core/host_loops.hpp"

namespace halcone {
namespace {

/// A fit takes about this many operations at most, unless three rounds take more.
constexpr std::int64_t most_work = 30'000'000;

/// The weight of a stated size that is `misfit` above its fitted one, or NaN if none is stated. A penalty
/// cost or a bound that stands for infinity is far too large, and never too small, so large sizes can be
/// discounted.
double weight_of(double misfit, bool discount) {
  if (std::isnan(misfit)) return 0;
  return discount && misfit > 0 ? 1e-3 : 1;
}

Axis other_side(Axis axis) { return axis == Axis::rows ? Axis::variables : Axis::rows; }

/// Draws the entries of each cone towards their mean, since they share a unit.
void add_cone_links(const Domain& domain, const double* logs, double* result, int threads) {
  for_each_index(std::ssize(domain.cones), threads, [&](std::int64_t c) {
    const Cone& cone = domain.cones[c];
    const double mean = std::accumulate(logs + cone.start, logs + cone.start + cone.size, 0.0) / cone.size;
    for (std::int32_t i = cone.start; i < cone.start + cone.size; ++i) result[i] += logs[i] - mean;
  });
}

/// The logarithm of a magnitude to within 0.01, which is plenty for a floor, in a fraction of std::log's
/// time.
double rough_log(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(std::fabs(value));
  const double fraction = static_cast<double>(bits & ((1ULL << 52) - 1)) * 0x1p-52;
  return std::numbers::ln2 *
         (static_cast<double>(bits >> 52) - 1023 + fraction + 0.346 * fraction * (1 - fraction));
}

}  // namespace

SizeFit::SizeFit(const ProblemView& view, const SparseMatrix& block, const kernels::Poll& poll)
    : view_(view), block_(block), poll_(poll), rows_(view.problem.rows.size()) {
  std::vector<double> row_counts(block.rows), row_logs(block.rows);
  std::vector<double> column_counts(block.columns), column_logs(block.columns);
  for_each_entry_by_row(block, view.threads, [&](std::int32_t i, std::int32_t /*j*/, double entry) {
    if (entry == 0) return;
    ++row_counts[i];
    row_logs[i] += rough_log(entry);
  });
  poll();
  fold_columns(
      block, view.threads, WeightedSum{},
      [](WeightedSum logs, std::int32_t /*i*/, double entry) {
        return entry == 0 ? logs : WeightedSum{logs.sum + rough_log(entry), logs.weight + 1};
      },
      [&](std::int64_t j, WeightedSum logs) {
        column_counts[j] = logs.weight;
        column_logs[j] = -logs.sum;
      });
  counts_ = collected(std::move(row_counts), std::move(column_counts));
  log_sums_ = collected(std::move(row_logs), std::move(column_logs));
  work_ = view.ranks().sum(size() + block.nonzeros());
  for (Values* values : {&stated_, &logs_, &diagonal_, &residual_, &direction_, &image_})
    *values = kernels::polled_zeros<double>(size(), poll);
}

SizeFit::Values SizeFit::collected(std::vector<double> of_rows, std::vector<double> of_columns) const {
  Values all = view_.collect(Axis::rows, Terms::signed_values, std::move(of_rows));
  of_columns = view_.collect(Axis::variables, Terms::signed_values, std::move(of_columns));
  all.insert(all.end(), of_columns.begin(), of_columns.end());
  return all;
}

/// Leaves the product in `image_`.
void SizeFit::apply_normal_matrix(const Values& logs) {
  poll_();
  const int threads = view_.threads;
  const auto subtract_neighbours = [&](const double* of_rows, const double* of_columns, double* row_sums,
                                       double* column_sums) {
    for_each_entry_by_row(block_, threads, [=](std::int32_t i, std::int32_t j, double entry) {
      if (entry != 0) row_sums[i] -= of_columns[j];
    });
    fold_columns(
        block_, threads, 0.0,
        [=](double sum, std::int32_t i, double entry) { return entry != 0 ? sum + of_rows[i] : sum; },
        [=](std::int64_t j, double sum) { column_sums[j] -= sum; });
  };
  for_each_index(size(), threads, [&](std::int64_t k) { image_[k] = diagonal_[k] * logs[k]; });
  if (view_.is_whole()) {
    subtract_neighbours(logs.data(), logs.data() + rows_, image_.data(), image_.data() + rows_);
  } else {
    const auto middle = logs.begin() + static_cast<std::ptrdiff_t>(rows_);
    const std::vector<double> of_rows = view_.spread(Axis::rows, {logs.begin(), middle});
    const std::vector<double> of_columns = view_.spread(Axis::variables, {middle, logs.end()});
    std::vector<double> row_sums(block_.rows), column_sums(block_.columns);
    subtract_neighbours(of_rows.data(), of_columns.data(), row_sums.data(), column_sums.data());
    std::ranges::transform(image_, collected(std::move(row_sums), std::move(column_sums)), image_.begin(),
                           std::plus{});
  }
  add_cone_links(view_.problem.rows, logs.data(), image_.data(), threads);
  add_cone_links(view_.problem.variables, logs.data() + rows_, image_.data() + rows_, threads);
}

/// Moves `logs_` to reduce `residual_`. A floor need only be right to a small factor, so a huge matrix gets
/// few rounds.
void SizeFit::conjugate_gradients() {
  constexpr double accuracy = 0.02;
  const Ranks& ranks = view_.ranks();
  const int threads = view_.threads;

  const std::int64_t rounds = std::clamp<std::int64_t>(most_work / (1 + work_), 3, 300);
  const auto correction = [&](std::int64_t k) { return residual_[k] / (diagonal_[k] + 1); };
  double last_square = infinity;
  for (std::int64_t round = 0; round < rounds; ++round) {
    const NormTotals left =
        ranks.merged(reduce_indices<NormTotals>(size(), threads, [&](std::int64_t k, NormTotals& totals) {
          totals.merge({residual_[k] * correction(k), std::fabs(correction(k))});
        }));
    if (left.largest <= accuracy) break;
    const double momentum = left.squares / std::exchange(last_square, left.squares);
    for_each_index(size(), threads,
                   [&](std::int64_t k) { direction_[k] = correction(k) + momentum * direction_[k]; });
    apply_normal_matrix(direction_);
    const auto curvature = reduce_indices<WeightedSum>(
        size(), threads,
        [&](std::int64_t k, WeightedSum& totals) { totals.sum += image_[k] * direction_[k]; });
    const double step = left.squares / ranks.sum(curvature.sum);
    if (!is_normal(step)) break;
    for_each_index(size(), threads, [&](std::int64_t k) {
      logs_[k] += step * direction_[k];
      residual_[k] -= step * image_[k];
    });
  }
}

/// The shift of all the logarithms together that best fits the stated sizes. Conjugate gradients find this
/// last, so we make it exactly.
void SizeFit::shift_to_fit(bool discount) {
  poll_();
  double shift = 0;
  for (int round = 0; round < (discount ? 4 : 1); ++round) {
    const WeightedSum misfits = view_.ranks().merged(
        reduce_indices<WeightedSum>(size(), view_.threads, [&](std::int64_t k, WeightedSum& totals) {
          const double misfit = stated_[k] - logs_[k];
          if (const double weight = weight_of(misfit - shift, discount); weight > 0)
            totals.merge({weight * misfit, weight});
        }));
    if (misfits.weight > 0) shift = misfits.sum / misfits.weight;
  }
  for_each_index(size(), view_.threads, [&](std::int64_t k) { logs_[k] += shift; });
}

void SizeFit::refit(Axis axis, bool discount) {
  for_each_index(size(), view_.threads, [&](std::int64_t k) {
    const double weight = weight_of(stated_[k] - logs_[k], discount);
    diagonal_[k] = counts_[k] + weight;
    residual_[k] =
        (axis == Axis::rows ? log_sums_[k] : -log_sums_[k]) + (weight > 0 ? weight * stated_[k] : 0);
    // In the first fit the logarithms are all equal, so only the stated sizes pull on them.
    if (!discount) residual_[k] -= weight * logs_[k];
  });
  if (discount) {
    apply_normal_matrix(logs_);
    std::ranges::transform(residual_, image_, residual_.begin(), std::minus{});
  }
  conjugate_gradients();
}

void SizeFit::solve(Axis axis, const std::vector<double>& stated, const std::vector<double>& other_stated,
                    std::vector<double>& sizes, std::vector<double>& other_sizes) {
  const bool of_rows = axis == Axis::rows;
  const auto rows = static_cast<std::int64_t>(rows_);
  for_each_index(size(), view_.threads, [&](std::int64_t k) {
    const double value =
        k < rows ? (of_rows ? stated : other_stated)[k] : (of_rows ? other_stated : stated)[k - rows];
    stated_[k] = is_normal(value) ? rough_log(value) : no_value;
    logs_[k] = 0;
  });
  shift_to_fit(false);
  refit(axis, false);
  shift_to_fit(false);

  const auto far_below_fit = [&] {
    constexpr double decade = 2.3;
    const auto is_far = [&](std::int64_t k) { return stated_[k] < logs_[k] - decade; };
    return view_.ranks().any(find_first_index(size(), view_.threads, is_far) >= 0);
  };
  const int refits = work_ < most_work / 100 ? 3 : 0;
  for (int round = 0; round <= refits && far_below_fit(); ++round) {
    if (round < refits) refit(axis, true);
    shift_to_fit(true);
  }

  for_each_index(size(), view_.threads,
                 [&](std::int64_t k) { logs_[k] = std::exp(std::clamp(logs_[k], -340.0, 340.0)); });
  (of_rows ? sizes : other_sizes).assign(logs_.begin(), logs_.begin() + rows);
  (of_rows ? other_sizes : sizes).assign(logs_.begin() + rows, logs_.end());
}

std::vector<double> SizeFit::largest_terms(Axis axis, std::vector<double> values) const {
  poll_();
  values = view_.spread(axis, std::move(values));
  return view_.collect(other_side(axis), Terms::largest,
                       axis == Axis::rows
                           ? multiply_transposed(block_, values, Terms::largest, view_.threads)
                           : multiply(block_, values, block_.rows, Terms::largest, view_.threads));
}

std::vector<double> SizeFit::largest_quotients(Axis axis, std::vector<double> values) const {
  poll_();
  const bool of_rows = axis == Axis::rows;
  values = view_.spread(other_side(axis), std::move(values));
  std::vector<double> largest(of_rows ? block_.rows : block_.columns);
  const auto with_quotient = [&](double so_far, std::int32_t other, double entry) {
    return entry == 0 ? so_far : larger(so_far, values[other] / std::fabs(entry));
  };
  if (of_rows) {
    for_each_entry_by_row(block_, view_.threads, [&](std::int32_t i, std::int32_t j, double entry) {
      largest[i] = with_quotient(largest[i], j, entry);
    });
  } else {
    fold_columns(block_, view_.threads, 0.0, with_quotient,
                 [&](std::int64_t j, double result) { largest[j] = result; });
  }
  return view_.collect(axis, Terms::largest, std::move(largest));
}

}  // namespace halcone
