#include "solver/core/noise.hpp"

#include <algorithm>
#include <cmath>

#include "solver/core/cone_pooling.hpp"
#include "solver/core/host_loops.hpp"
#include "solver/core/matrix_entry.hpp"

namespace halcone {
namespace {

/// No larger number is ever noise, so that multiplying one row by 1e15 cannot make the others negligible.
constexpr double largest_noise = 1e-10;

/// A number is noise if it is under this share of the numbers beside it.
constexpr double noise_share = 1e-13;

/// A row is faint if every entry is under this share of the largest in its column.
constexpr double faint_share = 1e-12;

/// Its bounds must be smaller still, since a real row of tiny gains, as in radio links, has a tiny bound too.
constexpr double faint_bound_share = 1e-14;

bool may_be_noise(double value) { return value != 0 && std::fabs(value) <= largest_noise; }

/// Takes the largest entry of each row and column of the block.
std::optional<SparseMatrix> without_noise(const SparseMatrix& block, const std::vector<double>& of_rows,
                                          const std::vector<double>& of_columns, int threads) {
  const auto is_noise = [&](std::int32_t i, std::int32_t j, double value) {
    return may_be_noise(value) && std::fabs(value) <= noise_share * std::min(of_rows[i], of_columns[j]);
  };
  const auto has_noise = [&](std::int32_t j) {
    bool found = false;
    for_each_in_column(block, j,
                       [&](std::int32_t i, double value) { found = found || is_noise(i, j, value); });
    return found;
  };
  if (find_first_index(block.columns, threads, has_noise) < 0) return std::nullopt;

  SparseMatrix cleaned{block.rows, block.columns};
  cleaned.row_indices.reserve(block.nonzeros());
  cleaned.values.reserve(block.nonzeros());
  for (std::int32_t j = 0; j < block.columns; ++j) {
    for_each_in_column(block, j, [&](std::int32_t i, double value) {
      if (is_noise(i, j, value)) return;
      cleaned.row_indices.push_back(i);
      cleaned.values.push_back(value);
    });
    cleaned.column_starts.push_back(cleaned.nonzeros());
  }
  return cleaned;
}

std::vector<FaintRow> find_faint_rows(const ProblemView& view, const std::vector<double>& of_rows,
                                      std::vector<double> of_columns) {
  for (double& largest : of_columns) largest = largest > 0 ? 1 / largest : 0;
  const std::vector<double> shares = view.multiply(Operand::constraints, of_columns, Terms::largest);
  const DomainView rows(view.problem.rows, 1);
  std::vector<FaintRow> faint;
  for (std::int32_t i = 0; i < std::ssize(shares); ++i) {
    if (!rows.in_cone(i) && may_be_noise(of_rows[i]) && shares[i] <= faint_share)
      faint.push_back({i, std::min(largest_noise, faint_bound_share * of_rows[i] / shares[i])});
  }
  return faint;
}

double noise_among(const ProblemView& view, std::initializer_list<std::span<const double>> lists) {
  // A number above 1 may be a penalty or a bound that stands for infinity, which says nothing of rounding.
  NormTotals size;
  for (const std::span<const double> values : lists) {
    size.merge(
        reduce_indices<NormTotals>(std::ssize(values), view.threads, [&](std::int64_t k, NormTotals& totals) {
          if (std::isfinite(values[k])) totals.add(std::min(std::fabs(values[k]), 10.0));
        }));
  }
  return 0.1 * noise_share * view.ranks().merged(size).largest;
}

}  // namespace

Noise Noise::find(const ProblemView& view) {
  const std::vector<double>& values = view.block().values;
  const auto is_suspect = [&](std::int64_t k) { return may_be_noise(values[k]); };
  if (!view.ranks().any(find_first_index(std::ssize(values), view.threads, is_suspect) >= 0)) return {};
  const Problem& problem = view.problem;
  const auto largest_entries = [&](Operand operand, const Domain& inputs, const Domain& outputs) {
    return pooled(view.multiply(operand, std::vector<double>(inputs.size(), 1), Terms::largest), outputs);
  };
  const std::vector<double> of_rows = largest_entries(Operand::constraints, problem.variables, problem.rows);
  std::vector<double> of_columns =
      largest_entries(Operand::transposed_constraints, problem.rows, problem.variables);

  // A column of nothing but tiny entries is a variable in tiny units only if its cost is tiny too, and is not
  // noise itself.
  constexpr double usual_cost = 0.1;
  const double cost_noise = noise_in_costs(view);
  for (std::size_t j = 0; j < of_columns.size(); ++j) {
    const double cost = std::fabs(problem.objective[j]);
    if (may_be_noise(of_columns[j]))
      of_columns[j] = std::max(of_columns[j], cost <= cost_noise ? usual_cost : std::min(cost, usual_cost));
  }
  Noise noise{.faint_rows = find_faint_rows(view, of_rows, of_columns)};
  const std::vector<double> of_block_rows = view.spread(Axis::rows, of_rows);
  noise.cleaned =
      without_noise(view.block(), of_block_rows, view.spread(Axis::variables, of_columns), view.threads);
  return noise;
}

std::optional<Domain> Noise::meant(const Domain& rows) const {
  if (faint_rows.empty()) return std::nullopt;
  Domain freed = rows;
  for (const FaintRow& faint : faint_rows) {
    if (!faint.is_void({rows.lower[faint.row], rows.upper[faint.row]})) continue;
    freed.lower[faint.row] = -infinity;
    freed.upper[faint.row] = infinity;
  }
  return freed == rows ? std::nullopt : std::optional(std::move(freed));
}

double noise_in_costs(const ProblemView& view) { return noise_among(view, {view.problem.objective}); }

double noise_in_bounds(const ProblemView& view) {
  const Problem& problem = view.problem;
  return noise_among(
      view, {problem.rows.lower, problem.rows.upper, problem.variables.lower, problem.variables.upper});
}

double noise_in_apex(const Domain& domain, const Cone& cone) {
  NormTotals size;
  for (const double entry : std::span(domain.lower).subspan(cone.start, cone.size)) size.add(entry);
  return std::min(largest_noise, 0.1 * noise_share * size.largest);
}

}  // namespace halcone
