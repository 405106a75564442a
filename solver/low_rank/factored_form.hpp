// A linear semidefinite program as the low-rank method sees it:
//
//     minimise Σ cost[e]·v[e]   subject to   lower ≤ Av ≤ upper,   where v[e] = Rᵢ·Rⱼ for the entry e = (i,
//     j).
//
// Each *node* i has a row Rᵢ of the factor. A matrix of order n is n nodes, and a scalar that is not negative
// is one. If the cones are on variables, this is the problem itself. If they are on rows, it is the dual
// problem.
#pragma once

#include <memory>
#include <vector>

#include <halcone/problem.hpp>

#include "solver/core/point.hpp"

namespace halcone::low_rank {

class FactoredForm {
 public:
  /// Null unless the objective is linear, and the cones are all sparse semidefinite ones on one side. With
  /// cones on rows, no variable may have two different bounds. The problem must outlive the form.
  static std::unique_ptr<FactoredForm> of(const Problem& problem);

  /// The problem's point, with its duals in the problem's own sense. `factor` has `rank` columns.
  Point to_point(const std::vector<double>& factor, int rank, const std::vector<double>& multipliers) const;

  /// The problem's objective at a point where the form's is `value`.
  double objective_of(double value) const { return objective_constant_ + objective_unit_ * value; }

  std::int32_t entries() const { return static_cast<std::int32_t>(costs.size()); }

  // The data are scaled so that rows of the factor, rows of A and the costs all have a size near 1.
  std::int32_t nodes = 0;
  std::vector<std::int32_t> first_nodes, second_nodes;  ///< of each entry
  std::vector<double> costs;
  SparseMatrix constraints;  ///< a column for each entry
  std::vector<double> lower, upper;

 private:
  /// An entry adds `factor` times its value to a variable, or to a row's multiplier.
  struct Source {
    std::int32_t index;
    double factor;
  };

  explicit FactoredForm(const Problem& problem);
  void add_entry(std::int32_t first, std::int32_t second, Source source, double cost);
  void add_matrices(const Domain& domain, const std::vector<double>& entry_costs);
  void state_primal();
  void state_dual();
  void gather_constraints(const SparseMatrix& by_source, std::vector<Triplet> added);
  void choose_units();

  const Problem* problem_;
  bool is_dual_;
  std::vector<Source> sources_;
  std::vector<double> origin_;  ///< the variables' values where the factor, or the multipliers, are 0
  std::vector<double> node_units_, row_units_;
  double cost_unit_ = 1;
  double objective_unit_ = 1;
  double objective_constant_ = 0;
};

/// The transpose, with its entries in order.
SparseMatrix transposed(const SparseMatrix& matrix);

}  // namespace halcone::low_rank
