// Gives the small differences in thin cones (thin_cones.hpp) variables of their own, so that they can have
// step sizes of their own.
//
// For the slope m, the shear w′ = w − ma and b′ = b − mᵀw + a‖m‖²/2 keeps 2ab − ‖w‖², and so keeps the cone.
// The new variables b′ and w′ are tied to the old ones by new equations, the *links*. The cone then holds
// (a, b′, w′). Each row that joined a head to the tail takes the multiples of the links that cancel its
// large terms.
#pragma once

#include "solver/transform/cone_rescaling.hpp"
#include "solver/transform/thin_cones.hpp"

namespace halcone {

class ConeShearing final : public ConeTransform {
 public:
  explicit ConeShearing(const Problem& source, int threads = 1);

  const Problem& problem() const override { return problem_; }
  Point apply(const Point& point) const override;
  Point undo(const Point& point) const override;
  std::vector<double> undo_primal_ray(const std::vector<double>& ray) const override;
  std::vector<double> undo_dual_ray(const std::vector<double>& ray) const override;
  void take_new_data() override;

 private:
  struct ShearedCone : ThinCone {
    std::int32_t first_row;
    std::int32_t first_link;  ///< among the links, and among the new variables; it is that of b′

    std::int32_t link_of(int k) const { return first_link + k - 1; }
  };

  void add_cone_and_links(const ShearedCone& cone, std::vector<Triplet>& entries);
  void cancel_large_terms(const ShearedCone& cone, std::int32_t row, std::vector<Triplet>& entries);

  const Problem& source_;
  Problem problem_;
  std::vector<ShearedCone> cones_;
  std::vector<Triplet> multiples_;  ///< the multiple of a link, as the column, that a row has taken
};

}  // namespace halcone
