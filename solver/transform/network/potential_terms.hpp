#pragma once

#include <algorithm>
#include <array>

#include "solver/core/cancelling_sum.hpp"
#include "solver/core/matrix_entry.hpp"
#include "solver/transform/network/potentials.hpp"

namespace halcone::network {

/// A row's terms in potentials, while those are replaced by others.
class PotentialTerms {
 public:
  struct Term {
    std::int32_t column;
    double value;
  };

  /// Each potential j of the row stands as `column_of(j)`.
  PotentialTerms(const Potentials& potentials, std::int32_t row, const auto& column_of) {
    for_each_in_column(potentials.by_row, row, [&](std::int32_t j, double value) {
      if (potentials.is_potential[j]) add(column_of(j), value);
    });
  }

  const Term* begin() const { return terms_.data(); }
  const Term* end() const { return begin() + count_; }
  int size() const { return count_; }

  void replace(const Term* term, std::int32_t column) {
    const double value = term->value;
    remove(term);
    add(column, value);
  }

 private:
  void remove(const Term* term) { terms_[term - begin()] = terms_[--count_]; }

  /// Rounding is judged beside the largest term so far. If it were left on a root, that free variable could
  /// meet the row whatever the others did.
  void add(std::int32_t column, double value) {
    largest_ = std::max(largest_, std::fabs(value));
    const Term* term = std::ranges::find(*this, column, &Term::column);
    if (term == end()) {
      terms_[count_++] = {column, value};
    } else if (std::fabs(terms_[term - begin()].value += value) < rounding_share * largest_) {
      remove(term);
    }
  }

  std::array<Term, longest_potential_row> terms_{};
  int count_ = 0;
  double largest_ = 0;
};

}  // namespace halcone::network
