// Householder's reduction of a packed symmetric matrix M to a tridiagonal one, T = QᵀMQ.
#pragma once

#include <array>
#include <vector>

#include "kernels/cpu/panel.hpp"

namespace halcone::kernels {

template <int Width>
class HouseholderReduction {
 public:
  /// Reduces `scale` times the matrix. The scale must bring its largest entry near 1.
  void reduce(const double* packed, int order, double scale);

  const std::vector<double>& diagonal() const { return diagonal_; }
  const std::vector<double>& below() const { return below_; }

  /// Multiplies `count` consecutive panels by Q, which takes eigenvectors of T to those of M.
  void transform_back(PanelRow<Width>* panels, int count);

 private:
  /// This many columns share a pass over the vectors that they meet.
  static constexpr int group = 4;
  using Overlaps = std::array<std::array<double, group>, group>;

  /// Entry i of column j is lane i % Width of element i / Width, which exists from j / Width on.
  PanelRow<Width>* column(int j) { return entries_.data() + column_offsets_[j]; }

  void unpack(const double* packed, double scale);
  void form_reflection(int j);
  void update_and_multiply(int j);
  void reflect(int first, const Overlaps& overlaps, PanelRow<Width>* panel);

  int order_ = 0;
  int height_ = 0;  ///< The elements of a whole column.

  /// At first the lower triangle L with M = L + Lᵀ. Step j leaves in column j the u of its reflection I −
  /// uuᵀ.
  std::vector<PanelRow<Width>> entries_;
  std::vector<std::size_t> column_offsets_;

  /// The columns to come still lack the last step's update, which is −vwᵀ − wvᵀ.
  std::vector<PanelRow<Width>> v_;
  std::vector<PanelRow<Width>> w_;
  std::vector<PanelRow<Width>> product_;

  std::vector<double> diagonal_;
  std::vector<double> below_;
  std::vector<Overlaps> overlaps_;  ///< The dot products of each group's reflections.
};

}  // namespace halcone::kernels
