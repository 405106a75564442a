#include "solver/transform/network/cancellation.hpp"

#include <array>
#include <atomic>

#include "solver/core/matrix_entry.hpp"

namespace halcone::network {
namespace {

class Cancellation {
 public:
  Cancellation(const Problem& problem, const Potentials& potentials, const SpanningForest& forest)
      : matrix_(problem.constraints), potentials_(potentials), forest_(forest), link_of_(matrix_.rows, -1) {
    for (std::int32_t k = 0; const Link& link : potentials.links) link_of_[link.row] = k++;
  }

  void find(std::int32_t row, ColumnEntries& multiples) const {
    Terms terms;
    for_each_in_column(potentials_.by_row, row, [&](std::int32_t j, double value) {
      if (potentials_.is_potential[j]) terms.add(j, value);
    });
    if (const Link* twin = link_of_[row] < 0 ? twin_of(terms) : nullptr) {
      multiples.emplace_back(twin->row, -terms.list[0].value / twin->coefficient(terms.list[0].column));
      return;
    }
    // The deepest potential passes its coefficient to its parent, until a difference's two paths meet.
    const auto depth_of = [&](const Term& term) { return forest_.nodes[term.column].depth; };
    while (terms.count > 0) {
      Term* deepest = std::ranges::max_element(terms.list.data(), terms.end(), {}, depth_of);
      if (depth_of(*deepest) == 0) return;
      const auto [j, value] = *deepest;
      const Link& link = potentials_.links[forest_.nodes[j].link];
      if (link.row == row) return;
      multiples.emplace_back(link.row, -value / link.coefficient(j));
      terms.remove(deepest);
      terms.add(link.other_end(j), value);
    }
  }

 private:
  struct Term {
    std::int32_t column;
    double value;
  };

  /// A row's potentials.
  struct Terms {
    Term* end() { return list.data() + count; }
    void remove(Term* term) { *term = list[--count]; }
    void add(std::int32_t column, double value) {
      Term* term = std::ranges::find(list.data(), end(), column, &Term::column);
      if (term == end()) {
        list[count++] = {column, value};
      } else if ((term->value = cancelling_sum(term->value, value)) == 0) {
        remove(term);
      }
    }

    std::array<Term, longest_potential_row> list{};
    int count = 0;
  };

  /// The stiffest link between the two potentials of a difference, which is shorter than the forest's path.
  const Link* twin_of(const Terms& terms) const {
    constexpr std::int64_t longest_search = 64;
    if (terms.count != 2 || terms.list[0].value != -terms.list[1].value) return nullptr;
    std::int32_t near = terms.list[0].column, far = terms.list[1].column;
    if (column_length(matrix_, far) < column_length(matrix_, near)) std::swap(near, far);
    if (column_length(matrix_, near) > longest_search) return nullptr;
    const Link* twin = nullptr;
    for_each_in_column(matrix_, near, [&](std::int32_t i, double) {
      if (link_of_[i] < 0) return;
      const Link& link = potentials_.links[link_of_[i]];
      const bool joins = std::minmax(link.from, link.to) == std::minmax(near, far);
      if (joins && (!twin || link.stiffness > twin->stiffness)) twin = &link;
    });
    return twin;
  }

  const SparseMatrix& matrix_;
  const Potentials& potentials_;
  const SpanningForest& forest_;
  std::vector<std::int32_t> link_of_;  ///< for each row; −1 if it is none
};

}  // namespace

std::optional<SparseMatrix> cancelling_multiples(const Problem& problem, const Potentials& potentials,
                                                 const SpanningForest& forest, std::int64_t most_multiples,
                                                 const AssemblyEffort& effort) {
  const Cancellation cancellation(problem, potentials, forest);
  // Long paths are counted as they are found, so that the work ends early if they are too many. Threads
  // would contend for the count if it took the short ones too.
  constexpr std::int64_t short_path = 16;
  const std::int64_t most_counted = 2 * most_multiples;  // Each column is formed twice.
  std::atomic<std::int64_t> counted = 0;
  struct TooMany {};
  const auto fill = [&](std::int32_t row, ColumnEntries& multiples) {
    cancellation.find(row, multiples);
    const std::int64_t length = std::ssize(multiples);
    if (length > short_path && (counted += length) > most_counted) throw TooMany{};
  };
  try {
    SparseMatrix multiples = assemble_columns(problem.rows.size(), problem.rows.size(), effort, fill);
    if (multiples.nonzeros() <= most_multiples) return multiples;
  } catch (const TooMany&) {
  }
  return std::nullopt;
}

}  // namespace halcone::network
