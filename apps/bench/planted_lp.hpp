#pragma once

#include <cstdint>
#include <vector>

#include <halcone/problem.hpp>

namespace halcone::bench {

/// Minimise cᵀx subject to Ax = b and x ≥ 0. A's rows are cut into equal bands, and each column has one entry
/// at a random place in each band, so any thread or rank can write any column. Given complementary x and s ≥
/// 0 and any y, b = Ax and c = Aᵀy + s make x optimal.
class PlantedLp {
 public:
  /// Makes only share number `share` of the columns. `per_column` = 0 chooses by the size.
  PlantedLp(std::int64_t nonzeros, int per_column, int share = 0, int shares = 1);

  Problem problem;  ///< without its rows' bounds
  std::int32_t first_column = 0;
  std::int32_t all_columns = 0;

  // What these columns contribute.
  std::vector<double> right_side;
  double optimum = 0;

 private:
  void fill_columns(const std::vector<double>& x, const std::vector<double>& y);
  void fill_right_side(const std::vector<double>& x);

  int bands_;
};

}  // namespace halcone::bench
