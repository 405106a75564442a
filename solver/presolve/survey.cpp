#include "solver/presolve/survey.hpp"

#include "solver/presolve/fingerprint.hpp"
#include "solver/presolve/workspace.hpp"

namespace halcone::presolving {
namespace {

/// Single precision serves for an estimate, and keeps a row's summary within half a cache line.
struct RowSummary : Fingerprint {
  float least = 0, most = 0;  ///< the ends of the activity
  bool linear = true;
  bool resists_fall = false, resists_rise = false;
  bool equation = false;
  bool has_plain_column = false, has_free_column = false, has_conic_column = false;
};

/// Estimates the cost of lines that repeat an earlier one. Parallel lines have the same hash, so a sample
/// chosen by hash holds either all of a class or none.
class RepeatCounter {
 public:
  void add(const Fingerprint& line) {
    if (line.count > 0 && line.hash % one_in == 0) sample_.emplace_back(line.hash, line.count);
  }

  std::int64_t cost() {
    std::ranges::sort(sample_);
    std::int64_t sum = 0;
    for (std::size_t k = 1; k < sample_.size(); ++k) {
      if (sample_[k] == sample_[k - 1]) sum += one_in * iteration_cost(sample_[k].second, 1);
    }
    return sum;
  }

 private:
  static constexpr std::uint32_t one_in = 16;
  std::vector<std::pair<std::uint32_t, std::int32_t>> sample_;
};

class Survey {
 public:
  Survey(const Problem& problem, Watch& watch)
      : problem_(problem), watch_(watch), rows_(problem.rows.size()) {
    for (std::int32_t i = 0; i < problem.rows.size(); ++i) {
      rows_[i].resists_fall = std::isfinite(problem.rows.lower[i]);
      rows_[i].resists_rise = std::isfinite(problem.rows.upper[i]);
      rows_[i].equation = problem.rows.lower[i] == problem.rows.upper[i];
    }
    for (const Cone& cone : problem.rows.cones) {
      for (RowSummary& row : rows_of(cone)) row.linear = false, row.resists_rise = true;
    }
  }

  std::int64_t removable_cost() {
    const Domain& variables = problem_.variables;
    std::int32_t j = 0;
    for (const Cone& cone : variables.cones) {
      for (; j < cone.start; ++j) survey_linear_column(j);
      bool all_slacks = true;
      for (; j < cone.start + cone.size; ++j) {
        const Range bounds = entry_bounds(cone, variables.power_weights, j - cone.start, variables.lower[j]);
        const ColumnSummary column = scan(j, bounds, true);
        all_slacks &= column.count == 1 && column.in_equation;
      }
      if (all_slacks) cost_ += iteration_cost(cone.size, cone.size);
    }
    for (; j < variables.size(); ++j) survey_linear_column(j);

    for (std::int32_t i = 0; i < problem_.rows.size(); ++i) {
      if (rows_[i].linear) survey_linear_row(i);
    }
    for (const Cone& cone : problem_.rows.cones) {
      if (std::ranges::all_of(rows_of(cone), [](const RowSummary& row) { return is_copy(row); })) {
        cost_ += iteration_cost(cone.size, cone.size);
      }
    }
    return cost_ + repeated_rows_.cost() + repeated_columns_.cost();
  }

 private:
  struct ColumnSummary : Fingerprint {
    bool can_fall = true, can_rise = true, in_equation = false, in_cone_row = false;
  };

  static bool is_copy(const RowSummary& row) {
    return row.count == 1 && !row.has_conic_column && (std::isinf(row.least) || std::isinf(row.most));
  }

  std::span<RowSummary> rows_of(const Cone& cone) { return std::span(rows_).subspan(cone.start, cone.size); }

  bool in_quadratic(std::int32_t j) const {
    const SparseMatrix& q = problem_.quadratic;
    return q.nonzeros() > 0 && q.column_starts[j] < q.column_starts[j + 1];
  }

  ColumnSummary scan(std::int32_t j, Range bounds, bool conic) {
    const SparseMatrix& a = problem_.constraints;
    const bool plain = !conic && !in_quadratic(j), free = plain && bounds.is_free();
    ColumnSummary column;
    watch_.spend(a.column_starts[j + 1] - a.column_starts[j]);
    for (std::int64_t k = a.column_starts[j]; k < a.column_starts[j + 1]; ++k) {
      __builtin_prefetch(&rows_[a.row_indices[std::min(k + 16, a.nonzeros() - 1)]]);
      const double value = a.values[k];
      if (value == 0) continue;
      RowSummary& row = rows_[a.row_indices[k]];
      row.add(j, value);
      const auto from_lower = static_cast<float>(value * bounds.lower);
      const auto from_upper = static_cast<float>(value * bounds.upper);
      row.least += std::min(from_lower, from_upper);
      row.most += std::max(from_lower, from_upper);
      row.has_plain_column |= plain;
      row.has_free_column |= free;
      row.has_conic_column |= conic;

      column.add(a.row_indices[k], value);
      const bool resists[] = {row.resists_fall, row.resists_rise};
      column.can_fall &= !resists[value < 0];
      column.can_rise &= !resists[value > 0];
      column.in_equation |= row.equation;
      column.in_cone_row |= !row.linear;
    }
    return column;
  }

  void survey_linear_column(std::int32_t j) {
    const Range bounds{problem_.variables.lower[j], problem_.variables.upper[j]};
    const ColumnSummary column = scan(j, bounds, false);
    if (in_quadratic(j) && !bounds.is_point()) return;
    const double cost = minimising_sign(problem_) * problem_.objective[j];
    const bool slack = column.count == 1 && !column.in_cone_row &&
                       (column.in_equation || cost == 0 || std::isinf(bounds.end(-cost)));
    if (bounds.is_point() || slack || (column.can_fall && cost >= 0) || (column.can_rise && cost <= 0)) {
      cost_ += iteration_cost(column.count, 1);
    } else {
      repeated_columns_.add(column);
    }
  }

  void survey_linear_row(std::int32_t i) {
    const RowSummary& row = rows_[i];
    const auto lower = static_cast<float>(problem_.rows.lower[i]);
    const auto upper = static_cast<float>(problem_.rows.upper[i]);
    const bool redundant = lower <= row.least && row.most <= upper;
    const bool forcing = !row.has_conic_column && (row.least >= upper || row.most <= lower);
    const bool singleton = row.count == 1 && !row.has_conic_column;
    const bool doubleton =
        row.count == 2 && row.equation && (row.has_conic_column ? row.has_free_column : row.has_plain_column);
    if (redundant || forcing || singleton || doubleton) {
      cost_ += iteration_cost(row.count, doubleton ? 2 : 1);
    } else {
      repeated_rows_.add(row);
    }
  }

  const Problem& problem_;
  Watch& watch_;
  std::vector<RowSummary> rows_;
  RepeatCounter repeated_rows_, repeated_columns_;
  std::int64_t cost_ = 0;
};

}  // namespace

double removable_share(const Problem& problem, Watch& watch) {
  return static_cast<double>(Survey(problem, watch).removable_cost()) /
         static_cast<double>(iteration_cost(problem));
}

}  // namespace halcone::presolving
