// Blocks of a problem's variables and rows, and the affine expressions that a Model is written in.
// Everything here throws InvalidInput if sizes do not agree.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <halcone/error.hpp>
#include <halcone/problem.hpp>

namespace halcone {

/// The entries [start, start + size) of a problem's rows, or of its variables.
struct Block {
  std::int32_t start = 0;
  std::int32_t size = 0;

  /// This block's share of a vector that has an entry for every row, or for every variable: a solution's,
  /// or one that is being filled for an update.
  std::span<double> of(std::vector<double>& whole) const;
  std::span<const double> of(const std::vector<double>& whole) const;
  void of(const std::vector<double>&& whole) const = delete;
};

struct Variables : Block {
  Variables operator[](std::int32_t i) const { return segment(i, 1); }
  Variables segment(std::int32_t first, std::int32_t count) const;
};

/// The vector Ax + b. In a sum, an expression of one entry is repeated to the other's size.
class Affine {
 public:
  // NOLINTBEGIN(google-explicit-constructor): numbers and variables are expressions.
  Affine(double constant = 0) : constants_{constant} {}
  Affine(std::vector<double> constants);
  Affine(const Variables& variables);
  // NOLINTEND(google-explicit-constructor)

  std::int32_t size() const { return static_cast<std::int32_t>(constants_.size()); }

  Affine& operator+=(Affine other);
  Affine& operator-=(Affine other);
  Affine& operator*=(double factor);

 private:
  friend class Model;
  friend Affine operator*(const SparseMatrix& matrix, Affine vector);

  void repeat_to(std::int32_t size);

  std::vector<Triplet> terms_;  ///< A, in any order; those that share a position add up
  std::vector<double> constants_;
};

Affine operator+(Affine left, Affine right);
Affine operator-(Affine left, Affine right);
Affine operator-(Affine vector);
Affine operator*(double factor, Affine vector);
Affine operator*(const SparseMatrix& matrix, Affine vector);

Affine dot(std::span<const double> coefficients, Affine vector);
Affine sum(Affine vector);

}  // namespace halcone
