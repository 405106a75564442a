// States an MPS file's cones and quadratic rows as cones on rows. The file's own rows and columns keep their
// places, and what is added follows them.
#include <algorithm>
#include <cmath>

#include "io/model/cones.hpp"
#include "io/model/coordinates.hpp"
#include "io/model/memory.hpp"
#include "io/model/square_root.hpp"
#include "io/mps/model.hpp"

namespace halcone::io::mps {
namespace {

std::vector<double> weights_of(const ConeSection& cone) {
  return is_power(*cone.kind) ? std::vector{cone.exponent, 1 - cone.exponent} : std::vector<double>{};
}

/// If `column` is a slack such as our writer adds, the equality row that defines it; otherwise −1.
std::int32_t slack_row(const Problem& problem, std::int32_t column) {
  const SparseMatrix& matrix = problem.constraints;
  const std::int64_t k = matrix.column_starts[column];
  const bool is_slack = problem.column_names[column].starts_with('~') && problem.objective[column] == 0 &&
                        problem.variables.lower[column] == -infinity &&
                        problem.variables.upper[column] == infinity &&
                        matrix.column_starts[column + 1] == k + 1 && matrix.values[k] == -1 &&
                        !std::ranges::binary_search(problem.integers, column) &&
                        problem.quadratic.nonzeros() ==
                            (problem.quadratic.columns ? problem.quadratic.column_starts[column] : 0);
  if (!is_slack) return -1;
  const std::int32_t row = matrix.row_indices[k];
  return problem.rows.lower[row] == problem.rows.upper[row] ? row : -1;
}

/// MPS has cones only on columns, so our writer gives each row of a cone a slack column. This takes such
/// columns away again, from the last one back, and puts their cones on the rows.
void fold_slacks(Model& model) {
  Problem& problem = model.problem;
  std::int32_t columns = problem.variables.size();
  std::int32_t row_limit = problem.rows.size();
  std::size_t kept = model.cones.size();
  for (; kept > 0 && model.cones[kept - 1].kind; --kept) {
    const std::vector<std::int32_t>& members = model.cones[kept - 1].members;
    const auto size = static_cast<std::int32_t>(members.size());
    const std::int32_t first_row = slack_row(problem, members[0]);
    bool folds = first_row >= 0 && first_row <= row_limit - size;
    for (std::int32_t k = 0; k < size && folds; ++k) {
      folds = members[k] == columns - size + k && slack_row(problem, members[k]) == first_row + k;
    }
    if (!folds) break;
    columns -= size;
    row_limit = first_row;
  }
  if (kept == model.cones.size()) return;

  Domain rows;
  for (const ConeSection& cone : std::span(model.cones).subspan(kept)) {
    rows.add_bounded(0, 0, slack_row(problem, cone.members[0]) - rows.size());
    const std::int32_t first = rows.add_cone(*cone.kind, cone.members.size(), weights_of(cone));
    std::fill_n(problem.rows.upper.begin() + first, cone.members.size(), infinity);
  }
  problem.rows.cones = std::move(rows.cones);
  problem.rows.power_weights = std::move(rows.power_weights);
  model.cones.resize(kept);

  for (SparseMatrix* matrix : {&problem.constraints, &problem.quadratic}) {
    if (matrix->columns == 0) continue;
    matrix->columns = columns;
    matrix->column_starts.resize(columns + 1);
    matrix->row_indices.resize(matrix->column_starts.back());
    matrix->values.resize(matrix->column_starts.back());
  }
  problem.quadratic.rows = problem.quadratic.columns;
  for (auto* values : {&problem.objective, &problem.variables.lower, &problem.variables.upper}) {
    values->resize(columns);
  }
  truncate(problem.column_names, columns);
}

class ConeAdder {
 public:
  explicit ConeAdder(Model& model)
      : model_(model), problem_(model.problem), prefix_(unused_prefix(problem_)) {
    if (model.quadratic_rows.empty()) return;
    has_linear_part_.resize(problem_.rows.size());
    for (const std::int32_t row : problem_.constraints.row_indices) has_linear_part_[row] = true;
  }

  /// Members keep their bounds, so the cone goes on copies of them.
  void add(const ConeSection& cone) {
    const std::size_t size = cone.members.size();
    std::int32_t row = cone.kind ? problem_.rows.add_cone(*cone.kind, size, weights_of(cone))
                                 : problem_.rows.add_bounded(0, 0, size);
    for (const std::int32_t column : cone.members) {
      entries_.push_back({row++, column, 1});
      problem_.row_names.push_back(fmt::format("{}cone:{}", prefix_, problem_.column_names[column]));
    }
  }

  void add(QuadraticRow& quadratic) {
    const std::int32_t row = quadratic.row;
    line_ = quadratic.line;
    const double lower = problem_.rows.lower[row];
    const double upper = problem_.rows.upper[row];
    if (std::isinf(lower) && std::isinf(upper)) return;
    if (std::isfinite(lower) && std::isfinite(upper)) {
      fail_at(line_, "quadratic row {} is not convex: it is an equality or has a range",
              model_.quoted_row(row));
    }

    // From here on the row reads: sign·aᵀx + ½ xᵀQx ≤ limit.
    const double sign = std::isfinite(upper) ? 1 : -1;
    const double limit = sign > 0 ? upper : -lower;
    for (Triplet& entry : quadratic.lower_triangle) entry.value *= sign;
    if (const auto root = square_root(quadratic.lower_triangle)) return add_convex(row, *root, sign, limit);
    if (!has_linear_part_[row] && limit <= 0 && add_stated_cone(row, quadratic.lower_triangle, limit)) return;
    fail_at(line_,
            "quadratic row {} is not convex: its matrix is not {} semidefinite, and it is not a second-order "
            "cone "
            "on columns that are bounded below by 0",
            model_.quoted_row(row), sign > 0 ? "positive" : "negative");
  }

