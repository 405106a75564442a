#include "solver/transform/thin_cones.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "solver/core/entries_by_row.hpp"
#include "solver/core/host_loops.hpp"
#include "solver/core/matrix_entry.hpp"
#include "solver/core/parameters.hpp"

namespace halcone {
namespace {

/// A row's number of entries, and the first two of them.
struct RowStart {
  std::int32_t length = 0;
  std::array<std::int32_t, 2> columns{};
  std::array<double, 2> values{};
};

std::vector<RowStart> row_starts(const SparseMatrix& matrix, int threads) {
  std::vector<RowStart> rows(matrix.rows);
  for_each_entry_by_row(matrix, threads, [&](std::int32_t i, std::int32_t j, double value) {
    RowStart& row = rows[i];
    if (row.length++ >= 2) return;
    row.columns[row.length - 1] = j;
    row.values[row.length - 1] = value;
  });
  return rows;
}

bool may_be_thin(const Cone& cone) {
  return (cone.kind == ConeKind::second_order || cone.kind == ConeKind::rotated_second_order) &&
         cone.size >= 3 && cone.size <= ThinCone::most_entries;
}

/// For a plain cone whose head is p + q, finds the entry that is ±(p − q), and so the rotated cone's heads.
bool pair_heads(const RowStart* rows, ThinCone& thin) {
  const RowStart& head = rows[0];
  for (int k = 1; k < thin.size && head.length == 2; ++k) {
    if (rows[k].length != 2 || rows[k].columns != head.columns) continue;
    const int kept = rows[k].values[0] == head.values[0] ? 0 : 1;
    if (rows[k].values[kept] != head.values[kept] || rows[k].values[1 - kept] != -head.values[1 - kept])
      return false;
    thin.paired = k;
    thin.columns = {head.columns[kept], head.columns[1 - kept]};
    thin.multiples = {std::numbers::sqrt2 * head.values[kept], std::numbers::sqrt2 * head.values[1 - kept]};
    return true;
  }
  return false;
}

/// False unless each entry of the rotated cone is a multiple of one variable, and the heads have two.
bool find_variables(const RowStart* rows, ConeKind kind, ThinCone& thin) {
  if (kind == ConeKind::second_order && !pair_heads(rows, thin)) return false;
  for (int k = thin.paired > 0 ? 2 : 0; k < thin.size; ++k) {
    const RowStart& row = rows[k < 2 ? k : thin.place_of(k)];
    if (row.length > 1) return false;
    thin.columns[k] = row.length == 1 ? row.columns[0] : thin.columns[0];
    thin.multiples[k] = row.values[0];
    if (thin.owner_of(k) == k && !std::isnormal(thin.multiples[k])) return false;
  }
  // An entry that repeats b would differ from it only by a small difference again, so b becomes a.
  for (int k = 2; k < thin.size; ++k) thin.swapped = thin.swapped || thin.owner_of(k) == 1;
  if (thin.swapped) {
    std::swap(thin.columns[0], thin.columns[1]);
    std::swap(thin.multiples[0], thin.multiples[1]);
  }
  return thin.owner_of(1) == 1 && std::isnormal(thin.multiples[0]) && std::isnormal(thin.multiples[1]);
}

/// Fits a vector that starts with 1, by least squares, to the other rows that have a head, an entry of the
/// tail and at most one other variable. False unless they nearly vanish on it, and it is near the cone's
/// boundary.
bool find_ray(const SparseMatrix& matrix, const std::vector<RowStart>& rows, const Cone& cone,
              ThinCone& thin) {
  constexpr int most = ThinCone::most_entries;
  constexpr std::int64_t longest_column = 100;
  using Vector = Eigen::Matrix<double, most, 1>;
  Eigen::Matrix<double, most, most> gram = Eigen::Matrix<double, most, most>::Zero();
  for (int tail = 2; tail < thin.size; ++tail) {
    if (const int owner = thin.owner_of(tail); owner != tail) {
      const Vector same =
          thin.multiples[owner] * Vector::Unit(tail) - thin.multiples[tail] * Vector::Unit(owner);
      gram += same * same.transpose() / same.squaredNorm();
      if (thin.multiples[tail] == 0) continue;
    }
    const std::int64_t begin = matrix.column_starts[thin.columns[tail]];
    const std::int64_t end = matrix.column_starts[thin.columns[tail] + 1];
    if (end - begin > longest_column) return false;
    for (std::int64_t place = begin; place < end; ++place) {
      const std::int32_t i = matrix.row_indices[place];
      if (rows[i].length > thin.size + 1 || (i >= cone.start && i < cone.start + cone.size)) continue;
      Vector row = Vector::Zero();
      for (int k = 0; k < thin.size; ++k) {
        if (thin.owner_of(k) == k) row[k] = thin.coefficient(matrix, i, k) / thin.multiples[k];
      }
      const auto own = (row.array() != 0).count();
      if (row.head<2>().isZero(0) || own < 2 || rows[i].length > own + 1) continue;
      row.stableNormalize();
      gram += row * row.transpose();
    }
  }
  // The small ridge gives 0 to an entry that no row fixes.
  auto normal = gram.bottomRightCorner<most - 1, most - 1>().eval();
  normal.diagonal().array() += 1e-13;
  Vector fitted;
  fitted << 1, -normal.llt().solve(gram.col(0).tail<most - 1>());
  const double squares = fitted.tail<most - 2>().squaredNorm();
  const double slack = Parameters::thin_cone_misfit;
  if (!(fitted.dot(gram * fitted) < slack * slack * gram(0, 0) &&
        std::fabs(2 * fitted[1] - squares) < slack * squares))
    return false;
  thin.ray = {1, squares / 2};
  for (int k = 2; k < thin.size; ++k) thin.ray[k] = fitted[k];
  return true;
}

}  // namespace

double ThinCone::coefficient(const SparseMatrix& matrix, std::int32_t row, int k) const {
  return owner_of(k) == k ? matrix_entry(matrix, row, columns[k]) : 0;
}

std::vector<ThinCone> find_thin_cones(const Problem& problem, int threads) {
  const std::vector<Cone>& cones = problem.rows.cones;
  const double fewest =
      Parameters::least_thin_cone_share * static_cast<double>(cones.size() + problem.variables.cones.size());
  if (static_cast<double>(std::ranges::count_if(cones, may_be_thin)) <= fewest) return {};
  const std::vector<RowStart> rows = row_starts(problem.constraints, threads);
  // Cones of one family come together, so threads take small runs of them as they are free.
  constexpr std::int64_t run = 4096;
  std::vector<std::vector<ThinCone>> of_runs(cones.size() / run + 1);
  kernels::for_each_on_demand(
      std::ssize(of_runs), kernels::resolve_threads(threads), [&](std::int64_t k, int) {
        for (std::int64_t c = k * run; c < std::min<std::int64_t>((k + 1) * run, std::ssize(cones)); ++c) {
          ThinCone thin{static_cast<std::int32_t>(c), cones[c].size};
          if (may_be_thin(cones[c]) && find_variables(&rows[cones[c].start], cones[c].kind, thin) &&
              find_ray(problem.constraints, rows, cones[c], thin))
            of_runs[k].push_back(thin);
        }
      });
  std::vector<ThinCone> found;
  for (const std::vector<ThinCone>& some : of_runs) found.insert(found.end(), some.begin(), some.end());
  if (static_cast<double>(found.size()) <= fewest) found.clear();
  return found;
}

}  // namespace halcone
