#include "apps/bench/huge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <halcone/solver.hpp>

#include "apps/common/console.hpp"
#include "instances/random.hpp"
#include "io/model/memory.hpp"
#include "solver/deadline.hpp"

namespace halcone::bench {
namespace {

using apps::print;

/// Minimise cᵀx subject to Ax = b and x ≥ 0. A's rows are cut into equal bands, and each column has one entry
/// at a random place in each band, so any thread can write any column. Given complementary x and s ≥ 0 and
/// any y, b = Ax and c = Aᵀy + s make x optimal.
class PlantedLp {
 public:
  explicit PlantedLp(std::int64_t nonzeros)
      : bands_(std::min(1000, static_cast<int>(std::sqrt(nonzeros) / 8))),
        columns_(static_cast<std::int32_t>((nonzeros + bands_ - 1) / bands_)),
        band_rows_(columns_ / 2 / bands_),
        x_(columns_),
        y_(band_rows_ * bands_) {
    instances::Random random(0);
    for (double& multiplier : y_) multiplier = random.bell();
    for (double& value : x_) value = random.chance(0.1) ? random.uniform(1, 2) : 0;
    fill_columns();
    fill_right_side();
    problem.variables.add_bounded(0, infinity, columns_);
    optimum = std::inner_product(x_.begin(), x_.end(), problem.objective.begin(), 0.0);
  }

  Problem problem;
  double optimum = 0;

 private:
  void fill_columns() {
    const std::int64_t entries = std::int64_t{columns_} * bands_;
    io::require_memory_for_coefficients(entries);
    SparseMatrix& matrix = problem.constraints;
    matrix = {band_rows_ * bands_, columns_, std::vector<std::int64_t>(columns_ + 1)};
    io::assign_large(matrix.row_indices, entries, 0, 0);
    io::assign_large(matrix.values, entries, 0, 0);
    problem.objective.resize(columns_);
#pragma omp parallel for schedule(static)
    for (std::int32_t j = 0; j < columns_; ++j) {
      instances::Random random(j + 1);
      double cost = x_[j] == 0 ? random.uniform(1, 2) : 0;
      std::int64_t k = std::int64_t{j} * bands_;
      for (int band = 0; band < bands_; ++band, ++k) {
        matrix.row_indices[k] = band * band_rows_ + random.below(band_rows_);
        matrix.values[k] = random.uniform(-1, 1) / std::sqrt(bands_);
        cost += matrix.values[k] * y_[matrix.row_indices[k]];
      }
      matrix.column_starts[j + 1] = k;
      problem.objective[j] = cost;
    }
  }

  /// A band's rows belong to one thread, so the sums do not depend on the number of threads.
  void fill_right_side() {
    constexpr int bands_at_once = 32;
    const SparseMatrix& matrix = problem.constraints;
    std::vector<double> right_side(matrix.rows);
#pragma omp parallel for schedule(dynamic)
    for (int first = 0; first < bands_; first += bands_at_once) {
      for (std::int32_t j = 0; j < columns_; ++j) {
        if (x_[j] == 0) continue;
        for (int band = first; band < std::min(first + bands_at_once, bands_); ++band) {
          const std::int64_t k = matrix.column_starts[j] + band;
          right_side[matrix.row_indices[k]] += matrix.values[k] * x_[j];
        }
      }
    }
    problem.rows = {right_side, right_side};
  }

  int bands_;
  std::int32_t columns_;
  std::int32_t band_rows_;
  std::vector<double> x_, y_;
};

void print_figures(std::int64_t iterations, double seconds, const Figures& figures) {
  print(fmt::format("{:>10} {:>10.2f} {:>10.1e} {:>10.1e} {:>10.1e}\n", iterations, seconds,
                    figures.primal_residual, figures.dual_residual, figures.gap));
}

}  // namespace

Status run_huge(const HugeBenchOptions& options) {
  const auto start = Clock::now();
  PlantedLp planted(options.nonzeros);
  const double generating = seconds_since(start);
  const SparseMatrix& matrix = planted.problem.constraints;
  print(fmt::format("{} rows, {} columns, {} nonzeros\n", apps::grouped(matrix.rows),
                    apps::grouped(matrix.columns), apps::grouped(matrix.nonzeros())));
  print(fmt::format("{:>10} {:>10} {:>10} {:>10} {:>10}\n", "iteration", "seconds", "primal", "dual", "gap"));

  Options watched = options.solver;
  watched.on_message = [](Severity, std::string_view message) { apps::print_message("note", message); };
  watched.on_progress = [next = std::int64_t{0}](const Progress& progress) mutable {
    if (progress.iterations < next) return true;
    print_figures(progress.iterations, progress.seconds, progress);
    next = progress.iterations * 3 / 2;
    return true;
  };
  Solver solver(std::move(planted.problem), watched);
  const double validating = seconds_since(start) - generating;
  const Solution solution = solver.solve();

  const Seconds& seconds = solution.seconds;
  print_figures(solution.iterations, seconds.total, solution);
  print(
      fmt::format("{} on {}: objective {:.10g}, planted {:.10g}, relative error {:.1e}\n",
                  to_string(solution.status), solution.device, solution.primal_objective, planted.optimum,
                  std::fabs(solution.primal_objective - planted.optimum) / (1 + std::fabs(planted.optimum))));
  print(
      fmt::format("seconds: generate {:.2f}, validate {:.2f}, presolve {:.2f}, setup {:.2f}, iterate {:.2f}, "
                  "verify {:.2f}\n",
                  generating, validating, seconds.presolve, seconds.setup, seconds.iterate,
                  seconds.total - seconds.presolve - seconds.setup - seconds.iterate));
  return solution.status;
}

}  // namespace halcone::bench
