// A copy of a problem in which some cones are replaced, and the entries around them move up or down.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include <halcone/problem.hpp>

namespace halcone::chordal {

/// One side of the copy.
struct Renumbering {
  /// Gets a cone of the source. If it is to be replaced, this appends its replacement to the domain, sets the
  /// places of those of its entries that are kept, and returns true.
  using Replace = std::function<bool(const Cone&, Domain&, std::span<std::int32_t>)>;

  /// Entries that are kept bring their bounds, or apex, with them.
  Renumbering(const Domain& source, Domain& copy, const Replace& replace);
  Renumbering() = default;

  /// Entries that are new, or were dropped, get 0.
  std::vector<double> to_copy(const std::vector<double>& values, std::int32_t size) const;
  std::vector<double> to_source(const std::vector<double>& values) const;

  std::vector<std::int32_t> places;  ///< in the copy, of each entry of the source; −1 if it was dropped
};

/// Gives the copy, whose domains are complete, the source's objective and matrices, and the `added` entries
/// of A.
void copy_data(const Problem& source, const Renumbering& variables, const Renumbering& rows,
               std::vector<Triplet> added, Problem& copy);

}  // namespace halcone::chordal
