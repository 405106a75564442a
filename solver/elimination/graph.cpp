#include "solver/elimination/graph.hpp"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>
#include <chrono>
#include <future>
#include <numeric>
#include <system_error>
#include <thread>
#include <utility>

namespace halcone::elimination {
namespace {

std::vector<std::int32_t> order_by_eigen(const Graph& graph) {
  // Eigen's ordering reads only the pattern, but its matrices must have values.
  const std::vector<char> values(graph.neighbours.size());
  const Eigen::Map<const Eigen::SparseMatrix<char>> matrix(graph.size(), graph.size(), graph.starts.back(),
                                                           graph.starts.data(), graph.neighbours.data(),
                                                           values.data());
  Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, std::int32_t> order;
  Eigen::AMDOrdering<std::int32_t>()(matrix.selfadjointView<Eigen::Lower>(), order);
  return {order.indices().begin(), order.indices().end()};
}

}  // namespace

Graph::Graph(std::int32_t nodes, std::span<const Position> pattern, const kernels::Poll& poll)
    : starts(nodes + 1) {
  for (const auto [row, column] : pattern) {
    ++starts[row];
    if (row != column) ++starts[column];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  neighbours = kernels::polled_zeros<std::int32_t>(starts.back(), poll);
  for (const auto [row, column] : pattern) {
    if (starts[row] % (1 << 20) == 0) poll();
    neighbours[--starts[row]] = column;
    if (row != column) neighbours[--starts[column]] = row;
  }

  std::vector<std::int32_t> last_seen_from(nodes, -1);
  std::int32_t kept = 0;
  for (std::int32_t node = 0; node < nodes; ++node) {
    const std::int32_t first = kept;
    for (const std::int32_t neighbour : (*this)[node]) {
      if (std::exchange(last_seen_from[neighbour], node) != node) neighbours[kept++] = neighbour;
    }
    starts[node] = first;
  }
  neighbours.resize(starts.back() = kept);
}

/// The library cannot be interrupted. So on a large graph it gets a thread, which finishes alone if the poll
/// ends the wait.
std::vector<std::int32_t> minimum_degree_order(Graph given, const kernels::Poll& poll) {
  constexpr std::size_t most_neighbours_without_polls = 200'000;
  if (given.size() == 0) return {};
  if (given.neighbours.size() <= most_neighbours_without_polls) return order_by_eigen(given);
  const auto graph = std::make_shared<const Graph>(std::move(given));
  std::packaged_task task([graph] { return order_by_eigen(*graph); });
  auto order = task.get_future();
  try {
    std::thread(std::move(task)).detach();
  } catch (const std::system_error&) {
    return order_by_eigen(*graph);
  }
  while (order.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) poll();
  return order.get();
}

}  // namespace halcone::elimination
