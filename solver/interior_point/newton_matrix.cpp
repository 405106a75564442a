#include "solver/interior_point/newton_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/cones/semidefinite_barrier.hpp"
#include "solver/core/parameters.hpp"
#include "solver/interior_point/vectors.hpp"

namespace halcone::interior {

NewtonMatrix::NewtonMatrix(const ScaledProblem& problem, Analysis& analysis, const Barriers& barriers,
                           kernels::DenseAlgebra& algebra)
    : layout_(analysis.layout),
      factorization_(*analysis.factorization),
      barriers_(barriers),
      algebra_(algebra),
      solution_size_(layout_.unknowns()),
      weights_(layout_.unknowns()) {
  layout_.list_entries(problem.quadratic, problem.constraints, positions_, &values_);
  first_scaling_ = values_.size() - static_cast<std::size_t>(layout_.scaling_entries());
  axes_ = ConeAxes(layout_, std::span(positions_).first(first_scaling_).subspan(layout_.unknowns()));
  if (!axes_.empty()) unturned_ = values_;
  slots_.reserve(positions_.size());
  for (const Position position : positions_) slots_.push_back(factorization_.slot(position));
  for (Coupling& coupling : layout_.couplings(problem.constraints)) {
    solution_size_ += coupling.matrix.rows;
    complements_.emplace_back(std::move(coupling));
  }
}

void NewtonMatrix::factor(std::span<const double> diagonal, std::span<const double> regularisation,
                          std::span<double> allowed) {
  std::ranges::copy(unturned_, values_.begin());
  for (std::int32_t k = 0; k < layout_.unknowns(); ++k) values_[k] = layout_.signs[k] * diagonal[k];
  double* scaling = values_.data() + first_scaling_;
  for (std::size_t c = 0; c < layout_.cones.size(); ++c) {
    const ConeBlock& block = layout_.cones[c];
    if (block.eliminated) continue;
    block.turned ? axes_.take(c, *barriers_[c], scaling) : barriers_[c]->write_scaling(scaling);
    for (int extra = 0; extra < 2 && block.first_extra >= 0; ++extra) {
      // An error in this equation reaches the cone's own through the vector that joins them.
      const std::int32_t k = block.first_extra + extra;
      const double* const joining = scaling + std::ptrdiff_t{extra + 1} * block.cone.size;
      const double* const own = &allowed[layout_.unknown_of[block.cone.start]];
      values_[k] = layout_.signs[k];
      allowed[k] = 1e100;
      for (int i = 0; i < block.cone.size; ++i)
        allowed[k] = smaller(allowed[k], own[i] / std::fabs(joining[i]));
    }
    for (const double* const end = scaling + block.scaling_size(); scaling < end; ++scaling)
      *scaling *= block.sign();
  }
  axes_.turn_data(std::span(values_).subspan(layout_.unknowns()));
  axes_.turn_error_bounds(allowed);
  for (std::int32_t k = 0; k < layout_.unknowns(); ++k) weights_[k] = 1 / allowed[k];

  const std::span<double> stored = factorization_.clear();
  for (std::size_t k = 0; k < values_.size(); ++k) stored[slots_[k]] += values_[k];
  for (std::int32_t k = 0; k < layout_.unknowns(); ++k)
    stored[slots_[k]] += layout_.signs[k] * regularisation[k];
  for (const SchurComplement& complement : complements_) {
    const Coupling& coupling = complement.coupling;
    const double sign = -layout_.cones[coupling.cone].sign();
    auto& barrier = static_cast<kernels::SemidefiniteBarrier&>(*barriers_[coupling.cone]);
    complement.form(barrier, algebra_, [&](int j, std::span<const double> column) {
      for (std::size_t i = 0; i < column.size(); ++i)
        stored[factorization_.slot({coupling.unknowns[j + i], coupling.unknowns[j]})] += sign * column[i];
    });
  }
  for (std::int32_t k = 0; k < layout_.unknowns(); ++k)
    stored[slots_[k]] *= 1 + Parameters::relative_regularisation;
  factorization_.factor(algebra_);
  errors_left_ = {};
}

/// The method of generalised conjugate residuals, in the norm of the weights.
std::vector<double> NewtonMatrix::solve(std::vector<double> right_side) {
  std::vector<double>& residual = right_side;
  axes_.turn_right_side(residual);
  for (std::size_t k = 0; k < residual.size(); ++k) residual[k] *= weights_[k];
  std::vector<double> solution(solution_size_);
  std::vector<std::vector<double>> directions, images;
  double squares = dot(residual, residual);
  int slow_rounds = 0;
  for (int round = 0; round < Parameters::most_refinements; ++round) {
    std::vector<double> direction(solution_size_);
    for (std::size_t k = 0; k < residual.size(); ++k) direction[k] = residual[k] / weights_[k];
    factorization_.solve(std::span(direction).first(residual.size()));
    algebra_.count(40 * factorization_.size().entries);

    std::vector<double> image = multiply(direction);
    for (std::size_t k = 0; k < images.size(); ++k) {
      const double overlap = dot(image, images[k]);
      add_multiple(image, -overlap, images[k]);
      add_multiple(direction, -overlap, directions[k]);
    }
    const double length = std::sqrt(dot(image, image));
    if (!is_normal(length)) break;
    // The first solution is taken whole, since it is far more accurate than a least-squares multiple shows.
    const double multiple = round == 0 ? 1 : dot(image, residual) / length / length;
    add_multiple(solution, multiple, direction);
    add_multiple(residual, -multiple, image);
    if (largest_magnitude(residual) <= 1) break;
    const double before = std::exchange(squares, dot(residual, residual));
    if (round == 0) continue;
    if (squares > 0.25 * before && ++slow_rounds >= 2) break;
    images.push_back(times(1 / length, std::move(image)));
    directions.push_back(times(1 / length, std::move(direction)));
  }
  for (std::size_t k = 0; k < residual.size(); ++k) {
    double& left = layout_.signs[k] > 0 ? errors_left_.dual : errors_left_.primal;
    left = larger(left, std::fabs(residual[k]));
  }
  axes_.turn_back(solution);
  return solution;
}

void NewtonMatrix::add_products(const std::vector<double>& values, std::size_t first, std::size_t end,
                                const std::vector<double>& solution, std::vector<double>& sums) const {
  for (std::size_t k = first; k < end;) {
    const std::int32_t column = positions_[k].column;
    const double value = solution[column];
    double sum = 0;
    if (positions_[k].row == column) sum = values[k++] * value;
    for (; k < end && positions_[k].column == column && positions_[k].row != column; ++k) {
      sums[positions_[k].row] += values[k] * value;
      sum += values[k] * solution[positions_[k].row];
    }
    sums[column] += sum;
  }
}

std::vector<double> NewtonMatrix::multiply_by_data(const std::vector<double>& solution) const {
  return multiply_by_data(axes_.empty() ? values_ : unturned_, solution);
}

std::vector<double> NewtonMatrix::multiply_by_data(const std::vector<double>& values,
                                                   const std::vector<double>& solution) const {
  std::vector<double> product(layout_.unknowns());
  add_products(values, layout_.unknowns(), first_scaling_, solution, product);
  const double* image = solution.data() + layout_.unknowns();
  for (const SchurComplement& complement : complements_) {
    complement.coupling.add_transposed(-layout_.cones[complement.coupling.cone].sign(), image, product);
    image += complement.coupling.matrix.rows;
  }
  return product;
}

std::vector<double> NewtonMatrix::multiply(std::vector<double>& solution) const {
  double* image = solution.data() + layout_.unknowns();
  for (const SchurComplement& complement : complements_) {
    barriers_[complement.coupling.cone]->multiply(complement.coupling.multiply(solution).data(), image);
    image += complement.coupling.matrix.rows;
  }
  std::vector<double> product = multiply_by_data(values_, solution);
  add_products(values_, first_scaling_, values_.size(), solution, product);
  for (std::size_t k = 0; k < product.size(); ++k)
    product[k] = weights_[k] * (product[k] + values_[k] * solution[k]);
  return product;
}

}  // namespace halcone::interior
