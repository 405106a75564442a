#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include <halcone/affine.hpp>
#include <halcone/problem.hpp>

namespace halcone {

/// Builds a Problem from named blocks of variables and of constraints. The entries of a block `x` are called
/// x[0], x[1] and so on, or just `x` if there is one. A call that throws InvalidInput, which names the block,
/// has changed nothing.
///
/// A constraint's constant b moves into its rows' bounds, which is what an update must know: l ≤ Ax + b ≤ u
/// has the bounds l − b and u − b, and Ax + b ∈ K has the lower bound −b.
class Model {
 public:
  /// One number for the whole of a block, or one for each entry.
  class Bound {
   public:
    // NOLINTBEGIN(google-explicit-constructor)
    Bound(double value) : values_{value} {}
    Bound(std::vector<double> values) : values_(std::move(values)) {}
    Bound(std::initializer_list<double> values) : values_(values) {}
    // NOLINTEND(google-explicit-constructor)

   private:
    friend class Model;
    std::vector<double> values_;
  };

  Variables add_variables(const std::string& name, std::int32_t count, const Bound& lower = -infinity,
                          const Bound& upper = infinity);

  /// Variables that together lie in one cone. Power cones and their duals take their `weights`.
  Variables add_cone_variables(const std::string& name, ConeKind kind, std::int32_t count,
                               const std::vector<double>& weights = {});

  /// lower ≤ expression ≤ upper
  Block add_constraints(const std::string& name, const Affine& expression, const Bound& lower,
                        const Bound& upper);

  Block add_equations(const std::string& name, const Affine& expression, const Bound& right_side = 0);

  /// The parts, one after another, lie in one cone: {t, F * x} in a second-order cone is ‖Fx‖ ≤ t.
  Block add_cone(const std::string& name, ConeKind kind, const std::vector<Affine>& parts,
                 const std::vector<double>& weights = {});

  /// For every i, the i-th entries of the parts lie in a cone: {u, 1, t} in exponential cones is
  /// tᵢ ≤ log uᵢ. A part of one entry is in every cone. The rows go cone by cone.
  Block add_elementwise_cones(const std::string& name, ConeKind kind, std::vector<Affine> parts,
                              const std::vector<double>& weights = {});

  /// Sets the sense and the linear part of the objective, which has one entry.
  void minimize(Affine objective);
  void maximize(Affine objective);

  /// Adds ½ xᵀQx to the objective. Q has both triangles.
  void add_quadratic(const Variables& x, const SparseMatrix& q);

  Problem problem() const;

 private:
  Block add_rows(const std::string& name, const Affine& expression, Domain domain);
  void set_objective(Sense sense, Affine objective);
  void require_own(const Affine& expression) const;

  Problem problem_;  ///< but for its objective and matrices
  Affine objective_;
  std::vector<Triplet> constraints_, quadratic_;
  std::unordered_set<std::string> variable_blocks_, row_blocks_;
};

}  // namespace halcone
