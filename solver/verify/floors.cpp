#include "solver/verify/floors.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <system_error>

#include "kernels/cpu/machine.hpp"
#include "kernels/long_work.hpp"
#include "solver/core/host_loops.hpp"
#include "solver/core/noise.hpp"
#include "solver/verify/size_fit.hpp"

namespace halcone {
namespace {

// A floor is a share of its entry's fitted size. Penalty costs and bounds that stand for infinity inflate
// that size, so the floor is also kept under the entry's own bound or cost, and near those of its neighbours.
constexpr double usual_share = 1e-2;
constexpr double least_share = 1e-8;
constexpr double neighbour_multiple = 100;

/// The objective's floor only serves an optimum of 0. It is this share of the harmonic mean of the
/// objective's terms, on which penalty costs have little effect.
constexpr double objective_share = 1e-6;

/// For each entry, its bound of least magnitude that is neither 0 nor noise; 0 if it has none.
std::vector<double> stated_sizes(const Domain& domain, double noise, int threads) {
  std::vector<double> sizes(domain.size());
  for_each_index(domain.size(), threads, [&](std::int64_t i) {
    for (const double bound : {std::fabs(domain.lower[i]), std::fabs(domain.upper[i])}) {
      if (bound > noise && bound < infinity && (sizes[i] == 0 || bound < sizes[i])) sizes[i] = bound;
    }
  });
  return sizes;
}

std::vector<double> reciprocals(std::vector<double> sizes, int threads) {
  for_each_index(std::ssize(sizes), threads,
                 [&](std::int64_t i) { sizes[i] = sizes[i] > 0 ? 1 / sizes[i] : 0; });
  return sizes;
}

/// Finds the floors of the entries along `axis`: of the rows from bounds, or of the reduced costs from costs.
/// `other_sizes` receives the sizes of the values that they multiply.
std::vector<double> floors_along(SizeFit& fit, Axis axis, const std::vector<double>& stated,
                                 const std::vector<double>& other_stated, std::vector<double>& other_sizes,
                                 int threads) {
  std::vector<double> floors;
  fit.solve(axis, stated, other_stated, floors, other_sizes);

  // A value of the other side matters once its term is as large as some entry's stated size.
  std::vector<double> sensitivity = fit.largest_terms(axis, reciprocals(stated, threads));
  for_each_index(std::ssize(sensitivity), threads, [&](std::int64_t k) {
    if (other_stated[k] > 0) sensitivity[k] = std::max(sensitivity[k], 1 / other_stated[k]);
    if (sensitivity[k] > 0) other_sizes[k] = std::min(other_sizes[k], neighbour_multiple / sensitivity[k]);
  });
  const std::vector<double> smallest_term =
      reciprocals(fit.largest_quotients(axis, std::move(sensitivity)), threads);
  for_each_index(std::ssize(floors), threads, [&](std::int64_t i) {
    double floor = usual_share * floors[i];
    if (stated[i] > 0) floor = std::min(floor, stated[i]);
    if (smallest_term[i] > 0) floor = std::min(floor, neighbour_multiple * smallest_term[i]);
    floors[i] = std::max(floor, least_share * floors[i]);
  });
  return floors;
}

}  // namespace

Floors find_floors(const ProblemView& view, const kernels::Poll& poll) {
  const Problem& problem = view.problem;
  const Noise noise = Noise::find(view);
  SizeFit fit(view, noise.meant(view.block()), poll);
  const std::optional<Domain> meant_rows = noise.meant(problem.rows);
  const std::vector<double> curvatures = view.quadratic_diagonal();
  const double bound_noise = noise_in_bounds(view);
  const double cost_noise = noise_in_costs(view);

  std::vector<double> variables = stated_sizes(problem.variables, bound_noise, view.threads);
  std::vector<double> costs(variables.size());
  for_each_index(std::ssize(costs), view.threads, [&](std::int64_t j) {
    if (std::fabs(problem.objective[j]) > cost_noise) costs[j] = std::fabs(problem.objective[j]);
    // With no bound to go by, a variable is as large as its own terms of the objective would make it.
    if (variables[j] == 0 && curvatures[j] != 0) variables[j] = costs[j] / std::fabs(curvatures[j]);
  });
  Floors floors;
  std::vector<double>& sizes = floors.variable_sizes;
  const std::vector<double> rows =
      stated_sizes(meant_rows ? *meant_rows : problem.rows, bound_noise, view.threads);
  floors.rows = floors_along(fit, Axis::rows, rows, variables, sizes, view.threads);

  double reciprocal_terms = 0, terms = 0;
  for (std::size_t j = 0; j < costs.size(); ++j) {
    if (costs[j] == 0) costs[j] = std::fabs(curvatures[j]) * sizes[j];
    if (!is_normal(costs[j] * sizes[j])) continue;
    reciprocal_terms += 1 / (costs[j] * sizes[j]);
    ++terms;
  }
  floors.variables = floors_along(fit, Axis::variables, costs, std::vector<double>(problem.rows.size()),
                                  floors.multiplier_sizes, view.threads);
  // If nothing states a size, the optimum can only be 0, so there is no small objective to protect.
  const auto is_zero = [](double size) { return size == 0; };
  const bool homogeneous =
      view.ranks().all(std::ranges::all_of(rows, is_zero) && std::ranges::all_of(variables, is_zero));
  // With no objective at all the floor is infinite, since every feasible point is optimal.
  floors.objective = (homogeneous ? 1 : objective_share) * std::max(view.ranks().sum(terms), 1.0) /
                     view.ranks().sum(reciprocal_terms);
  return floors;
}

bool floors_are_costly(const ProblemView& view) {
  return view.ranks().sum(view.block().nonzeros()) > 500'000;
}

const Floors& FloorsCache::get(const ProblemView& view) {
  has_been_needed_ = true;
  if (search_.valid()) floors_ = search_.get();
  return floors_ ? *floors_ : floors_.emplace(find_floors(view));
}

void FloorsCache::start_search(const ProblemView& view) {
  if (floors_ || search_.valid()) return;
  stop_ = {};
  const auto search = [view, stop = stop_.get_token(), cores = kernels::allowed_cores()] {
    sched_setaffinity(0, sizeof cores, &cores);  // OpenMP may have bound our parent to one core.
    return find_floors(view, [&] {
      if (stop.stop_requested()) throw kernels::WorkAbandoned{};
    });
  };
  try {
    search_ = std::async(std::launch::async, search);
  } catch (const std::system_error&) {
    search_ = {};  // There is no thread to be had, so `get` will do the work.
  }
}

void FloorsCache::stop_search() noexcept {
  if (!search_.valid()) return;
  stop_.request_stop();
  try {
    floors_ = search_.get();
  } catch (...) {
    floors_.reset();  // If it failed by itself, `get` will meet the same fault, and can report it.
  }
}

void FloorsCache::forget() {
  stop_search();
  floors_.reset();
}

}  // namespace halcone
