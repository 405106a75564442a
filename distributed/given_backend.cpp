#include "distributed/given_backend.hpp"

namespace halcone::distributed {
namespace {

class GivenBackend final : public Backend {
 public:
  GivenBackend(const Shard& shard, std::unique_ptr<Backend> engine)
      : shard_(shard), engine_(std::move(engine)) {}

  bool choose_scales(Deadline deadline, Scaling scaling) override {
    return engine_->choose_scales(deadline, scaling);
  }
  Lengths adapt_scales(const Lengths& drift, Deadline deadline) override {
    return engine_->adapt_scales(drift, deadline);
  }
  void rescale_for_warm_start(Deadline deadline) override { engine_->rescale_for_warm_start(deadline); }
  const ScaledNorms& norms() const override { return engine_->norms(); }
  void prepare(int count) override { engine_->prepare(count); }
  void aim_at(Goal goal) override { engine_->aim_at(goal); }
  void measure_data() override { engine_->measure_data(); }
  void start_at_best() override { engine_->start_at_best(); }
  Measurement advance(const StepSizes& step_sizes, std::int64_t epoch_iterations, int count) override {
    return engine_->advance(step_sizes, epoch_iterations, count);
  }
  Measurement advance_in_slices(const StepSizes& step_sizes, std::int64_t epoch_iterations, int& count,
                                int slice, const std::function<bool()>& go_on) override {
    return engine_->advance_in_slices(step_sizes, epoch_iterations, count, slice, go_on);
  }
  ComponentwiseTotals measure_componentwise(bool uses_floors) override {
    return engine_->measure_componentwise(uses_floors);
  }
  void load_floors(const Floors& floors) override {
    engine_->load_floors({shard_.rows.to_owners(floors.rows), shard_.variables.to_owners(floors.variables)});
  }
  bool is_on_gpu() const override { return engine_->is_on_gpu(); }
  void restart() override { engine_->restart(); }
  void keep_as_best() override { engine_->keep_as_best(); }
  RayMeasure try_ray(RayCandidate candidate) override { return engine_->try_ray(candidate); }
  void make_detour(const std::function<void()>& work) override { engine_->make_detour(work); }

  void start_at(const Point& point) override {
    engine_->start_at({shard_.variables.to_owners(point.primal), shard_.rows.to_owners(point.dual)});
  }

  Point download(Stored which) override {
    const Point owned = engine_->download(which);
    return {shard_.variables.to_givers(owned.primal), shard_.rows.to_givers(owned.dual)};
  }

  NamedVectors save() override {
    NamedVectors saved = engine_->save();
    for (auto& [name, values] : saved) {
      if (const Placement* placement = placement_of(name, values)) values = placement->to_givers(values);
    }
    return saved;
  }

  bool restore(const NamedVectors& saved) override {
    NamedVectors owned = engine_->save();
    for (auto& [name, values] : owned) {
      const auto found = saved.find(name);
      const std::span<const double> given = found == saved.end() ? std::span<const double>() : found->second;
      const Placement* placement = placement_of(name, values);
      if (placement && !shard_.world.all(std::ssize(given) == placement->given_size())) return false;
      values = placement ? placement->to_owners(given) : std::vector<double>(given.begin(), given.end());
    }
    return engine_->restore(owned);
  }

 private:
  /// Null for scalars, and for a vector that this problem has no use for.
  const Placement* placement_of(const std::string& name, const std::vector<double>& owned) const {
    const std::optional<kernels::Axis> axis = axis_of_saved(name);
    return axis && shard_.world.any(!owned.empty()) ? &shard_.placement(*axis) : nullptr;
  }

  const Shard& shard_;
  std::unique_ptr<Backend> engine_;
};

}  // namespace

std::unique_ptr<Backend> as_given(const Shard& shard, std::unique_ptr<Backend> engine) {
  return std::make_unique<GivenBackend>(shard, std::move(engine));
}

}  // namespace halcone::distributed
