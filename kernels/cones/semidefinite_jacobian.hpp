// The Jacobian of the projection onto the semidefinite cone.
//
// At V·Λ·Vᵀ it takes Z to V·(B ⊙ VᵀZV)·Vᵀ, where Bᵢⱼ = (λᵢ⁺ + λⱼ⁺)/(|λᵢ| + |λⱼ|). As in jacobian.hpp it is
// kept as a factor R, which here takes S to V·(√B ⊙ S)·Vᵀ.
#pragma once

#include <type_traits>

#include "kernels/batch/square_algebra.hpp"
#include "kernels/cones/semidefinite.hpp"
#include "kernels/cones/team.hpp"

namespace halcone::kernels {

/// Calls `f(row, column, place)` for each entry of the packed triangle.
template <class Team, class F>
HALCONE_HOST_DEVICE void for_each_in_triangle(const Team& team, int order, const F& f) {
  if constexpr (std::is_base_of_v<SoloTeam, Team>) {
    for (int column = 0, place = 0; column < order; ++column) {
      for (int row = column; row < order; ++row) f(row, column, place++);
    }
  } else {
    team.for_each(0, order * order, [&](int entry) {
      const int row = entry % order;
      const int column = entry / order;
      if (row >= column) f(row, column, static_cast<int>(SemidefiniteCone::position(order, row, column)));
    });
  }
}

/// Calls `store(place, entry)` for each entry of the packed form of `matrix`.
template <class Team, class Store>
HALCONE_HOST_DEVICE void pack_symmetric(const Team& team, int order, const double* matrix,
                                        const Store& store) {
  for_each_in_triangle(team, order, [&](int row, int column, int place) {
    store(place, SemidefiniteCone::packing(row, column) * matrix[row + column * order]);
  });
}

/// A block's eigenvalues and eigenvectors, in memory that also has room for its products.
class SemidefiniteSpectrum {
 public:
  static std::int64_t room_size(std::int64_t order) { return 3 * order * order + order; }

  HALCONE_HOST_DEVICE SemidefiniteSpectrum(int order, double* room)
      : order_(order),
        vectors_(room),
        matrix_(vectors_ + order * order),
        half_product_(matrix_ + order * order),
        values_(half_product_ + order * order) {}

  /// Decomposes the packed matrix, and replaces it by its projection.
  template <class Team>
  HALCONE_HOST_DEVICE void project(const Team& team, double* packed) const {
    unpack(team, [&](int place) { return packed[place]; });
    decompose_symmetric(team, order_, matrix_, values_, vectors_);
    team.for_each(0, order_ * order_, [&](int entry) {
      const double value = values_[entry / order_];
      half_product_[entry] = vectors_[entry] * (value < 0 ? 0 : value);
    });
    team.sync();
    multiply_squares(team, order_, {half_product_}, {vectors_, true}, matrix_);
    pack_symmetric(team, order_, matrix_, [&](int place, double entry) { packed[place] = entry; });
  }

  /// After `project`, writes the curvatures 1/B − 1, packed without factors. Returns the point's distance
  /// from the nearest one where the Jacobian jumps.
  template <class Team>
  HALCONE_HOST_DEVICE double measure(const Team& team, double* curvatures) const {
    for_each_in_triangle(team, order_, [&](int row, int column, int place) {
      const double positive = std::fmax(values_[row], 0.0) + std::fmax(values_[column], 0.0);
      const double negative = std::fmax(-values_[row], 0.0) + std::fmax(-values_[column], 0.0);
      curvatures[place] = positive > 0 ? negative / positive : HUGE_VAL;
    });
    return -team.max(0, order_, [&](int i) { return -std::fabs(values_[i]); });
  }

  /// to = factor·R·from, or the same with Rᵀ. They may be one vector. `diagonal` is √B.
  template <class Team>
  HALCONE_HOST_DEVICE void apply(const Team& team, const double* diagonal, bool transposed, double factor,
                                 const double* from, double* to) const {
    unpack(team, [&](int place) { return transposed ? from[place] : diagonal[place] * from[place]; });
    multiply_squares(team, order_, {vectors_, transposed}, {matrix_}, half_product_);
    multiply_squares(team, order_, {half_product_}, {vectors_, !transposed}, matrix_);
    pack_symmetric(team, order_, matrix_, [&](int place, double entry) {
      to[place] = factor * (transposed ? diagonal[place] * entry : entry);
    });
  }

 private:
  template <class Team, class Load>
  HALCONE_HOST_DEVICE void unpack(const Team& team, const Load& load) const {
    for_each_in_triangle(team, order_, [&](int row, int column, int place) {
      matrix_[row + column * order_] = matrix_[column + row * order_] =
          SemidefiniteCone::unpacking(row, column) * load(place);
    });
    team.sync();
  }

  int order_;
  double *vectors_, *matrix_, *half_product_, *values_;
};

}  // namespace halcone::kernels
