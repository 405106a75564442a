#include "solver/part.hpp"

#include "solver/fingerprint.hpp"

namespace halcone {

std::uint64_t Part::fingerprint() const {
  return shared_ ? shared_->fingerprint() : halcone::fingerprint(problem);
}

std::vector<double> Part::multiply(Operand operand, std::span<const double> x, Terms terms,
                                   int threads) const {
  if (shared_) return shared_->multiply(operand, x, terms);
  if (operand == Operand::transposed_constraints)
    return multiply_transposed(problem.constraints, x, terms, threads);
  if (operand == Operand::quadratic) return halcone::multiply(problem.quadratic, x, x.size(), terms, threads);
  return halcone::multiply(problem.constraints, x, problem.rows.size(), terms, threads);
}

}  // namespace halcone
