// How a solve changes its plan midway: each change ends the run, and has the solve set up again.
#include <utility>

#include "solver/pipeline/pipeline.hpp"
#include "solver/pipeline/rescaling.hpp"
#include "solver/transform/cone_shearing.hpp"

namespace halcone {

/// Whether the solve is long enough to repay a presolve that was put off. One that shears its cones has many
/// iterations to go.
bool Pipeline::is_long() const {
  const bool is_stored = checkpoint_ && !checkpoint_->state.empty();
  if (is_stored && has_deferred_presolve(*checkpoint_)) return false;
  const bool shears = is_stored ? cone_sizes_in(*checkpoint_).sheared : cone_sizes_.sheared;
  return iterations_ >= Parameters::late_presolve || (shears && iterations_ > 0);
}

std::int64_t Pipeline::next_pause(const Run& run, std::int64_t give_up_at) const {
  std::int64_t pause = std::min(give_up_at, platform_.iterations_until_gpu());
  if (platform_.formulation().presolve_is_deferred) pause = std::min(pause, Parameters::late_presolve);
  return may_rescale_ ? std::min(pause, next_rescaling_pause(run)) : pause;
}

/// For a run that has paused. Returns nothing if it should simply go on.
std::optional<Pipeline::Replan> Pipeline::replan_due(Run& run, std::int64_t give_up_at) {
  const std::int64_t done = run.pdhg.iterations();
  if (done >= give_up_at) return Replan::start_from_origin;
  if (run.acceptor.transforms_failed()) return Replan::drop_transforms;
  if (platform_.formulation().late_presolve_is_due(done)) return Replan::presolve_late;
  if (may_rescale_) {
    if (std::optional<Rescaling> rescaling = rescaling_due(run, platform_.formulation(), *backend_)) {
      if (!rescaling->cone_sizes) return Replan::scale_thoroughly;
      cone_sizes_ = std::move(*rescaling->cone_sizes);
      return Replan::rescale_cones;
    }
  }
  if (done >= platform_.iterations_until_gpu() && platform_.has_gpu()) return Replan::move_to_gpu;
  return std::nullopt;
}

void Pipeline::replan(Replan change, Run& run) {
  const auto continue_from = [&](Point point) {
    checkpoint_ = {
        .iterations = iterations_, .primal = std::move(point.primal), .dual = std::move(point.dual)};
  };
  // Rescaled cones go on from the latest point, and on a large problem judging the best would cost too much.
  const bool goes_on =
      change == Replan::move_to_gpu ||
      (change == Replan::rescale_cones && !cone_sizes_.sheared && !cone_sizes_.empty() &&
       !run.acceptor.has_offer() && floors_are_costly(platform_.formulation().original_view()));
  if (!goes_on) abandoned_ = best_of_all_runs(run.acceptor.best(Status::iteration_limit));
  switch (change) {
    case Replan::start_from_origin:
      run.controller.say(Severity::note, "The last solution has not helped; starting again from the origin");
      start_ = {};
      return;
    case Replan::drop_transforms:
      run.controller.say(Severity::note,
                         "The reduced problem's answer does not carry over; continuing without presolve");
      continue_from(run.acceptor.best_point_of_pdhg());
      may_rescale_ = platform_.formulation().presolved != nullptr;
      return drop_presolve();
    case Replan::rescale_cones:
      run.controller.say(Severity::note,
                         cone_sizes_.sheared   ? "Shearing cones whose rows measure small differences"
                         : cone_sizes_.empty() ? "Shearing has not helped; continuing without it"
                                               : "Rescaling cones whose entries differ in size");
      return continue_from(platform_.formulation().to_original(backend_->download(Stored::latest)));
    case Replan::scale_thoroughly:
      run.controller.say(Severity::note,
                         "The iterates keep growing; starting again with more thorough scaling");
      scaling_ = Scaling::thorough;
      primal_weight_.reset();
      return continue_from({});
    case Replan::presolve_late:
      run.controller.say(Severity::note, "The solve has run long enough to repay presolve");
      return continue_from(platform_.formulation().to_original(backend_->download(Stored::latest)));
    case Replan::move_to_gpu: checkpoint_ = run.checkpoint(); return drop_backend();
  }
}

void Pipeline::follow_reformulation(Reformulation change) {
  Formulation& formulation = platform_.formulation();
  if (change == Reformulation::new_data) new_data_ = true;
  if (change != Reformulation::new_matrix) return;
  drop_backend();
  formulation.transformed_floors.forget();
  formulation.rescaled.reset();
  cone_sizes_ = {};
}

/// Rescales the cones as planned, or as a stored checkpoint had them.
void Pipeline::follow_scaling_plan(bool from_origin) {
  Formulation& formulation = platform_.formulation();
  if (checkpoint_ && !checkpoint_->state.empty()) {
    cone_sizes_ = cone_sizes_in(*checkpoint_);
    if (scaling_in(*checkpoint_) != scaling_) primal_weight_.reset();
    scaling_ = scaling_in(*checkpoint_);
  }
  if (from_origin) scaling_ = Scaling::usual;
  if (from_origin || !formulation.working_view().is_whole() || !cone_sizes_.fits(formulation.reduced()) ||
      (cone_sizes_.sheared && options_.method == Method::interior_point))
    cone_sizes_ = {};
  if (formulation.rescaled ? formulation.rescaled->sizes() == cone_sizes_ : cone_sizes_.empty()) {
    if (formulation.rescaled && new_data_) formulation.rescaled->take_new_data();
    return;
  }
  drop_backend();
  formulation.transformed_floors.forget();
  formulation.rescaled.reset();
  if (cone_sizes_.sheared) {
    formulation.rescaled = std::make_unique<ConeShearing>(formulation.reduced(), formulation.threads);
  } else if (!cone_sizes_.empty()) {
    formulation.rescaled =
        std::make_unique<ConeRescaling>(formulation.reduced(), cone_sizes_, formulation.threads);
  }
}

}  // namespace halcone