  void finish() {
    const std::int32_t columns = problem_.variables.size();
    extend(problem_.constraints, problem_.rows.size(), columns, entries_);
    if (problem_.quadratic.columns > 0) extend(problem_.quadratic, columns, columns, {});
  }

 private:
  std::string name_for(std::int32_t row) const {
    return fmt::format("{}quad:{}", prefix_, problem_.row_names[row]);
  }

  /// Adds a cone for `row` of `leading` entries and then Fx, and returns its first row.
  std::int32_t add_cone(std::int32_t row, ConeKind kind, std::int32_t leading, const SquareRoot& root) {
    require_indexable(std::int64_t{problem_.rows.size()} + leading + root.rows, "rows");
    if (constexpr double unnoticeable = 1e-10; root.shift > unnoticeable) {
      model_.warnings.add(
          line_, "a quadratic row is convex only to within rounding, so its diagonal is enlarged",
          [&] { return fmt::format(": row {}, by {} of itself", model_.quoted_row(row), root.shift); });
    }
    const std::int32_t first = problem_.rows.add_cone(kind, leading + root.rows);
    const std::string name = name_for(row);
    for (std::int32_t k = 0; k < leading + root.rows; ++k)
      problem_.row_names.push_back(fmt::format("{}:{}", name, k));
    for (const Triplet& entry : root.entries)
      entries_.push_back({first + leading + entry.row, entry.column, entry.value});
    return first;
  }

  /// A new column t takes the quadratic part's place in the row, so the row's dual is that of the whole
  /// constraint; then (t/s, s, Fx) in the rotated cone says ½‖Fx‖² ≤ t.
  void add_convex(std::int32_t row, const SquareRoot& root, double sign, double limit) {
    // A first-order method is fastest when the cone's two sides are alike, and t is likely to end near the
    // limit.
    const double size =
        has_linear_part_[row] || limit == 0 ? std::max(std::abs(limit), 1.0) : std::abs(limit);
    const double balance = std::ldexp(1.0, std::max(std::ilogb(size), -60) / 2);

    const std::int32_t column = problem_.variables.add_bounded(0, infinity);
    problem_.objective.push_back(0);
    problem_.column_names.push_back(name_for(row));
    const std::int32_t first = add_cone(row, ConeKind::rotated_second_order, 2, root);
    entries_.push_back({row, column, sign});
    entries_.push_back({first, column, 1 / balance});
    problem_.rows.lower[first + 1] = -balance;
  }

  /// Recognises a convex part that is at most a multiple of t² or of uv, where t, u and v are not negative
  /// and appear nowhere else in the row. The row itself is left empty.
  bool add_stated_cone(std::int32_t row, std::vector<Triplet>& triangle, double limit) {
    std::vector<std::int32_t> squared;  // increasing
    for (const Triplet& entry : triangle) {
      if (entry.row == entry.column && entry.value > 0) squared.push_back(entry.column);
    }
    const auto is_outside = [&](const Triplet& entry) {
      return !std::ranges::binary_search(squared, entry.row) ||
             !std::ranges::binary_search(squared, entry.column);
    };
    if (std::ranges::count_if(triangle, is_outside) != 1) return false;
    const Triplet head = *std::ranges::find_if(triangle, is_outside);
    for (const std::int32_t column : {head.row, head.column}) {
      if (problem_.variables.lower[column] < 0 || std::ranges::binary_search(squared, column)) return false;
    }
    std::erase_if(triangle, is_outside);
    std::optional<SquareRoot> root = square_root(triangle);
    if (head.value > 0 || !root) return false;

    const bool rotated = head.row != head.column;
    root->rows += limit < 0;  // The constant is one more square.
    const std::int32_t first =
        add_cone(row, rotated ? ConeKind::rotated_second_order : ConeKind::second_order, 1 + rotated, *root);
    if (limit < 0) problem_.rows.lower.back() = -std::sqrt(-2 * limit);
    entries_.push_back({first, head.column, std::sqrt(-head.value)});
    if (rotated) entries_.push_back({first + 1, head.row, std::sqrt(-head.value)});
    problem_.rows.lower[row] = -infinity;
    problem_.rows.upper[row] = infinity;
    return true;
  }

  Model& model_;
  Problem& problem_;
  std::string prefix_;
  std::int64_t line_ = 0;  ///< where the current quadratic row's section begins
  std::vector<bool> has_linear_part_;
  std::vector<Triplet> entries_;
};

}  // namespace

void add_cones(Model& model) {
  if (model.quadratic_rows.empty()) fold_slacks(model);
  if (model.cones.empty() && model.quadratic_rows.empty()) return;
  ConeAdder adder(model);
  for (const ConeSection& cone : model.cones) adder.add(cone);
  for (QuadraticRow& row : model.quadratic_rows) adder.add(row);
  adder.finish();
}

}  // namespace halcone::io::mps
