// Turns the unknowns of short second-order cones onto the axes of their scalings.
//
// Near the boundary, a scaling's largest eigenvalue is about 1/μ² times its least. Written out as a matrix it
// loses the least one to rounding, and the steps then stall. Along its axes it is a diagonal, which loses
// nothing. With the axes as the columns of T, the equations Kx = b become TᵀKTx′ = Tᵀb, and x = Tx′.
#pragma once

#include <span>
#include <vector>

#include "kernels/cones/barrier.hpp"
#include "solver/interior_point/layout.hpp"

namespace halcone::interior {

class ConeAxes {
 public:
  ConeAxes() = default;

  /// `data` has the positions of Q and A, as Layout::list_entries gives them.
  ConeAxes(const Layout& layout, std::span<const Position> data);

  /// Takes the axes of the layout's cone `index` from its barrier, which writes their diagonal.
  void take(std::size_t index, kernels::Barrier& barrier, double* diagonal);

  bool empty() const { return axes_.empty(); }

  void turn_data(std::span<double> values) const;
  void turn_right_side(std::span<double> right_side) const;
  void turn_error_bounds(std::span<double> bounds) const;
  void turn_back(std::span<double> solution) const;

 private:
  /// Where the values that belong to the entries of one cone lie in an array.
  struct Fibre {
    std::int64_t first, stride;
    std::int64_t first_axis;
    int size;
  };

  /// Multiplies each fibre by the matrix whose entries `entry(axes, size, i, j)` gives.
  template <class Entry>
  void multiply(const std::vector<Fibre>& fibres, std::span<double> values, Entry entry) const;

  std::vector<double> axes_;               ///< each cone's T, by columns
  std::vector<std::int64_t> first_axis_;   ///< for each cone of the layout
  std::vector<Fibre> unknowns_, entries_;  ///< in a vector, and in the data
};

}  // namespace halcone::interior
