#include "distributed/transport.hpp"

namespace halcone::distributed {
namespace {

/// MPI may refuse the null pointer of an empty vector.
template <class T>
T* or_placeholder(T* pointer, T& placeholder) {
  return pointer ? pointer : &placeholder;
}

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
  const double no_input = 0;
  double no_output = 0;
  world_.roll_call();
  MPI_Allgatherv(or_placeholder(own, no_input), line.own_size(), MPI_DOUBLE, or_placeholder(whole, no_output),
                 line.counts.data(), line.offsets.data(), MPI_DOUBLE, among(line));
}

void HostTransport::reduce(const Line& line, Combine combine, const double* whole, double* own) {
  const double no_input = 0;
  double no_output = 0;
  world_.roll_call();
  MPI_Reduce_scatter(or_placeholder(whole, no_input), or_placeholder(own, no_output), line.counts.data(),
                     MPI_DOUBLE, combine == Combine::sum ? MPI_SUM : MPI_MAX, among(line));
}

MPI_Comm HostTransport::among(const Line& line) const {
  return line.along == Along::row      ? row_.get()
         : line.along == Along::column ? column_.get()
                                       : world_.handle();
}

}  // namespace halcone::distributed
