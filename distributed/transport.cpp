#include "distributed/transport.hpp"

#include <algorithm>

namespace halcone::distributed {
namespace {

Communicator split_along(const World& world, GridShape shape, Along along) {
  world.roll_call();
  return {world.handle(), shape.line_of(world.index(), along)};
}

}  // namespace

Line::Line(GridShape shape, Along direction, int rank, const std::vector<std::int32_t>& sizes)
    : along(direction) {
  for (int place = 0; place < shape.members(along); ++place) {
    const int neighbour = shape.rank_at(along, shape.line_of(rank, along), place);
    if (neighbour == rank) member = place;
    offsets.push_back(place == 0 ? 0 : whole_size());
    counts.push_back(sizes[neighbour]);
  }
}

HostTransport::HostTransport(const World& world, GridShape shape)
    : world_(world),
      row_(split_along(world, shape, Along::row)),
      column_(split_along(world, shape, Along::column)) {}

void HostTransport::gather(const Line& line, const double* own, double* whole) {
  world_.roll_call();
  if (line.whole_size() == 0) return;
  std::copy_n(own, line.own_size(), whole + line.offsets[line.member]);
  MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, whole, line.counts.data(), line.offsets.data(), MPI_DOUBLE,
                 among(line));
}

// MPI_Reduce_scatter would allocate more than the whole vector in every call, and may add in any order.
void HostTransport::reduce(const Line& line, Combine combine, const double* whole, double* own) {
  const int size = line.own_size();
  if (line.members() > 1 && std::ssize(received_) < size) received_.resize(size);
  world_.roll_call();
  std::copy_n(whole + line.offsets[line.member], size, own);
  for (int distance = 1; distance < line.members(); ++distance) {
    const int to = (line.member + distance) % line.members();
    const int from = (line.member + line.members() - distance) % line.members();
    MPI_Sendrecv(whole + line.offsets[to], line.counts[to], MPI_DOUBLE, to, 0, received_.data(), size,
                 MPI_DOUBLE, from, 0, among(line), MPI_STATUS_IGNORE);
    for (int i = 0; i < size; ++i)
      own[i] = combine == Combine::sum ? own[i] + received_[i] : std::max(own[i], received_[i]);
  }
}

MPI_Comm HostTransport::among(const Line& line) const {
  return line.along == Along::row      ? row_.get()
         : line.along == Along::column ? column_.get()
                                       : world_.handle();
}

}  // namespace halcone::distributed
