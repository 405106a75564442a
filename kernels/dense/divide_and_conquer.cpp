#include "kernels/dense/divide_and_conquer.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <utility>

#include "kernels/dense/secular_equation.hpp"

namespace halcone::kernels {
namespace {

/// Copying an entry to fresh memory takes about as long as this many operations of a matrix product.
constexpr double operations_per_copy = 50;

/// Where an eigenvector of the two halves has its nonzeros.
enum class Support : std::uint8_t { top, both, bottom };

/// A matrix is two halves, whose eigenvectors are the columns of a block-diagonal Q, plus a term of rank one.
/// In the basis Q it is D + zzᵀ.
struct HalfVector {
  int column;
  double value;
  double z;
  Support support;
};

class TridiagonalDivider {
 public:
  TridiagonalDivider(const Tridiagonal& matrix, MatrixView vectors, DenseAlgebra& algebra)
      : values(matrix.diagonal()),
        matrix_(matrix),
        vectors_(vectors),
        algebra_(algebra),
        copies_(std::make_unique_for_overwrite<double[]>(values.size() * values.size())) {}

  /// Decomposes `size` rows from `first` on. Returns how many eigenvalues exceed `level`; only these are
  /// kept.
  int solve(int first, int size, double level) {
    const MatrixView vectors = vectors_.block(first, first, size, size);
    if (size == 1) {
      vectors(0, 0) = 1;
      return values[first] > level ? 1 : 0;
    }
    const int half = size / 2;
    const double coupling = matrix_.below()[first + half - 1];
    values[first + half - 1] -= std::fabs(coupling);
    values[first + half] -= std::fabs(coupling);
    solve(first, half, -HUGE_VAL);
    solve(first + half, size - half, -HUGE_VAL);

    const double root = std::sqrt(std::fabs(coupling));
    std::vector<HalfVector> coupled(size);
    for (int j = 0; j < size; ++j) {
      coupled[j] = j < half ? HalfVector{j, values[first + j], root * vectors(half - 1, j), Support::top}
                            : HalfVector{j, values[first + j],
                                         std::copysign(root, coupling) * vectors(half, j), Support::bottom};
    }
    std::vector<HalfVector> settled = deflate(coupled, vectors);
    std::erase_if(settled, [&](const HalfVector& vector) { return vector.value <= level; });
    return merge(coupled, settled, level, vectors, values.data() + first);
  }

  std::vector<double> values;

 private:
  /// Takes from `coupled`, and returns, those that are eigenvectors of the whole but for rounding error. A
  /// rotation makes one such of any two whose values are close. The rest are left in increasing order.
  std::vector<HalfVector> deflate(std::vector<HalfVector>& coupled, MatrixView vectors) {
    std::ranges::sort(coupled, {}, [](const HalfVector& v) { return std::pair(v.value, v.column); });
    double squares = 0;
    for (const HalfVector& vector : coupled) squares += vector.z * vector.z;
    std::vector<HalfVector> settled;
    std::size_t kept = 0;
    for (HalfVector next : coupled) {
      if (std::fabs(next.z) * std::sqrt(squares) <= matrix_.noise()) {
        settled.push_back(next);
        continue;
      }
      if (kept > 0 && rotate_if_close(coupled[kept - 1], next, vectors)) settled.push_back(coupled[--kept]);
      coupled[kept++] = next;
    }
    coupled.resize(kept);
    return settled;
  }

  /// Moves all of `lower`'s z to `upper`, unless that would couple the two by more than rounding error.
  bool rotate_if_close(HalfVector& lower, HalfVector& upper, MatrixView vectors) {
    const double length = std::sqrt(lower.z * lower.z + upper.z * upper.z);
    const double cosine = upper.z / length;
    const double sine = lower.z / length;
    const double gap = upper.value - lower.value;
    if (std::fabs(gap * cosine * sine) > matrix_.noise()) return false;
    double* const x = &vectors(0, lower.column);
    double* const y = &vectors(0, upper.column);
    for (int i = 0; i < vectors.rows; ++i)
      y[i] = sine * std::exchange(x[i], cosine * x[i] - sine * y[i]) + cosine * y[i];
    lower.value += sine * sine * gap;
    upper.value -= sine * sine * gap;
    upper.z = length;
    if (lower.support != upper.support) upper.support = Support::both;
    algebra_.count(operations_per_copy * vectors.rows);
    return true;
  }

