// The two exchanges of a sparse product: ranks pool their parts of a vector, and add up their partial
// results.
#pragma once

#include <vector>

#include "distributed/grid_shape.hpp"
#include "distributed/world.hpp"

namespace halcone::distributed {

/// The calling rank's line of the grid, and how much of a vector each member owns.
struct Line {
  Along along = Along::all;
  int member = 0;
  std::vector<int> counts;
  std::vector<int> offsets;

  /// `sizes` has an entry for each rank of the grid.
  Line(GridShape shape, Along direction, int rank, const std::vector<std::int32_t>& sizes);

  int members() const { return static_cast<int>(counts.size()); }
  int own_size() const { return counts[member]; }
  int whole_size() const { return offsets.back() + counts.back(); }
};

enum class Combine { sum, largest };

/// Each call is made by every rank of the grid, for its own line.
class Transport {
 public:
  virtual ~Transport() = default;
  virtual void gather(const Line& line, const double* own, double* whole) = 0;

  /// Combines the members' `whole` vectors, and leaves each member its own part.
  virtual void reduce(const Line& line, Combine combine, const double* whole, double* own) = 0;

  /// Returns once nothing that is queued still depends on another rank.
  virtual void settle() {}
};

/// Through MPI, for vectors on the host.
class HostTransport final : public Transport {
 public:
  HostTransport(const World& world, GridShape shape);

  void gather(const Line& line, const double* own, double* whole) override;
  void reduce(const Line& line, Combine combine, const double* whole, double* own) override;

 private:
  MPI_Comm among(const Line& line) const;

  const World& world_;
  Communicator row_, column_;
  std::vector<double> received_;
};

}  // namespace halcone::distributed
