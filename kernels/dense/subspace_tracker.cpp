#include "kernels/dense/subspace_tracker.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

namespace halcone::kernels {
namespace {

/// Spare vectors follow the eigenvalues that are about to change sign, and speed up the others.
constexpr int spare_vectors = 6;
constexpr int least_spare_vectors = 2;

}  // namespace

MatrixView SubspaceTracker::with_images(double* room, int first, int count) const {
  return {room + std::int64_t{2} * order_ * first, 2 * order_, count, std::int64_t{2} * order_};
}

MatrixView SubspaceTracker::columns(int first, int count) const {
  return with_images(basis_, first, count).block(0, 0, order_, count);
}

MatrixView SubspaceTracker::images(int first, int count) const {
  return with_images(basis_, first, count).block(order_, 0, order_, count);
}

MatrixView SubspaceTracker::uploaded(Combinations& small) {
  block_->upload(small.entries.data(), small_, static_cast<std::size_t>(small.rows) * small.columns);
  return {small_, small.rows, small.columns, small.rows};
}

Combinations SubspaceTracker::overlaps(MatrixView left, MatrixView right) {
  Combinations result(left.columns, right.columns);
  block_->multiply(1, left.transposed(), right, {small_, result.rows, result.columns, result.rows}, false);
  block_->download(small_, result.entries.data(), result.entries.size());
  return result;
}

/// Replaces the basis by its best vectors and their moves. Returns false if too many are wanted.
bool SubspaceTracker::extract_vectors(int basis_size) {
  // In this view a column and its image are neighbours, so one product gives both SᵀS and SᵀMS.
  Combinations both = overlaps(columns(0, basis_size), {basis_, order_, 2 * basis_size, order_});
  const auto every_other = [&](int first) {
    return MatrixView{&both(0, first), basis_size, basis_size, std::int64_t{2} * basis_size};
  };
  RitzPairs pairs = rayleigh_ritz(every_other(0), every_other(1), *host_);
  const int found = static_cast<int>(pairs.values.size());
  wanted_ = static_cast<int>(std::ranges::count_if(pairs.values, [](double value) { return value > 0; }));
  if (found == 0 || wanted_ + least_spare_vectors > most_vectors_) return false;

  const int old_vectors = std::exchange(vectors_, std::min({wanted_ + spare_vectors, most_vectors_, found}));
  moves_ = basis_size > old_vectors ? vectors_ : 0;
  values_.assign(pairs.values.begin(), pairs.values.begin() + vectors_);
  Combinations next(basis_size, vectors_ + moves_);
  for (int j = 0; j < vectors_; ++j) {
    std::copy_n(&pairs.vectors(0, j), basis_size, &next(0, j));
    if (moves_ > 0)
      std::copy_n(&pairs.vectors(old_vectors, j), basis_size - old_vectors, &next(old_vectors, vectors_ + j));
  }
  block_->multiply(1, with_images(basis_, 0, basis_size), uploaded(next),
                   with_images(next_basis_, 0, next.columns), false);
  std::swap(basis_, next_basis_);
  form_residuals();
  return true;
}

void SubspaceTracker::form_residuals() {
  Combinations differences(2 * vectors_, vectors_);
  for (int j = 0; j < vectors_; ++j) {
    differences(2 * j, j) = -values_[j];
    differences(2 * j + 1, j) = 1;
  }
  block_->multiply(1, {basis_, order_, 2 * vectors_, order_}, uploaded(differences),
                   columns(vectors_ + moves_, vectors_), false);
}

/// This bounds the projection's error, whatever the gaps between eigenvalues, unless one has been missed.
double SubspaceTracker::estimate_error() {
  const MatrixView residuals = columns(vectors_ + moves_, wanted_);
  Combinations gram = overlaps(residuals, residuals);
  double squares = 0;
  for (int j = 0; j < wanted_; ++j) squares += 2 * gram(j, j);
  return std::sqrt(squares);
}

bool SubspaceTracker::take_step(MatrixView matrix) {
  const int first = vectors_ + moves_;
  credit_ -= vectors_;
  block_->multiply(sign_, matrix, columns(first, vectors_), images(first, vectors_), false);
  return extract_vectors(first + vectors_);
}

/// The side's part of the matrix, times random vectors, spans the eigenvectors that are wanted. A trace of
/// the random vectors themselves fills the basis up.
bool SubspaceTracker::start_on_side(const TrackedBlock::Unpacked& input, MatrixView projection) {
  constexpr double trace = 1e-13;
  Combinations random(order_, most_vectors_);
  std::mt19937_64 bits(order_);
  for (double& entry : random.entries) entry = 0x1p-63 * static_cast<double>(bits()) - 1;
  block_->upload(random.entries.data(), next_basis_, random.entries.size());
  const MatrixView probes{next_basis_, order_, most_vectors_, order_};
  vectors_ = most_vectors_;
  block_->multiply(1, projection, probes, columns(0, vectors_), false);
  if (sign_ < 0) block_->multiply(-1, input.matrix, probes, columns(0, vectors_), true);
  Combinations identity(vectors_, vectors_);
  for (int j = 0; j < vectors_; ++j) identity(j, j) = 1;
  block_->multiply(trace * input.norm, probes, uploaded(identity), columns(0, vectors_), true);

  // Each pass divides the condition number by about a hundred thousand (Fukaya and others 2020).
  for (int pass = 0; pass < 3; ++pass) {
    const MatrixView skewed = columns(0, vectors_);
    Combinations better = orthonormalising_combinations(overlaps(skewed, skewed).view(), 1e-12);
    std::swap(basis_, next_basis_);
    vectors_ = better.columns;
    block_->multiply(1, skewed, uploaded(better), columns(0, vectors_), false);
  }
  block_->multiply(sign_, input.matrix, columns(0, vectors_), images(0, vectors_), false);
  return extract_vectors(vectors_);
}

bool SubspaceTracker::start(const TrackedBlock::Unpacked& input) {
  constexpr int steps_for_spares = 4;
  const MatrixView projection = block_->project_and_unpack();
  const auto most_columns = std::size_t{3} * most_vectors_;
  const std::size_t basis_room = 2 * most_columns * order_;
  basis_ = block_->lasting_room(2 * basis_room + 2 * most_columns * most_columns);
  next_basis_ = basis_ + basis_room;
  small_ = next_basis_ + basis_room;
  for (const double sign : {1.0, -1.0}) {
    sign_ = sign;
    bool fits = start_on_side(input, projection);
    for (int step = 0; fits && step < steps_for_spares; ++step) fits = take_step(input.matrix);
    credit_ = 20 * most_vectors_;
    if (fits) return true;
  }
  return false;
}

bool SubspaceTracker::follow(const TrackedBlock::Unpacked& input) {
  constexpr int steps_per_direct_projection = 4;
  constexpr double rounding = 1e-14;
  const double tolerance = std::max(error_per_change * input.change, rounding * input.norm);
  credit_ += steps_per_direct_projection * most_vectors_ - vectors_;
  block_->multiply(sign_, input.matrix, columns(0, vectors_), images(0, vectors_), false);
  if (!extract_vectors(vectors_)) return false;
  do {
    if (credit_ < 0 || !take_step(input.matrix)) return false;
  } while (wanted_ + least_spare_vectors > vectors_ || !(estimate_error() <= tolerance));
  return true;
}

void SubspaceTracker::write_result() {
  Combinations roots(wanted_, wanted_);
  for (int j = 0; j < wanted_; ++j) roots(j, j) = std::sqrt(values_[j]);
  const MatrixView factor{next_basis_, order_, wanted_, order_};
  block_->multiply(1, columns(0, wanted_), uploaded(roots), factor, false);
  block_->write_outer_product(factor, sign_ < 0);
}

void SubspaceTracker::project(TrackedBlock& block, bool inside) {
  // A matrix less an approximation of its negative part is only near the cone.
  if (state_ == State::abandoned || (state_ == State::tracking && inside && sign_ < 0))
    return block.project_directly();
  block_ = &block;
  const State before = std::exchange(state_, State::abandoned);
  const TrackedBlock::Unpacked input = block.unpack();
  const bool in_range = input.norm > 1e-50 && input.norm < 1e50;
  if (in_range && before == State::fresh) {
    if (start(input)) state_ = State::tracking;
  } else if (in_range && follow(input)) {
    write_result();
    state_ = State::tracking;
  } else {
    block.project_directly();
  }
}

}  // namespace halcone::kernels
