#include "solver/transform/network/cancellation.hpp"

#include <atomic>
#include <functional>

#include "solver/transform/network/potential_terms.hpp"

namespace halcone::network {
namespace {

class Cancellation {
 public:
  Cancellation(const Problem& problem, const Potentials& potentials, const SpanningForest& forest)
      : matrix_(problem.constraints), potentials_(potentials), forest_(forest), link_of_(matrix_.rows, -1) {
    for (std::int32_t k = 0; const Link& link : potentials.links) link_of_[link.row] = k++;
  }

  void find(std::int32_t row, ColumnEntries& multiples) const {
    PotentialTerms terms(potentials_, row, std::identity{});
    if (const Link* twin = link_of_[row] < 0 ? twin_of(terms) : nullptr) {
      multiples.emplace_back(twin->row, -terms.begin()->value / twin->coefficient(terms.begin()->column));
      return;
    }
    // The deepest potential passes its coefficient to its parent, until a difference's two paths meet.
    const auto depth_of = [&](const auto& term) { return forest_.nodes[term.column].depth; };
    while (terms.size() > 0) {
      const auto* deepest = std::ranges::max_element(terms, {}, depth_of);
      if (depth_of(*deepest) == 0) return;
      const auto [j, value] = *deepest;
      const Link& link = potentials_.links[forest_.nodes[j].link];
      if (link.row == row) return;
      multiples.emplace_back(link.row, -value / link.coefficient(j));
      terms.replace(deepest, link.other_end(j));
    }
  }

 private:
  /// The stiffest link between the two potentials of a difference, which is shorter than the forest's path.
  const Link* twin_of(const PotentialTerms& terms) const {
    constexpr std::int64_t longest_search = 64;
    if (terms.size() != 2 || terms.begin()->value != -terms.begin()[1].value) return nullptr;
    std::int32_t near = terms.begin()->column, far = terms.begin()[1].column;
    if (forest_.nodes[near].root != forest_.nodes[far].root) return nullptr;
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