  /// Writes the eigenpairs above `level`, and returns their number.
  int merge(const std::vector<HalfVector>& coupled, const std::vector<HalfVector>& settled, double level,
            MatrixView vectors, double* eigenvalues) {
    const int size = vectors.rows;
    const int count = static_cast<int>(coupled.size());
    std::vector<double> poles(count), z(count);
    for (int i = 0; i < count; ++i) {
      poles[i] = coupled[i].value;
      z[i] = coupled[i].z;
    }
    const SecularEquation equation(std::move(poles), std::move(z), algebra_);

    // The copies are ordered by support, so that the products skip the blocks of zeros.
    std::vector<int> places(count), sources;
    const auto place = [&](Support support) {
      for (int i = 0; i < count; ++i) {
        if (coupled[i].support != support) continue;
        places[i] = static_cast<int>(sources.size());
        sources.push_back(coupled[i].column);
      }
      return static_cast<int>(sources.size());
    };
    const int bottom_begin = place(Support::top);
    const int top_end = place(Support::both);
    place(Support::bottom);
    for (const HalfVector& vector : settled) sources.push_back(vector.column);
    const MatrixView copies{copies_.get(), size, static_cast<int>(sources.size()), size};
    algebra_.for_each(copies.columns, operations_per_copy * size,
                      [&](int j) { std::copy_n(&vectors(0, sources[j]), size, &copies(0, j)); });

    int found = static_cast<int>(settled.size());
    algebra_.for_each(found, operations_per_copy * size, [&](int j) {
      eigenvalues[j] = settled[j].value;
      std::copy_n(&copies(0, count + j), size, &vectors(0, j));
    });
    int first = 0;
    while (first < count && equation.eigenvalue(first) <= level) ++first;
    constexpr int widest_slab = 1024;
    std::vector<double> slab(static_cast<std::size_t>(count) * std::min(widest_slab, count - first));
    for (const int half = size / 2; first < count; first += widest_slab) {
      const int width = std::min(widest_slab, count - first);
      const MatrixView mix{slab.data(), count, width, count};
      algebra_.for_each(width, operations_per_copy * size, [&](int j) {
        eigenvalues[found + j] = equation.eigenvalue(first + j);
        equation.write_eigenvector(first + j, places.data(), &mix(0, j));
        std::fill_n(&vectors(0, found + j), size, 0.0);
      });
      algebra_.add_product(1, copies.block(0, 0, half, top_end), mix.block(0, 0, top_end, width),
                           vectors.block(0, found, half, width));
      algebra_.add_product(1, copies.block(half, bottom_begin, size - half, count - bottom_begin),
                           mix.block(bottom_begin, 0, count - bottom_begin, width),
                           vectors.block(half, found, size - half, width));
      found += width;
    }
    return found;
  }

  const Tridiagonal& matrix_;
  MatrixView vectors_;
  DenseAlgebra& algebra_;
  std::unique_ptr<double[]> copies_;
};

}  // namespace

std::vector<double> divide_and_conquer(const Tridiagonal& matrix, double level, MatrixView vectors,
                                       DenseAlgebra& algebra) {
  algebra.for_each(vectors.columns, operations_per_copy * vectors.rows,
                   [&](int j) { std::fill_n(&vectors(0, j), vectors.rows, 0.0); });
  TridiagonalDivider divider(matrix, vectors, algebra);
  divider.values.resize(divider.solve(0, vectors.rows, level));
  return std::move(divider.values);
}

}  // namespace halcone::kernels
