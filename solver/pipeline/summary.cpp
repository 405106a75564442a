#include <algorithm>
#include <cmath>

#include <halcone/summary.hpp>

#include "kernels/cpu/dispatch.hpp"
#include "kernels/layout.hpp"
#include "solver/backend/device_choice.hpp"

namespace halcone {
namespace {

MagnitudeRange widen(MagnitudeRange range, const std::vector<double>& values) {
  double smallest = infinity, largest = range.largest;
  if (largest > 0) smallest = range.smallest;
  kernels::run_vectorised([&] {
    double least = smallest, most = largest;
#pragma omp simd reduction(min : least) reduction(max : most)
    for (const double* value = values.data(); value < values.data() + values.size(); ++value) {
      const double magnitude = std::fabs(*value);
      const double low = magnitude > 0 ? magnitude : infinity, high = magnitude < infinity ? magnitude : 0;
      least = low < least ? low : least;
      most = high > most ? high : most;
    }
    smallest = least;
    largest = most;
  });
  return largest > 0 ? MagnitudeRange{smallest, largest} : range;
}

void tally(const std::vector<Cone>& cones, std::vector<ConeTally>& tallies) {
  for (const Cone& cone : cones) {
    auto entry =
        std::find_if(tallies.begin(), tallies.end(), [&](const ConeTally& t) { return t.kind == cone.kind; });
    if (entry == tallies.end())
      entry = tallies.insert(entry, {cone.kind, kernels::cone_name(cone.kind), 0, cone.size, cone.size});
    ++entry->count;
    entry->smallest = std::min(entry->smallest, cone.size);
    entry->largest = std::max(entry->largest, cone.size);
  }
}

}  // namespace

ProblemSummary summarize(const Problem& problem) {
  ProblemSummary summary{
      .matrix = widen({}, problem.constraints.values),
      .objective = widen({}, problem.objective),
      .quadratic = widen({}, problem.quadratic.values),
      .row_bounds = widen(widen({}, problem.rows.lower), problem.rows.upper),
      .variable_bounds = widen(widen({}, problem.variables.lower), problem.variables.upper),
      .device_bytes = device_bytes_needed(problem)};
  tally(problem.variables.cones, summary.cones);
  tally(problem.rows.cones, summary.cones);
  return summary;
}

}  // namespace halcone
