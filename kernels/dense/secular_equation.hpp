// The eigenvalues and eigenvectors of D + zzᵀ, where D is diagonal.
#pragma once

#include <vector>

#include "kernels/dense/algebra.hpp"

namespace halcone::kernels {

/// The eigenvalues are the roots of 1 + Σ zᵢ²/(dᵢ − λ). One lies after each pole dᵢ.
class SecularEquation {
 public:
  /// The poles must increase strictly, and no entry of z may be 0.
  SecularEquation(std::vector<double> poles, std::vector<double> z, DenseAlgebra& algebra);

  double eigenvalue(int j) const { return roots_[j].pole + roots_[j].offset; }

  /// Writes entry i of the unit eigenvector j to `vector[places[i]]`.
  void write_eigenvector(int j, const int* places, double* vector) const;

 private:
  /// A root is kept as an offset from its nearer pole, so that its distance from every pole is accurate.
  struct Root {
    double pole;
    double offset;

    double distance_to(double other_pole) const { return (other_pole - pole) - offset; }
  };

  /// Some of the equation's terms, added up.
  struct Terms {
    double value;
    double slope;
  };

  int size() const { return static_cast<int>(poles_.size()); }
  Terms add_terms(Root at, int begin, int end) const;
  Root find_root(int j) const;
  double fitted_z(int i) const;

  std::vector<double> poles_;
  std::vector<double> z_;
  std::vector<Root> roots_;
};

}  // namespace halcone::kernels
