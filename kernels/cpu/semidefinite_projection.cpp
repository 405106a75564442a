#include "kernels/cpu/semidefinite_projection.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <numbers>
#include <vector>

#include "kernels/cones/elementary.hpp"
#include "kernels/cones/semidefinite.hpp"
#include "kernels/cpu/dispatch.hpp"
#include "kernels/cpu/householder.hpp"
#include "kernels/cpu/inverse_iteration.hpp"
#include "kernels/cpu/tridiagonal.hpp"

namespace halcone::kernels {
namespace {

/// Below this order the QL method is the faster.
constexpr int least_order_for_inverse_iteration = 12;

/// Below this order wide panels would be mostly padding.
constexpr int least_order_for_wide_panels = 16;

template <int Width>
using Tile = std::array<PanelRow<Width>, Width>;

/// The largest magnitude, or infinity if an entry is not finite.
double largest_magnitude(const double* entries, std::int64_t size) {
  std::uint64_t largest = 0;
  run_vectorised([&] {
    std::uint64_t bits = 0;
    for (std::int64_t i = 0; i < size; ++i) bits = std::max(bits, elementary::bits_of(std::fabs(entries[i])));
    largest = bits;
  });
  return elementary::from_bits(
      std::min(largest, elementary::bits_of(std::numeric_limits<double>::infinity())));
}

/// Adds `scale` times the columns of `tile` to a packed matrix, from entry (top, left) on.
template <int Width>
void add_tile(const Tile<Width>& tile, int top, int left, int order, double scale, double* packed) {
  const int bottom = std::min(top + Width, order);
  const double off_diagonal = std::numbers::sqrt2 * scale;
  for (int j = left; j < std::min(left + Width, order); ++j) {
    double* const column = packed + SemidefiniteCone::position(order, j, j) - j;
    const Lanes<Width>& sums = tile[j - left].lanes;
    if (top > left && bottom - top == Width) {
      Lanes<Width> entries;
      std::memcpy(&entries, column + top, sizeof entries);
      entries += off_diagonal * sums;
      std::memcpy(column + top, &entries, sizeof entries);
    } else {
      for (int i = std::max(top, j); i < bottom; ++i)
        column[i] += (i == j ? scale : off_diagonal) * sums[i - top];
    }
  }
}

/// Adds `scale` times FFᵀ to a packed matrix. F has `count` columns, and `strips` holds it `Width` rows at a
/// time.
template <int Width>
void add_outer_products(const PanelRow<Width>* strips, int count, int order, double scale, double* packed) {
  for (int left = 0; left < order; left += Width) {
    const PanelRow<Width>* const across = strips + std::ptrdiff_t{left / Width} * count;
    const PanelRow<Width>* down = across;
    for (int top = left; top < order; top += Width, down += count) {
      Tile<Width> sums{};
      for (int k = 0; k < count; ++k) {
        for (int j = 0; j < Width; ++j) sums[j].lanes += across[k].lanes[j] * down[k].lanes;
      }
      const Tile<Width> tile = sums;
      add_tile<Width>(tile, top, left, order, scale, packed);
    }
  }
}

template <int Width>
struct PanelProjection {
  HouseholderReduction<Width> reduction;
  Tridiagonal tridiagonal;
  InverseIteration<Width> inverse_iteration;
  std::vector<PanelRow<Width>> panels;
  std::vector<PanelRow<Width>> strips;

  void make_room(int count, int order) {
    panels.resize(std::max(panels.size(), static_cast<std::size_t>(panels_for<Width>(count)) * order));
    strips.resize(std::max(strips.size(), static_cast<std::size_t>(panels_for<Width>(order)) * count));
  }

  /// Fills `panels` with an F whose FFᵀ is the positive part of `tridiagonal`, and returns its number of
  /// columns.
  int factor_positive_part(int expected, int order) {
    make_room(expected, order);
    if (order >= least_order_for_inverse_iteration &&
        inverse_iteration.form_factors(tridiagonal, expected, panels.data())) {
      return expected;
    }
    const auto found = tridiagonal.find_positive(expected);
    const int count = static_cast<int>(found.size());
    make_room(count, order);
    PanelRow<Width>* panel = panels.data();
    for (int first = 0; first < count; first += Width, panel += order) {
      tridiagonal.form_factors(found.subspan(first, std::min(Width, count - first)), panel);
    }
    return count;
  }

  /// Adds `scale` times the positive part of the matrix that `tridiagonal` stands for.
  void add_positive_part(int expected, int order, double scale, double* packed) {
    const int count = factor_positive_part(expected, order);
    reduction.transform_back(panels.data(), panels_for<Width>(count));
    run_vectorised([&] {
      PanelRow<Width>* strip = strips.data();
      for (int top = 0; top < order; top += Width) {
        const int height = std::min(Width, order - top);
        for (int k = 0; k < count; ++k, ++strip) {
          const PanelRow<Width>* const rows = panels.data() + std::ptrdiff_t{k / Width} * order + top;
          *strip = PanelRow<Width>{};
          for (int i = 0; i < height; ++i) strip->lanes[i] = rows[i].lanes[k % Width];
        }
      }
      add_outer_products(strips.data(), count, order, scale, packed);
    });
  }

  void project(double* packed, int order, UnitScale scale) {
    reduction.reduce(packed, order, scale.down);
    tridiagonal.assign(reduction.diagonal(), reduction.below());
    if (const int count = keep_cheaper_side(tridiagonal, packed); count > 0)
      add_positive_part(count, order, scale.up, packed);
  }
};

}  // namespace

std::optional<UnitScale> scale_for_projection(double* packed, int order) {
  const std::int64_t size = SemidefiniteCone::size(order);
  const double largest = largest_magnitude(packed, size);
  if (std::isinf(largest)) std::fill_n(packed, size, std::numeric_limits<double>::quiet_NaN());
  if (std::isinf(largest) || largest == 0.0) return std::nullopt;
  return UnitScale(largest);
}

int keep_cheaper_side(Tridiagonal& tridiagonal, double* packed) {
  // M + Π(−M) carries M's rounding errors. They are small enough, relative to the result, only if M has a
  // positive eigenvalue of at least this share of its norm.
  constexpr double least_share_for_complement = 1e-3;
  const int order = static_cast<int>(tridiagonal.diagonal().size());
  const int negatives = order - tridiagonal.count_above(-tridiagonal.noise());
  if (negatives == 0) return 0;
  const int positives = tridiagonal.count_above(tridiagonal.noise());
  if (negatives < positives && tridiagonal.count_above(least_share_for_complement * tridiagonal.norm()) > 0) {
    tridiagonal.negate();
    return negatives;
  }
  std::fill_n(packed, SemidefiniteCone::size(order), 0.0);
  return positives;
}

struct SemidefiniteProjection::Work {
  PanelProjection<narrow_panel> narrow;
  PanelProjection<wide_panel> wide;
};

SemidefiniteProjection::SemidefiniteProjection() : work_(std::make_unique<Work>()) {}
SemidefiniteProjection::SemidefiniteProjection(SemidefiniteProjection&&) noexcept = default;
SemidefiniteProjection::~SemidefiniteProjection() = default;

void SemidefiniteProjection::project(double* packed, int order) {
  const std::optional<UnitScale> scale = scale_for_projection(packed, order);
  if (!scale) return;
  if (order >= least_order_for_wide_panels && has_avx512()) {
    work_->wide.project(packed, order, *scale);
  } else {
    work_->narrow.project(packed, order, *scale);
  }
}

}  // namespace halcone::kernels
