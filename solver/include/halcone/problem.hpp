#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <halcone/cone.hpp>
#include <halcone/error.hpp>

namespace halcone {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

struct Triplet {
  std::int32_t row = 0;
  std::int32_t column = 0;
  double value = 0;
};

/// Indices or offsets of either width.
using IndexSpan = std::variant<std::span<const std::int32_t>, std::span<const std::int64_t>>;

/// Compressed sparse columns. Within a column the rows increase, and none appears twice.
struct SparseMatrix {
  std::int32_t rows = 0;
  std::int32_t columns = 0;
  std::vector<std::int64_t> column_starts{0};  ///< columns + 1 offsets into the next two
  std::vector<std::int32_t> row_indices;
  std::vector<double> values;

  /// These copy entries that come in any order, and add those that share a position. Indices count from 0.
  /// They throw InvalidInput, naming the offending index.
  static SparseMatrix from_triplets(std::int64_t rows, std::int64_t columns,
                                    std::span<const Triplet> entries);
  static SparseMatrix from_csc(std::int64_t rows, std::int64_t columns, IndexSpan column_starts,
                               IndexSpan row_indices, std::span<const double> values);
  static SparseMatrix from_csr(std::int64_t rows, std::int64_t columns, IndexSpan row_starts,
                               IndexSpan column_indices, std::span<const double> values);

  std::int64_t nonzeros() const { return static_cast<std::int64_t>(values.size()); }
  friend bool operator==(const SparseMatrix&, const SparseMatrix&) = default;
};

/// The entries of a symmetric matrix that a sparse semidefinite cone holds. They lie in the lower triangle,
/// come by column and then by row, and include the whole diagonal. The matrix's other entries are 0 in a cone
/// on rows, and may take any value in a cone on variables.
struct MatrixPattern {
  std::int32_t order = 0;
  std::vector<std::int32_t> rows;
  std::vector<std::int32_t> columns;

  std::int32_t size() const { return static_cast<std::int32_t>(rows.size()); }
  friend bool operator==(const MatrixPattern&, const MatrixPattern&) = default;
};

/// The set in which a vector v must lie. An entry outside every cone has lower ≤ v ≤ upper, where either
/// bound may be infinite. A cone K asks that v − lower ∈ K on its entries; there `lower` is finite and
/// `upper` is +∞.
struct Domain {
  std::vector<double> lower;
  std::vector<double> upper;
  std::vector<Cone> cones;  ///< in increasing order, not overlapping
  PowerWeights power_weights;
  std::vector<MatrixPattern> patterns;

  std::int32_t size() const { return static_cast<std::int32_t>(lower.size()); }

  /// Appends `count` entries with these bounds, and returns the index of the first.
  std::int32_t add_bounded(double lower_bound, double upper_bound, std::int32_t count = 1);

  /// Appends `count` entries that lie in a cone with its apex at the origin, and returns the index of the
  /// first. Power cones and their duals take their `weights`.
  std::int32_t add_cone(ConeKind kind, std::int32_t count, const std::vector<double>& weights = {});

  /// Likewise for a sparse semidefinite cone, which has an entry for each of the pattern's.
  std::int32_t add_sparse_matrix(MatrixPattern pattern);

  friend bool operator==(const Domain&, const Domain&) = default;
};

/// Many short strings in one allocation.
struct Names {
  std::string text;
  std::vector<std::int64_t> ends;  ///< where each name ends in `text`

  std::size_t size() const { return ends.size(); }
  bool empty() const { return ends.empty(); }
  std::string_view operator[](std::size_t i) const {
    const std::int64_t begin = i ? ends[i - 1] : 0;
    return {text.data() + begin, static_cast<std::size_t>(ends[i] - begin)};
  }
  void push_back(std::string_view name) {
    ends.push_back(static_cast<std::int64_t>(text.append(name).size()));
  }
  friend bool operator==(const Names&, const Names&) = default;
};

enum class Sense { minimize, maximize };

/// Minimise or maximise ½ xᵀQx + cᵀx + c₀ subject to Ax ∈ rows and x ∈ variables.
struct Problem {
  std::string name;
  Sense sense = Sense::minimize;
  std::vector<double> objective;  ///< c
  double objective_constant = 0;  ///< c₀
  SparseMatrix quadratic;         ///< Q, with both triangles; left empty for a linear objective
  SparseMatrix constraints;       ///< A
  Domain rows;
  Domain variables;
  Names row_names;                     ///< empty, or one for each row
  Names column_names;                  ///< empty, or one for each variable
  std::vector<std::int32_t> integers;  ///< Variables, in increasing order, whose integrality is relaxed.

  /// The given name, or r0, r1, … and x0, x1, … in a problem without names.
  std::string row_name(std::int32_t row) const;
  std::string column_name(std::int32_t column) const;

  friend bool operator==(const Problem&, const Problem&) = default;
};

/// Throws InvalidInput, naming the offending index, unless sizes agree, the data are numbers, the cones are
/// well formed, and Q is symmetric and convex for the sense. Crossed bounds are valid: they are infeasible.
void validate(const Problem& problem);

}  // namespace halcone
