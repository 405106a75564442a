#include "solver/core/fingerprint.hpp"

#include <bit>

namespace halcone {
namespace {

struct Hash {
  std::uint64_t value = 0;

  void add(std::int64_t word) {
    value = (value ^ static_cast<std::uint64_t>(word)) * 0x9E3779B97F4A7C15 + 1;
    value ^= value >> 32;
  }
  void add(std::int32_t word) { add(std::int64_t{word}); }
  void add(double number) { add(std::bit_cast<std::int64_t>(number + 0.0)); }  // −0 is 0

  void add(const Cone& cone) {
    for (const std::int32_t word :
         {static_cast<std::int32_t>(cone.kind), cone.start, cone.size, cone.weights})
      add(word);
  }

  template <class T>
  void add(const std::vector<T>& values) {
    add(static_cast<std::int64_t>(values.size()));
    for (const T& entry : values) add(entry);
  }

  template <class... Parts>
  void add_all(const Parts&... parts) {
    (add(parts), ...);
  }
};

}  // namespace

std::uint64_t fingerprint(const Problem& problem) {
  Hash hash;
  hash.add_all(static_cast<std::int32_t>(problem.sense), problem.objective, problem.objective_constant);
  for (const SparseMatrix* matrix : {&problem.constraints, &problem.quadratic}) {
    if (matrix->nonzeros() > 0) hash.add_all(matrix->column_starts, matrix->row_indices, matrix->values);
  }
  for (const Domain* domain : {&problem.rows, &problem.variables}) {
    hash.add_all(domain->lower, domain->upper, domain->cones, domain->power_weights);
    for (const MatrixPattern& pattern : domain->patterns) hash.add_all(pattern.rows, pattern.columns);
  }
  return hash.value;
}

}  // namespace halcone
