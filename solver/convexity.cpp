// Decides whether a quadratic objective is convex, by the cheapest test that settles it.
#include <fmt/core.h>

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCholesky>
#include <cmath>

#include <halcone/error.hpp>

#include "kernels/cpu/executor.hpp"
#include "solver/backend/lanczos.hpp"
#include "solver/residuals.hpp"
#include "solver/validate.hpp"

namespace halcone {
namespace {

using Matrix = Eigen::SparseMatrix<double, Eigen::ColMajor, std::int64_t>;

/// With a unit diagonal, each diagonal entry may need this share of its row's sum added: the first for the
/// rounding of arithmetic, and the second for that of files, which hold singular matrices to six digits or
/// so.
constexpr double exact_slack = 1e-11;
constexpr double file_slack = 1e-5;

constexpr std::int64_t most_entries_to_order = 4'000'000;
constexpr double most_operations_to_factorize = 2e9;

[[noreturn]] void refuse(const Problem& problem, const std::string& cause) {
  throw InvalidInput(fmt::format("the quadratic objective is not convex{}: {}",
                                 problem.sense == Sense::maximize ? " once negated, as a maximum needs" : "",
                                 cause));
}

/// The minimised Q, scaled to a diagonal of ones and zeros.
Matrix normalised(const Problem& problem) {
  const SparseMatrix& q = problem.quadratic;
  Matrix matrix(q.rows, q.columns);
  matrix.resizeNonZeros(q.nonzeros());
  std::copy(q.column_starts.begin(), q.column_starts.end(), matrix.outerIndexPtr());
  std::copy(q.row_indices.begin(), q.row_indices.end(), matrix.innerIndexPtr());
  std::copy(q.values.begin(), q.values.end(), matrix.valuePtr());
  matrix *= minimising_sign(problem);

  const Eigen::VectorXd diagonal = matrix.diagonal();
  for (std::int32_t j = 0; j < q.columns; ++j) {
    if (diagonal[j] < 0)
      refuse(problem, fmt::format("the square of {} has the wrong sign", problem.column_name(j)));
  }
  for (std::int32_t j = 0; j < q.columns; ++j) {
    for (Matrix::InnerIterator entry(matrix, j); entry; ++entry) {
      if (entry.value() == 0) continue;
      if (diagonal[j] == 0)
        refuse(problem, fmt::format("{} is in a product but has no square", problem.column_name(j)));
      entry.valueRef() /= std::sqrt(diagonal[j]) * std::sqrt(diagonal[entry.row()]);
    }
  }
  return matrix;
}

/// Walks the elimination tree, and gives up as soon as the count is too high.
bool is_cheap_to_factorize(const Matrix& matrix) {
  std::vector<std::int64_t> parent(matrix.cols(), -1);
  std::vector<std::int64_t> visited_by(matrix.cols(), -1);
  std::vector<double> entries(matrix.cols());
  double operations = 0;
  for (std::int64_t j = 0; j < matrix.cols() && operations <= most_operations_to_factorize; ++j) {
    for (Matrix::InnerIterator entry(matrix, j); entry; ++entry) {
      for (std::int64_t i = entry.row(); i < j && visited_by[i] != j; i = parent[i]) {
        if (parent[i] < 0) parent[i] = j;
        visited_by[i] = j;
        operations += ++entries[i];
      }
    }
  }
  return operations <= most_operations_to_factorize;
}

std::optional<bool> convex_by_cholesky(const Matrix& shifted) {
  if (shifted.nonZeros() > most_entries_to_order) return std::nullopt;
  Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, std::int64_t> order;
  Eigen::AMDOrdering<std::int64_t>()(shifted, order);
  Matrix ordered;
  ordered = shifted.selfadjointView<Eigen::Lower>().twistedBy(order.inverse());
  if (!is_cheap_to_factorize(ordered)) return std::nullopt;
  return Eigen::SimplicialLLT<Matrix, Eigen::Upper, Eigen::NaturalOrdering<std::int64_t>>(ordered).info() ==
         Eigen::Success;
}

/// Looks for a direction of negative curvature. One that is barely negative may be missed.
bool convex_by_lanczos(const Matrix& matrix) {
  kernels::CpuExecutor executor(1);
  const auto size = static_cast<std::int32_t>(matrix.cols());
  const auto negated = [&](const double* from, double* to) {
    Eigen::Map<Eigen::VectorXd>(to, size) =
        -(matrix.transpose() * Eigen::Map<const Eigen::VectorXd>(from, size));
  };
  Eigen::MatrixX3d scratch(size, 3);
  return *largest_eigenvalue(executor, size, negated, {&scratch(0, 0), &scratch(0, 1), &scratch(0, 2)},
                             {1e-3, 0}, Deadline::max()) <= 0;
}

}  // namespace

Convexity validate_convexity(const Problem& problem) {
  if (problem.quadratic.nonzeros() == 0) return Convexity::exact;
  const Matrix matrix = normalised(problem);
  const Eigen::VectorXd row_sums = (matrix.cwiseAbs() * Eigen::VectorXd::Ones(matrix.cols())).cwiseMax(1);
  if (row_sums.maxCoeff() <= 2 + exact_slack) return Convexity::exact;  // The diagonal dominates.

  const auto convex_within = [&](double slack) {
    const Matrix shifted = matrix + Matrix((slack * row_sums).asDiagonal());
    const std::optional<bool> factorized = row_sums.allFinite() ? convex_by_cholesky(shifted) : false;
    return factorized ? *factorized : convex_by_lanczos(shifted);
  };
  if (convex_within(exact_slack)) return Convexity::exact;
  if (!convex_within(file_slack)) refuse(problem, "Q has eigenvalues of both signs");
  return Convexity::nearly;
}

}  // namespace halcone
