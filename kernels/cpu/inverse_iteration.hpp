// The largest eigenpairs of a symmetric tridiagonal matrix, a panel at a time.
#pragma once

#include <vector>

#include "kernels/cpu/panel.hpp"
#include "kernels/cpu/tridiagonal.hpp"

namespace halcone::kernels {

/// Bisection finds the eigenvalues and inverse iteration their vectors. That is several times faster than the
/// QL method but can fail in a tight cluster, so every vector is made orthogonal to all others and then
/// checked.
template <int Width>
class InverseIteration {
 public:
  /// Fills consecutive panels with the eigenvectors of the `count` largest eigenvalues, which must be
  /// positive, each times the root of its eigenvalue. Other lanes are 0. Returns false if a vector is not
  /// accurate.
  bool form_factors(const Tridiagonal& matrix, int count, PanelRow<Width>* panels);

 private:
  /// One row of the QR factors of the matrix less each lane's eigenvalue.
  struct FactorRow {
    PanelRow<Width> cosine;
    PanelRow<Width> sine;
    PanelRow<Width> per_pivot;
    PanelRow<Width> beside_pivot;
  };

  int order() const { return static_cast<int>(diagonal_.size()); }

  void bisect(int larger, double bound, PanelRow<Width>& values) const;
  void factorise(const PanelRow<Width>& values);
  void solve(PanelRow<Width>* panel) const;
  bool is_accurate(const PanelRow<Width>& values, const PanelRow<Width>* panel) const;
  bool find_vectors(int index, int used, PanelRow<Width>* panels);

  std::vector<double> diagonal_;
  std::vector<double> below_;
  std::vector<double> above_squared_;
  double noise_ = 0.0;
  std::vector<PanelRow<Width>> values_;
  std::vector<FactorRow> factors_;
};

}  // namespace halcone::kernels
