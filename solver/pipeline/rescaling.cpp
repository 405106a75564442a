#include "solver/pipeline/rescaling.hpp"

#include <limits>
#include <utility>

#include "solver/transform/cone_sizes.hpp"
#include "solver/transform/thin_cones.hpp"

namespace halcone {
namespace {

/// Ranks never rescale cones, since no rank has the whole matrix.
std::optional<ConeSizes> resize_cones(Run& run, const Formulation& formulation, Backend& backend) {
  if (!formulation.working_view().is_whole()) return std::nullopt;
  if (!run.has_rescalable_cones)
    run.has_rescalable_cones = has_rescalable_cones(formulation.reduced(), formulation.threads);
  if (!*run.has_rescalable_cones) return std::nullopt;
  return better_cone_sizes(formulation, backend.download(Stored::latest));
}

/// It is tried once PDHG has proved slow, and only early enough to have its trial.
bool should_shear(Run& run, const Formulation& formulation) {
  const auto done = static_cast<double>(run.pdhg.iterations());
  return done >= Parameters::earliest_shearing && done <= Parameters::latest_shearing &&
         std::exchange(run.may_have_thin_cones, false) &&
         !find_thin_cones(formulation.reduced(), formulation.threads).empty();
}

/// The original problem judges, since the sheared one overstates its errors.
bool shearing_has_failed(Run& run) {
  constexpr Tolerances kept{Parameters::error_that_keeps_shearing, Parameters::error_that_keeps_shearing};
  return static_cast<double>(run.pdhg.iterations()) >= Parameters::end_of_shearing_trial &&
         !(kept.excess(Figures(run.acceptor.best(Status::iteration_limit))) <= 1);
}

/// A point runs away if there is no solution, or if the solution lies at the end of a long chain of growth.
/// Only in the second case do further passes change the scales much. This leaves the back end as it found it.
bool thorough_scaling_differs(Backend& backend, const Ranks& ranks, Deadline deadline) {
  const NamedVectors saved = backend.save();
  bool in_time = backend.choose_scales(deadline, Scaling::thorough);
  const std::vector<double> thorough = backend.download(Stored::scales).primal;
  in_time = backend.choose_scales(Deadline::max(), Scaling::usual) && in_time;
  const std::vector<double> usual = backend.download(Stored::scales).primal;
  backend.restore(saved);
  NormTotals growth, shrinkage;
  for (std::size_t j = 0; j < usual.size(); ++j) {
    growth.add(thorough[j] / usual[j]);
    shrinkage.add(usual[j] / thorough[j]);
  }
  const double largest_growth = ranks.merged(growth).largest;
  return largest_growth * ranks.merged(shrinkage).largest > Parameters::thorough_scaling_change && in_time;
}

}  // namespace

std::int64_t next_rescaling_pause(const Run& run) {
  return run.next_rescaling < infinity ? static_cast<std::int64_t>(run.next_rescaling)
                                       : std::numeric_limits<std::int64_t>::max();
}

std::optional<Rescaling> rescaling_due(Run& run, const Formulation& formulation, Backend& backend) {
  const std::int64_t done = run.pdhg.iterations();
  if (done < next_rescaling_pause(run)) return std::nullopt;
  run.schedule_rescaling();
  if (formulation.is_sheared())
    return shearing_has_failed(run) ? std::optional(Rescaling{ConeSizes{}}) : std::nullopt;
  if (should_shear(run, formulation)) return Rescaling{ConeSizes{.sheared = true}};
  if (auto sizes = resize_cones(run, formulation, backend)) return Rescaling{std::move(sizes)};
  const bool runs_away =
      !run.pdhg.lasting_primal_weight() && static_cast<double>(done) >= Parameters::earliest_thorough_scaling;
  if (runs_away && std::exchange(run.tried_thorough_scaling, 1) == 0 &&
      thorough_scaling_differs(backend, formulation.ranks(), run.controller.deadline()))
    return Rescaling{};
  return std::nullopt;
}

}  // namespace halcone
