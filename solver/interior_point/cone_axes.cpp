#include "solver/interior_point/cone_axes.hpp"

#include <array>
#include <cmath>

namespace halcone::interior {
namespace {

constexpr auto of_axes = [](const double* axes, int size, int i, int j) { return axes[j * size + i]; };
constexpr auto of_transpose = [](const double* axes, int size, int i, int j) { return axes[i * size + j]; };

}  // namespace

ConeAxes::ConeAxes(const Layout& layout, std::span<const Position> data) {
  std::vector<std::int32_t> fibre_from(layout.unknowns(), -1);
  std::int64_t room = 0;
  for (const ConeBlock& block : layout.cones) {
    first_axis_.push_back(room);
    if (!block.turned) continue;
    const std::int32_t first = layout.unknown_of[block.cone.start];
    fibre_from[first] = static_cast<std::int32_t>(unknowns_.size());
    unknowns_.push_back({first, 1, room, block.cone.size});
    room += block.cone.size * block.cone.size;
  }
  axes_.resize(room);

  const auto add_if_first = [&](std::int32_t unknown, std::int64_t first, std::int64_t stride) {
    if (const std::int32_t k = fibre_from[unknown]; k >= 0)
      entries_.push_back({first, stride, unknowns_[k].first_axis, unknowns_[k].size});
  };
  // A row cone and a variable cone can share entries, so all the rows are turned before any column is.
  for (std::int64_t k = 0; k < std::ssize(data); ++k) add_if_first(data[k].row, k, 1);
  for (std::int64_t begin = 0, end = 0; begin < std::ssize(data); begin = end) {
    while (end < std::ssize(data) && data[end].column == data[begin].column) ++end;
    for (std::int64_t k = begin; k < end; ++k) add_if_first(data[k].column, k, end - begin);
  }
}

void ConeAxes::take(std::size_t index, kernels::Barrier& barrier, double* diagonal) {
  barrier.write_axes(&axes_[first_axis_[index]], diagonal);
}

template <class Entry>
void ConeAxes::multiply(const std::vector<Fibre>& fibres, std::span<double> values, Entry entry) const {
  std::array<double, kernels::most_axes> given{};
  for (const auto [first, stride, first_axis, size] : fibres) {
    for (int j = 0; j < size; ++j) given[j] = values[first + j * stride];
    for (int i = 0; i < size; ++i) {
      double sum = 0;
      for (int j = 0; j < size; ++j) sum += entry(&axes_[first_axis], size, i, j) * given[j];
      values[first + i * stride] = sum;
    }
  }
}

void ConeAxes::turn_data(std::span<double> values) const { multiply(entries_, values, of_transpose); }

void ConeAxes::turn_right_side(std::span<double> right_side) const {
  multiply(unknowns_, right_side, of_transpose);
}

void ConeAxes::turn_error_bounds(std::span<double> bounds) const {
  multiply(unknowns_, bounds, [](auto... place) { return std::fabs(of_transpose(place...)); });
}

void ConeAxes::turn_back(std::span<double> solution) const { multiply(unknowns_, solution, of_axes); }

}  // namespace halcone::interior
