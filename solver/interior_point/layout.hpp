// How the interior-point method sees a problem, and the pattern of its Newton equations.
//
// The *entries* are the variables followed by the rows. Each finite bound, and each entry of a cone, has a
// *pair* of a slack and a multiplier. The equations' *unknowns* are the variables' steps and the negated
// steps of the rows' multipliers, with the matrix
//
//     [ Q + Θ    Aᵀ ]
//     [   A     −Θ  ]
//
// where Θ comes from the pairs. A long second-order cone adds two unknowns, which keep its Θ sparse. A
// semidefinite cone's own unknowns are usually eliminated, which adds a Schur complement to its neighbours'.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <halcone/problem.hpp>

#include "solver/interior_point/linear/factorization.hpp"

namespace halcone::interior {

enum class Role : std::uint8_t {
  unused,    ///< a fixed variable, or a row without bounds
  equation,  ///< a row, whose multiplier is free
  bounded,   ///< It has a pair for each finite bound, and a variable may have none.
  conic,
};

struct Pair {
  std::int32_t entry;
  double sign;  ///< −1 for an upper bound
  double bound;
};

struct ConeBlock {
  Cone cone;  ///< Its start is an entry.
  std::span<const double> weights;
  std::int32_t first_pair = 0;
  bool in_rows = false;
  bool eliminated = false;
  bool turned = false;            ///< Its unknowns lie along the axes of its scaling: see cone_axes.hpp.
  std::int32_t first_extra = -1;  ///< the first of its two further unknowns, if it has them

  /// The sign of its unknowns' pivots.
  double sign() const { return in_rows ? -1 : 1; }

  /// Whether its barrier's point is the slack, and its dual the multiplier, or the other way round.
  bool point_is_slack() const { return in_rows == eliminated; }

  /// How many of the matrix's entries hold its scaling.
  std::int64_t scaling_size() const {
    if (turned) return cone.size;
    return first_extra >= 0 ? 3 * std::int64_t{cone.size} : cone.size * (cone.size + std::int64_t{1}) / 2;
  }
};

/// The entries of A that join an eliminated cone to the unknowns.
struct Coupling {
  std::int32_t cone = 0;
  std::vector<std::int32_t> unknowns;  ///< by falling number of entries
  SparseMatrix matrix;                 ///< a row for each entry of the cone, and a column for each unknown

  // These take vectors with a value for every unknown of the layout.
  std::vector<double> multiply(std::span<const double> values) const;
  void add_transposed(double factor, const double* in_cone, std::span<double> sums) const;
};

struct Layout {
  /// `rows` stands for the problem's. The problem must outlive the layout.
  Layout(const Problem& problem, const Domain& rows);

  std::int32_t entries() const { return static_cast<std::int32_t>(roles.size()); }
  std::int32_t unknowns() const { return static_cast<std::int32_t>(signs.size()); }

  /// Appends the matrix's entries, less the Schur complements: the diagonal, Q, A, and the cones' scalings in
  /// the order that barriers write them. Only those of Q and A have their values. `values` may be null. A is
  /// filled out with zeros, so that the rows, or the columns, of a turned cone all have one pattern.
  void list_entries(const SparseMatrix& quadratic, const SparseMatrix& constraints,
                    std::vector<Position>& positions, std::vector<double>* values) const;

  /// How many of those entries belong to the cones' scalings.
  double scaling_entries() const;

  std::vector<Coupling> couplings(const SparseMatrix& constraints) const;

  /// Whether the Schur complements of these couplings leave little of the matrix sparse.
  bool is_mostly_dense(const std::vector<Coupling>& all_couplings) const;

  std::int32_t variables;
  std::vector<Role> roles;
  std::vector<Pair> pairs;  ///< first those of bounds, by entry with the lower bound first
  std::int32_t bound_pairs = 0;
  std::vector<Pair> equations;
  std::vector<ConeBlock> cones;
  std::vector<std::int32_t> unknown_of;  ///< for each entry; −1 if it is unused or eliminated
  std::vector<double> signs;             ///< of the unknowns' pivots

 private:
  void add_bounds(const Domain& domain, bool in_rows);
  void choose_eliminations(const Problem& problem);
  void choose_turns(const Problem& problem);
  void number_unknowns();
};

}  // namespace halcone::interior
