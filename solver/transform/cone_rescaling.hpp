// Rescales cones by maps that keep them (core/cone_maps.hpp), so that their entries are of like size at the
// solution. A cone's entries must share one step size, which suits none of them if they differ by orders.
#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "solver/transform/transform.hpp"

namespace halcone {

/// What sets the maps: a value for each variable and each row. Empty vectors stand for no
/// rescaling. A cone's head has the logarithm of its size.
///
/// A second-order cone has no such maps of its own. But modelling layers write 2ab ≥ ‖w‖² as one with the
/// entries a + b and a − b, and a value of ±1 at the second of these turns it back into a rotated cone.
struct ConeSizes {
  std::vector<double> variables;
  std::vector<double> rows;
  bool sheared = false;  ///< The cones are sheared instead (cone_shearing.hpp), and the vectors are empty.

  bool empty() const { return variables.empty() && rows.empty() && !sheared; }
  bool fits(const Problem& problem) const;
  friend bool operator==(const ConeSizes&, const ConeSizes&) = default;
};

/// A transform that a solve takes up midway, to suit its cones.
class ConeTransform : public Transform {
 public:
  explicit ConeTransform(ConeSizes sizes) : sizes_(std::move(sizes)) {}

  const ConeSizes& sizes() const { return sizes_; }

  /// Reads the source's costs and bounds again, without moving the problem.
  virtual void take_new_data() = 0;

 private:
  ConeSizes sizes_;
};

class ConeRescaling final : public ConeTransform {
 public:
  ConeRescaling(const Problem& source, ConeSizes chosen, int threads = 1);

  const Problem& problem() const override { return problem_; }
  Point apply(const Point& point) const override;
  Point undo(const Point& point) const override;
  std::vector<double> undo_primal_ray(const std::vector<double>& ray) const override;
  std::vector<double> undo_dual_ray(const std::vector<double>& ray) const override;
  void take_new_data() override;

 private:
  struct Map {
    SparseMatrix forward, inverse;
  };

  static Map make_map(const Domain& source, const std::vector<double>& sizes, Domain& rescaled);

  const Problem& source_;
  Problem problem_;
  Map of_variables_, of_rows_;
};

}  // namespace halcone
