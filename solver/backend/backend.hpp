// The seam between the loop, which decides, and a device, which holds the vectors and does the work.
// A back end always minimises, and knows nothing of when to restart or stop.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <halcone/kernels/cuda.hpp>
#include <halcone/problem.hpp>

#include "kernels/sparse/poll.hpp"
#include "kernels/sparse/product_path.hpp"
#include "kernels/sparse/tiling.hpp"
#include "solver/core/componentwise.hpp"
#include "solver/core/deadline.hpp"
#include "solver/core/point.hpp"

namespace halcone {

/// Entry i of a side moves by its side's step times the square of its scale.
struct StepSizes {
  double primal = 0;
  double dual = 0;
  double quadratic = 0;  ///< for the multiplier of the objective's quadratic part
};

/// Norms of the scaled problem.
struct ScaledNorms {
  double matrix = 1;     ///< an upper estimate, with Q's rows under the matrix's
  double quadratic = 0;  ///< the square of the scale of Q's rows; 0 if Q needs no multiplier
  double cost = 0;
  double bounds = 0;
};

/// Squared lengths of a move, in scaled coordinates.
struct Lengths {
  double primal = 0;
  double dual = 0;
  double quadratic = 0;

  HALCONE_HOST_DEVICE void merge(const Lengths& other) {
    primal += other.primal;
    dual += other.dual;
    quadratic += other.quadratic;
  }
};

/// What one step did.
struct Motion {
  Lengths step;         ///< z⁺ − z
  Lengths drift;        ///< z⁺ − anchor
  Lengths size;         ///< z⁺
  double coupling = 0;  ///< the cross term of the fixed-point error

  HALCONE_HOST_DEVICE void merge(const Motion& other) {
    step.merge(other.step);
    drift.merge(other.drift);
    size.merge(other.size);
    coupling += other.coupling;
  }
};

struct Measurement {
  Motion first;  ///< of the epoch's first step, if this block took it
  Motion last;
  PointTotals point;  ///< of the last step's z⁺, unscaled
};

enum class RayCandidate { step, drift, point };

/// Screens a ray before the host tests it in full.
struct RayMeasure {
  RayTotals primal;  ///< an improving direction, which would show dual infeasibility
  RayTotals dual;

  HALCONE_HOST_DEVICE void merge(const RayMeasure& other) {
    primal.merge(other.primal);
    dual.merge(other.dual);
  }
};

/// What is solved. The two feasibility problems are for polishing.
enum class Goal { optimality, primal_feasibility, dual_feasibility };

/// How far the first scales follow the matrix. Thorough scaling follows chains of growth to their end, which
/// on most problems overfits.
/// `ruiz_only` is for sheared cones, whose tiny entries would mislead the geometric passes.
enum class Scaling { usual, thorough, ruiz_only };

enum class Stored { latest, best, ray, scales };

using NamedVectors = std::map<std::string, std::vector<double>>;

/// What a saved vector runs over, which the first word of its name tells; nothing for a list of scalars.
inline std::optional<kernels::Axis> axis_of_saved(const std::string& name) {
  const std::string word = name.substr(0, name.find(' '));
  if (word == "y") return kernels::Axis::rows;
  return word.size() == 1 ? std::optional(kernels::Axis::variables) : std::nullopt;
}

class Backend {
 public:
  virtual ~Backend() = default;

  /// Chooses the first scales. Must succeed before anything else is called; returns false if time runs out.
  virtual bool choose_scales(Deadline deadline, Scaling scaling = Scaling::usual) = 0;

  /// Changes the scales to suit the epoch that is ending, and returns its drift as they measure it. `drift`
  /// is what the old scales measured. A restart must follow.
  virtual Lengths adapt_scales(const Lengths& drift, Deadline deadline) = 0;

  /// Restarts, with scales that suit costs or bounds which have changed since the latest z⁺ was nearly a
  /// solution. It only saves time, so it may be left as a restart.
  virtual void rescale_for_warm_start(Deadline /*deadline*/) { restart(); }

  virtual const ScaledNorms& norms() const = 0;

  /// Does ahead of time whatever makes the first block of `count` steps slower than later ones.
  virtual void prepare(int count) = 0;

  /// Reads the problem's costs and bounds again, which may have changed.
  virtual void aim_at(Goal goal) = 0;

  /// Takes the norms of the costs and bounds again, after `aim_at` has loaded new ones.
  virtual void measure_data() = 0;

  /// Makes `point` the iterate and the anchor.
  virtual void start_at(const Point& point) = 0;
  virtual void start_at_best() = 0;

  /// Chooses variables to leave out of the steps until the next call, or a new start. It only saves time.
  virtual void shrink() {}

  /// Takes `count` steps, of an epoch that has had `epoch_iterations`, and measures the last.
  virtual Measurement advance(const StepSizes& step_sizes, std::int64_t epoch_iterations, int count) = 0;

  /// The same, to the bit, for steps so slow that a caller should not wait for them all. It asks `go_on`
  /// after every `slice` or so, and if that refuses, measures the next step and lowers `count` to match.
  virtual Measurement advance_in_slices(const StepSizes& step_sizes, std::int64_t epoch_iterations,
                                        int& count, int slice, const std::function<bool()>& go_on) = 0;

  /// Measures the latest z⁺ entry by entry. It may be called once after each `advance`, before `try_ray` or a
  /// restart, and the floors must have been loaded if it uses them.
  virtual ComponentwiseTotals measure_componentwise(bool uses_floors) = 0;
  virtual void load_floors(const Floors& floors) = 0;

  virtual bool is_on_gpu() const = 0;

  /// Makes the latest z⁺ the iterate and the anchor.
  virtual void restart() = 0;

  /// Copies the latest z⁺ to Stored::best.
  virtual void keep_as_best() = 0;

  /// Forms Stored::ray and measures it. That overwrites the last step, so try RayCandidate::step first.
  virtual RayMeasure try_ray(RayCandidate candidate) = 0;

  virtual Point download(Stored which) = 0;

  /// All that the next `advance` depends on. `restore` returns false, changing nothing, if sizes differ.
  virtual NamedVectors save() = 0;
  virtual bool restore(const NamedVectors& saved) = 0;

  /// Does `work`, and then puts back the iterate, the latest z⁺ and the scales, unless it throws. It is
  /// faster than `save` and `restore`, since the copies stay on the device if they fit. `work` must leave the
  /// goal as it found it.
  virtual void make_detour(const std::function<void()>& work) = 0;
};

/// Both refer to `problem`, which must outlive them, be valid and have no crossed bounds. The CPU's, which
/// can take seconds to lay out, is null if `deadline` passes first, and calls `poll` meanwhile.
std::unique_ptr<Backend> make_cpu_backend(const Problem& problem, int threads,
                                          Deadline deadline = Deadline::max(),
                                          const kernels::Poll& poll = kernels::never_stop);
std::unique_ptr<Backend> make_cuda_backend(const Problem& problem,
                                           kernels::ProductPath path = kernels::ProductPath::automatic,
                                           kernels::Stream stream = nullptr, int threads = 1);

}  // namespace halcone
