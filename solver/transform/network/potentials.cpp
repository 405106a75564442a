#include "solver/transform/network/potentials.hpp"

#include <algorithm>
#include <span>

#include "solver/core/matrix_entry.hpp"
#include "solver/core/noise.hpp"
#include "solver/core/parameters.hpp"
#include "solver/transform/presolve/transpose.hpp"

namespace halcone::network {
namespace {

/// Tests what can be seen without the rows.
bool may_be_potential(const Problem& problem, const DomainView& rows, std::int32_t j) {
  const SparseMatrix& quadratic = problem.quadratic;
  if (!is_free_of_charge(problem, j) || (quadratic.nonzeros() > 0 && column_length(quadratic, j) > 0))
    return false;
  const SparseMatrix& matrix = problem.constraints;
  const auto column =
      std::span(matrix.row_indices).subspan(matrix.column_starts[j], column_length(matrix, j));
  return std::ranges::none_of(column, [&](std::int32_t i) { return rows.in_cone(i); }) &&
         std::ranges::any_of(column, [&](std::int32_t i) { return is_equation(problem.rows, i); });
}

/// A row with a single entry counts too, since that is how a model grounds its potentials.
bool is_only_in_differences(const SparseMatrix& matrix, const SparseMatrix& by_row, std::int32_t j) {
  bool only = true;
  for_each_in_column(matrix, j, [&](std::int32_t i, double value) {
    const std::int64_t length = column_length(by_row, i);
    const auto first = by_row.values.begin() + by_row.column_starts[i];
    only = only && length <= longest_potential_row &&
           (value == 0 || length == 1 || std::find(first, first + length, -value) != first + length);
  });
  return only;
}

std::optional<Link> link_in(const Potentials& potentials, std::int32_t row) {
  Link link{row};
  int ends = 0;
  double sum = 0, largest_other = 0;
  for_each_in_column(potentials.by_row, row, [&](std::int32_t j, double value) {
    if (!potentials.is_potential[j]) {
      largest_other = std::max(largest_other, std::fabs(value));
      return;
    }
    ++ends;
    sum += link.value = value;
    link.from = std::exchange(link.to, j);
  });
  if (ends != 2 || sum != 0) return std::nullopt;
  constexpr double stiffest = 1e30;
  link.stiffness = static_cast<float>(std::min(stiffest, std::fabs(link.value) / largest_other));
  return link;
}

}  // namespace

std::optional<Potentials> find_potentials(const Problem& problem, presolving::Watch& watch) {
  const std::int32_t columns = problem.variables.size();
  const std::int64_t work = problem.constraints.nonzeros() + columns;
  const double fewest = larger(Parameters::fewest_potentials, Parameters::least_potential_share * columns);
  Potentials found{.is_potential = std::vector<std::uint8_t>(columns)};
  const auto enough_pass = [&](const auto& test) {
    watch.for_each(columns, work,
                   [&](std::int64_t j) { found.is_potential[j] = test(static_cast<std::int32_t>(j)); });
    return static_cast<double>(std::ranges::count(found.is_potential, 1)) >= fewest;
  };
  const DomainView rows(problem.rows, 1);
  if (!enough_pass([&](std::int32_t j) { return may_be_potential(problem, rows, j); })) return std::nullopt;

  const Noise noise = Noise::find({problem, watch.threads_for(work)});
  const SparseMatrix& matrix = noise.meant(problem.constraints);
  const auto nonzeros_of = [&](std::int32_t j, auto visit) {
    for_each_in_column(matrix, j, [&](std::int32_t i, double value) {
      if (value != 0) visit(i, value);
    });
  };
  presolving::Transposition(columns, matrix.rows, matrix.nonzeros(), watch, nonzeros_of).write(found.by_row);
  if (!enough_pass([&](std::int32_t j) {
        return found.is_potential[j] && is_only_in_differences(matrix, found.by_row, j);
      }))
    return std::nullopt;

  std::vector<std::uint8_t> is_link(matrix.rows);
  watch.for_each(matrix.rows, work, [&](std::int64_t i) {
    const auto row = static_cast<std::int32_t>(i);
    is_link[i] = is_equation(problem.rows, row) && link_in(found, row);
  });
  for (const FaintRow& faint : noise.faint_rows) is_link[faint.row] = 0;
  found.links.reserve(std::ranges::count(is_link, 1));
  for (std::int32_t i = 0; i < matrix.rows; ++i) {
    if (is_link[i]) found.links.push_back({i});
  }
  watch.for_each(std::ssize(found.links), work, [&](std::int64_t k) {
    found.links[k] = link_in(found, found.links[k].row).value_or(Link{});
  });

  // Presolve's own rule takes the equations that have no other variable.
  const auto has_others = [&](const Link& link) { return column_length(found.by_row, link.row) > 2; };
  if (static_cast<double>(std::ranges::count_if(found.links, has_others)) < fewest) return std::nullopt;
  return found;
}

}  // namespace halcone::network
