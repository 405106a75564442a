// Chordal decomposition: each sparse semidefinite cone becomes a whole cone for each of its cliques.
//
// An entry that a clique shares with its parent gets a *link*, with the coefficient 1 in the parent and −1 in
// the clique. For a cone on rows a link is a free variable, so the cliques' matrices add up to the sparse
// one. For a cone on variables it is an equation, so they agree, and the whole matrix can then be completed.
#pragma once

#include "solver/elimination/clique_tree.hpp"
#include "solver/transform/chordal/matrix_transform.hpp"

namespace halcone::chordal {

class Decomposition final : public MatrixTransform {
 public:
  Decomposition(const Problem& source, int threads);

  Point apply(const Point& point) const override;
  bool splits_matrices() const override { return true; }

 private:
  struct SplitCone {
    bool in_rows;
    Cone cone;
    elimination::CliqueTree tree;
    std::vector<std::int32_t> starts;       ///< of each clique's cone
    std::vector<std::int32_t> first_links;  ///< of each clique, on the other side

    std::int32_t index(std::int32_t clique, int row, int column) const;

    /// Calls `visit(clique, index in it, index in its parent)` for each link, from the root down.
    template <class Visit>
    void for_each_link(const Visit& visit) const;
  };

  void add_links(SplitCone& split, std::vector<Triplet>& entries);
  void fill_cliques(const SplitCone& split, const HeldVector& held, const MatrixFactor& factor,
                    std::vector<double>& values) const;
  void fill_links(const SplitCone& split, const Point& point, std::vector<double>& values) const;
  std::vector<double> undo_side(const HeldVector& held, FactorReader& factors,
                                std::vector<MatrixFactor>& made) const override;

  std::vector<SplitCone> splits_;
  int threads_;
};

}  // namespace halcone::chordal
