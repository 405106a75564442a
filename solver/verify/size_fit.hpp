// The least-squares fit of sizes to a matrix, on logarithms, that floors.hpp describes.
#pragma once

#include <vector>

#include "kernels/sparse/poll.hpp"
#include "solver/core/problem_view.hpp"

namespace halcone {

/// Every member is collective. `axis` is the side whose entries are sums of terms: the rows, or the
/// variables' reduced costs. The other side holds the values that those terms multiply.
class SizeFit {
 public:
  /// `block` stands for the view's. `poll` is called between passes over it. All must outlive the fit.
  SizeFit(const ProblemView& view, const SparseMatrix& block, const kernels::Poll& poll);

  /// Fits both sides' sizes. A stated size of 0 stands for none.
  void solve(Axis axis, const std::vector<double>& stated, const std::vector<double>& other_stated,
             std::vector<double>& sizes, std::vector<double>& other_sizes);

  /// For each entry of the other side, the largest product of a matrix entry and one of `values`.
  std::vector<double> largest_terms(Axis axis, std::vector<double> values) const;

  /// For each entry along `axis`, the largest quotient of one of the other side's `values` by a matrix entry.
  std::vector<double> largest_quotients(Axis axis, std::vector<double> values) const;

 private:
  /// A value for each row, and then one for each variable.
  using Values = std::vector<double>;

  std::int64_t size() const { return std::ssize(counts_); }
  Values collected(std::vector<double> of_rows, std::vector<double> of_columns) const;
  void apply_normal_matrix(const Values& logs);
  void conjugate_gradients();
  void shift_to_fit(bool discount);
  void refit(Axis axis, bool discount);

  const ProblemView& view_;
  const SparseMatrix& block_;
  const kernels::Poll& poll_;
  std::size_t rows_;
  std::int64_t work_ = 0;  ///< of one round, on all ranks
  Values counts_;          ///< of the nonzero entries
  Values log_sums_;        ///< of their magnitudes, negated for the variables

  // Both fits reuse these, since on a large problem new memory costs more than the arithmetic.
  Values stated_;                                   ///< the logarithms of the stated sizes; NaN for none
  Values logs_;                                     ///< of the fitted sizes
  Values diagonal_, residual_, direction_, image_;  ///< for conjugate gradients
};

}  // namespace halcone
