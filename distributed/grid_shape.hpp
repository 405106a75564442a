// Ranks stand in a grid, row by row. A rank's block of A has the rows that its row of the grid owns, and the
// columns that its column of the grid owns.
#pragma once

#include <cstdint>

namespace halcone::distributed {

/// A set of ranks that exchange a vector.
enum class Along : std::uint8_t { row, column, all };

struct GridShape {
  int rows = 1;
  int columns = 1;

  int ranks() const { return rows * columns; }

  /// How many lines run along `along`, and how many ranks each has.
  int lines(Along along) const { return ranks() / members(along); }
  int members(Along along) const {
    return along == Along::row ? columns : along == Along::column ? rows : ranks();
  }

  int line_of(int rank, Along along) const {
    return along == Along::row ? rank / columns : along == Along::column ? rank % columns : 0;
  }
  int rank_at(Along along, int line, int member) const {
    return along == Along::column ? member * columns + line : line * columns + member;
  }
};

}  // namespace halcone::distributed
